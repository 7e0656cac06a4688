"""Spare the garbage collector the records that can be in no cycle."""

from typing import Any

from numba.core import types

from tagloom.native import cpython
from tagloom.native.jit import gil_kernel
from tagloom.native.objects import OBJECT, Lent

_untrack = types.ExternalFunction("PyObject_GC_UnTrack", types.none(OBJECT))


def untrack_all(records: list[Any]) -> None:
    """For named tuples of strings and numbers.

    CPython does this by itself for plain tuples only. It would search a million named ones again
    and again, which takes longer than making them.
    """
    _untrack_all(Lent(records))


@gil_kernel
def _untrack_all(records: object) -> None:
    for k in range(cpython.list_length(records)):
        _untrack(cpython.list_item(records, k))

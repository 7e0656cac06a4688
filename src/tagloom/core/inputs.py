"""Checks on the Python objects that users pass in."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from tagloom.core.errors import TagloomError, excerpt


def items_of(value: Any, where: str, expected: str) -> Iterator[Any]:
    """An iterator over a collection. A string is refused: it would come apart into characters."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise TagloomError(f"{where}: expected {expected}, not {excerpt(value)}")
    return iter(value)


def in_batches(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    rest = iter(items)
    while batch := list(itertools.islice(rest, size)):
        yield batch


def unzipped(pairs: Iterable[Any]) -> tuple[Iterator[Any], Iterator[Any]]:
    """Both sides of a stream of pairs. Read them in step, or the gap between is held in memory."""
    firsts, seconds = itertools.tee(pairs)
    return map(itemgetter(0), firsts), map(itemgetter(1), seconds)


def finite_number(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(value) else None
    except (TypeError, ValueError, OverflowError):
        return None

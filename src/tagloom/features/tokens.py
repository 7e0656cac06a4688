"""From the user's words, or pairs of a word and a tag, to `Tokens`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import excerpt
from tagloom.features.atoms import Tokens
from tagloom.features.source import Batch
from tagloom.native import cpython
from tagloom.native.cpython import EXACT_TYPES, STR, TUPLE
from tagloom.native.jit import gil_kernel, inline, subroutine
from tagloom.native.objects import Lent


def tokens_of(batch: Batch) -> Tokens:
    items, starts = batch.items, np.zeros(2 * len(batch.items) + 1, np.int64)
    if not _measure(Lent(items), EXACT_TYPES, starts):
        items = [_plain(batch, number) for number in range(len(items))]
        _measure(Lent(items), EXACT_TYPES, starts)
    tokens = Tokens(np.empty(starts[-1], np.int32), starts)
    _copy(Lent(items), EXACT_TYPES, tokens)
    return tokens


def _plain(batch: Batch, number: int) -> tuple[str, str]:
    item: Any = batch.items[number]
    parts = [item] if isinstance(item, str) else item
    is_row = isinstance(parts, Sequence) or (isinstance(parts, np.ndarray) and parts.ndim == 1)
    if not (is_row and 1 <= len(parts) <= 2 and all(isinstance(part, str) for part in parts)):
        raise batch.fault(number, f"expected a word, or a word and a tag, not {excerpt(item)}")
    word, tag, *_ = *map(str.__str__, parts), ""  # Subclasses become plain strings.
    return word, tag


@gil_kernel
def _measure(items: object, exact: Array, starts: Array) -> bool:
    return measure_tokens(items, exact, starts)


@gil_kernel
def _copy(items: object, exact: Array, tokens: Tokens) -> None:
    copy_tokens(items, exact, tokens)


@inline
def _part(item: object, which: int, exact: Array) -> object:
    """The word or the tag of an item. Null if it has none."""
    if cpython.type_id(item) == exact[TUPLE] and cpython.tuple_length(item) == 2:
        return cpython.tuple_item(item, which)
    return cpython.null() if which else item


@subroutine
def measure_tokens(items: object, exact: Array, starts: Array) -> bool:
    """Fill `starts` for a list. False unless it holds only plain strings and pairs of them."""
    starts[0] = 0
    for k in range(len(starts) - 1):
        part = _part(cpython.list_item(items, k >> 1), k & 1, exact)
        starts[k + 1] = starts[k]
        if not cpython.is_null(part):
            if cpython.type_id(part) != exact[STR]:
                return False
            starts[k + 1] += cpython.text_length(part)
    return True


@subroutine
def copy_tokens(items: object, exact: Array, tokens: Tokens) -> None:
    """Fill the codes of tokens that were measured."""
    codes, starts = tokens
    for k in range(len(starts) - 1):
        if starts[k + 1] > starts[k]:
            part = _part(cpython.list_item(items, k >> 1), k & 1, exact)
            if cpython.type_id(part) == exact[STR]:
                cpython.copy_text(part, codes[starts[k] : starts[k + 1]])

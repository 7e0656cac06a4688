"""Short substrings that are made once and then shared.

Making and freeing a `str` for each word costs as much as finding the words. Most words are short
and common, so a table keeps the last one that was seen in each of its slots. The GIL guards it.
"""

import sys

import numpy as np

from tagloom.core.arrays import Array, aligned_zeros
from tagloom.native import cpython
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline
from tagloom.native.memory import carve, on_stack
from tagloom.native.simd import lowest_bit

_SLOT_BITS, _CODE_BITS, _LONGEST = 13, 21, 3
_HAS_GIL = getattr(sys, "_is_gil_enabled", lambda: True)()

# For each slot: the characters, and the address of a string to which the table holds a reference.
TABLE = aligned_zeros(2 << _SLOT_BITS if _HAS_GIL else 0, np.int64)


@inline
def substring(table: Array, text: object, codes: Array, start: int, end: int) -> object:
    """`text[start:end]`, which must not be empty. `codes` are the characters of `text`."""
    key = 0
    for t in range(start, min(end, start + _LONGEST)):
        key = _extended(key, codes[unsigned(t)])
    return _shared(table, key, text, start, end)


@inline
def split(table: Array, text: object, codes: Array, ends: Array) -> object:
    """The list of the pieces of `text`, given 1 at each character that ends one, or else 0."""
    count = 0
    for t in range(unsigned(len(ends))):
        count += ends[t]
    words, start, key, done = cpython.new_list(count), 0, 0, 0
    keys, _ = carve(on_stack(512), 0, 64, np.int64)
    # Word ends come at random, so they are gathered as bits, and not tested one by one.
    for first in range(0, 0 if cpython.is_null(words) else len(ends), 64):
        found = 0
        for k in range(min(len(ends) - first, 64)):
            keys[k] = key = _extended(key, codes[unsigned(first + k)])
            is_end = signed(ends[unsigned(first + k)])
            found, key = found | is_end << k, key & is_end - 1
        rest = found if len(table) else 0
        while rest:  # Sharing a string writes to it. Here those cache misses overlap.
            address = table[_slot(keys[unsigned(lowest_bit(rest))]) + unsigned(1)]
            cpython.expect(cpython.object_at(address))
            rest &= rest - 1
        while found:
            k, found = lowest_bit(found), found & found - 1
            word = _shared(table, keys[unsigned(k)], text, start, first + k + 1)
            if not cpython.put_item(words, done, word):
                cpython.drop(words)
                return cpython.null()
            start, done = first + k + 1, done + 1
    return words


@inline
def _extended(key: int, code: int) -> int:
    return key << _CODE_BITS | code + 1


@inline
def _slot(key: int) -> int:
    mixed = unsigned(key) * unsigned(0x9E3779B97F4A7C15)
    return mixed >> unsigned(64 - _SLOT_BITS) << unsigned(1)


@inline
def _shared(table: Array, key: int, text: object, start: int, end: int) -> object:
    if end - start > _LONGEST or len(table) == 0:
        return cpython.substring(text, start, end)
    slot = _slot(key)
    if table[slot] != key:
        word = cpython.substring(text, start, end)
        if cpython.is_null(word):
            return word
        cpython.drop(cpython.object_at(table[slot + unsigned(1)]))
        table[slot], table[slot + unsigned(1)] = key, cpython.id_of(word)
    return cpython.share(cpython.object_in(table, slot + unsigned(1)))

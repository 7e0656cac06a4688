"""CRFsuite's constant quark database: strings by number, with hash tables to find them again.

Offsets count from the start of the chunk. Every integer is a little-endian uint32, at any address.
"""

import struct

import numpy as np

from tagloom.core.arrays import Array, offsets_of, within
from tagloom.core.errors import require
from tagloom.features.names import WORD, Names, end_name, write_piece
from tagloom.native.jit import inline, kernel

_HEADER = struct.Struct("<4s5I")
_BYTE_ORDER, _N_TABLES = 0x62445371, 256
_FIRST_RECORD = _HEADER.size + 8 * _N_TABLES
_MASK = 0xFFFFFFFF


def integers_at(data: Array, offsets: Array) -> Array:
    """The integers at some offsets of some bytes, which are checked."""
    require(within(offsets, 0, len(data) - 4), "an offset points outside it")
    return data[offsets[:, None] + np.arange(4)].view("<u4")[:, 0].astype(np.int64)


def read(data: Array, count: int) -> Names:
    """The `count` strings of the chunk that `data` starts with. Only the array of ids is used."""
    require(len(data) >= _FIRST_RECORD, "a table of strings is cut short")
    magic, size, _, order, n_strings, ids = _HEADER.unpack_from(data.data)
    require(
        (magic, order, n_strings) == (b"CQDB", _BYTE_ORDER, count)
        and _FIRST_RECORD + 13 * count <= size <= len(data),
        "a table of strings is malformed",
    )
    data = data[:size]
    tables, slots = data[_HEADER.size : _FIRST_RECORD].view("<u4").astype(np.int64).reshape(-1, 2).T
    records = integers_at(data, ids + 4 * np.arange(count))
    lengths = integers_at(data, records + 4) - 1
    require(
        within(tables + 8 * slots, 0, size)
        and np.array_equal(integers_at(data, records), np.arange(count))
        and within(lengths, 0, size)
        and lengths.sum() <= size
        and within(records + 8 + lengths, 0, size - 1),
        "a table of strings is malformed",
    )
    names = Names.with_room(count, int(lengths.sum()) + WORD * (count + 2))
    _gather(data.copy(), records + 8, lengths, names)
    return names.first(count)


@kernel
def _gather(data: Array, starts: Array, lengths: Array, names: Names) -> None:
    at = 0
    for k in range(len(starts)):
        at = end_name(names, k, write_piece(names, at, data[starts[k] : starts[k] + lengths[k]]))


def write(names: Names) -> bytes:
    lengths = names.lengths()
    count, records = len(lengths), _FIRST_RECORD + offsets_of(lengths + 9)
    hashes, data = np.empty(count, np.int64), np.zeros(records[-1] + 12, np.uint8)
    _write_records(names, lengths, records, data, hashes)
    n_slots = 2 * np.bincount(hashes % _N_TABLES, minlength=_N_TABLES)
    tables, slots = offsets_of(n_slots), np.zeros((2 * count, 2), np.int64)
    _fill_tables(hashes, records, tables, slots)
    ids = int(records[-1]) + 16 * count
    places = np.column_stack([(records[-1] + 8 * tables[:-1]) * (n_slots > 0), n_slots])
    return b"".join(
        [
            _HEADER.pack(b"CQDB", ids + 4 * count, 0, _BYTE_ORDER, count, ids if count else 0),
            places.astype("<u4").tobytes(),
            data[_FIRST_RECORD : records[-1]].tobytes(),
            *(array.astype("<u4").tobytes() for array in (slots, records[:-1])),
        ]
    )


@kernel
def _write_records(
    names: Names, lengths: Array, records: Array, data: Array, hashes: Array
) -> None:
    """Each is its id, its length with a NUL, and its text. It is hashed while zeros follow it."""
    for k in range(len(lengths)):
        at = records[k]
        for byte in range(4):
            data[at + byte], data[at + 4 + byte] = k >> 8 * byte, lengths[k] + 1 >> 8 * byte
        for byte in range(lengths[k]):
            data[at + 8 + byte] = names.data[WORD * names.starts[k] + byte]
        hashes[k] = _lookup3(data[at + 8 :], lengths[k] + 1)


@kernel
def _fill_tables(hashes: Array, records: Array, tables: Array, slots: Array) -> None:
    for k in range(len(hashes)):
        first = tables[hashes[k] % _N_TABLES]
        size = tables[hashes[k] % _N_TABLES + 1] - first
        slot = (hashes[k] >> 8) % size
        while slots[first + slot, 1]:
            slot = (slot + 1) % size
        slots[first + slot, 0], slots[first + slot, 1] = hashes[k], records[k]


@inline
def _lookup3(key: Array, length: int) -> int:
    """Bob Jenkins' `hashlittle` with seed 0. `key` has zeros up to a whole block of 12 bytes."""
    a = b = c = 0xDEADBEEF + length & _MASK
    for at in range(0, length, 12):
        a, b = a + _word(key, at) & _MASK, b + _word(key, at + 4) & _MASK
        c = c + _word(key, at + 8) & _MASK
        if at + 12 < length:
            for bits in (4, 6, 8, 16, 19, 4):  # The three take turns.
                a, b, c = b, c + b & _MASK, (a - c ^ _rotated(c, bits)) & _MASK
    for bits in (14, 11, 25, 16, 4, 14, 24):
        a, b, c = b, (c ^ b) - _rotated(b, bits) & _MASK, a
    return b


@inline
def _word(key: Array, at: int) -> int:
    return key[at] + 0x100 * key[at + 1] + 0x10000 * key[at + 2] + 0x1000000 * key[at + 3]


@inline
def _rotated(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits) & _MASK

"""Cut lines and write them out in one kernel, which makes no Python object and frees the GIL."""

import numpy as np

from tagloom.core.arrays import Array, code_points
from tagloom.features.unicode import SPACE
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel
from tagloom.native.memory import carve
from tagloom.native.simd import equal_bits, lanes, load
from tagloom.tasks.segmentation.decode import Decoder, carve_scratch, mark_ends, scratch_bytes

_NEWLINE, _BLANK = ord("\n"), ord(" ")
_LAST_SPACE = 0x3000
_SIXTEEN = lanes(16)


def spaced(decoder: Decoder, lines: str) -> bytes:
    """Lines that end in newlines as UTF-8, with one space between words and none elsewhere."""
    codes = code_points(lines)
    block = np.empty(len(codes) + 16 + scratch_bytes.py_func(len(codes)), np.uint8)  # type: ignore[attr-defined]
    out = np.empty(5 * len(codes), np.uint8)
    return out[: _write_lines(decoder, codes, block, out)].tobytes()


@kernel
def _write_lines(decoder: Decoder, codes: Array, block: Array, out: Array) -> int:
    first = size = 0
    while first < len(codes):
        last = first
        while last + 16 <= len(codes) and not equal_bits(load(codes, last, _SIXTEEN), _NEWLINE):
            last += 16
        while codes[unsigned(last)] != _NEWLINE:
            last += 1
        if last > first:
            ends, at = carve(block, 0, last - first, np.uint8)
            mark_ends(decoder, codes[first:last], carve_scratch(block, at, last - first), ends)
            size = _write_words(decoder.unicode.properties, codes[first:last], ends, out, size)
        out[size] = _NEWLINE
        first, size = last + 1, size + 1
    return size


@inline
def _write_words(properties: Array, codes: Array, ends: Array, out: Array, size: int) -> int:
    begins = 1
    for t in range(unsigned(len(codes))):
        if codes[t] > _LAST_SPACE or not (properties[np.uint32(codes[t])] & SPACE and begins):
            size = _write_utf8(codes[t], out, size)
            out[unsigned(size)], begins = _BLANK, signed(ends[t])
            size += begins
    return size - (size > 0 and out[size - 1] == _BLANK)


@inline
def _write_utf8(code: int, out: Array, at: int) -> int:
    """Python's encoder needs the GIL, and would keep a second core half idle."""
    if 0x800 <= code < 0x10000:  # Chinese comes first.
        out[unsigned(at)], out[unsigned(at + 1)] = 0xE0 | code >> 12, 0x80 | code >> 6 & 0x3F
        out[unsigned(at + 2)] = 0x80 | code & 0x3F
        return at + 3
    length = 1 if code < 0x80 else 2 if code < 0x800 else 4
    for k in range(length - 1, 0, -1):
        out[unsigned(at + k)], code = 0x80 | code & 0x3F, code >> 6
    out[unsigned(at)] = code | (0xF00 >> length if length > 1 else 0)
    return at + length

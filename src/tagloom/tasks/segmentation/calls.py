"""What every single call begins with: from a `str` to its characters and the ends of its tokens."""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.native import cpython
from tagloom.native.jit import inline
from tagloom.native.memory import allocate, carve, release
from tagloom.tasks.segmentation.decode import Decoder, carve_scratch, mark_ends, scratch_bytes


class Decoded(NamedTuple):
    block: Array  # to be released; empty after an error
    codes: Array
    ends: Array
    joints: Array


@inline
def decode_text(decoder: Decoder, text: object, spare: Array) -> Decoded:
    length = cpython.text_length(text)
    is_text, length = length >= 0, max(length, 0)  # `copy_text` would not check.
    (block,) = allocate(5 * length + 32 + scratch_bytes(length), spare)
    fits = len(block) > 0
    codes, at = carve(block, 0, length * fits, np.int32)
    ends, at = carve(block, at, length * fits, np.uint8)
    scratch = carve_scratch(block, at, length * fits)
    if not fits:
        cpython.out_of_memory()
    elif not (is_text and cpython.copy_text(text, codes)):
        release(block, spare)
        block = block[:0]
    elif length:
        mark_ends(decoder, codes, scratch, ends)
    return Decoded(block, codes, ends, scratch.joints)

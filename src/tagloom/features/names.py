"""Feature names as UTF-8 bytes in one flat buffer, so that no Python string is made for any."""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import TagloomError
from tagloom.native import simd
from tagloom.native.jit import inline
from tagloom.native.memory import copy_bytes

WORD = 8
FILLER = 0xFF  # pads each name to whole words; UTF-8 never has this byte

_WORD_LANES = simd.lanes(WORD)


class Names(NamedTuple):
    """Name i is the words from `starts[i]` to `starts[i + 1]`."""

    data: Array  # uint8
    starts: Array  # int64

    @classmethod
    def with_room(cls, n_names: int, n_bytes: int) -> "Names":
        return cls(
            np.empty((n_bytes // WORD + 2) * WORD, np.uint8), np.zeros(n_names + 1, np.int64)
        )

    @classmethod
    def of(cls, texts: list[str]) -> "Names":
        padded = [name + b"\xff" * (-len(name) % WORD) for name in map(encoded, texts)]
        starts = offsets_of(map(len, padded)) // WORD
        return cls(np.frombuffer(bytearray().join(padded), np.uint8), starts)

    def lengths(self) -> Array:
        """In bytes."""
        sizes = np.diff(self.starts)
        last_words = self.data.reshape(-1, WORD)[self.starts[1:][sizes > 0] - 1]
        lengths = WORD * sizes
        lengths[sizes > 0] -= np.count_nonzero(last_words == FILLER, axis=1)
        return lengths

    def first(self, count: int) -> "Names":
        return Names(self.data[: self.starts[count] * WORD], self.starts[: count + 1])

    def strings(self, which: Array | slice = slice(None)) -> list[str]:
        starts, ends = (WORD * side[which] for side in (self.starts[:-1], self.starts[1:]))
        data = self.data.data
        names = (bytes(data[a:b]) for a, b in zip(starts.tolist(), ends.tolist(), strict=True))
        try:
            return [name.rstrip(b"\xff").decode("utf-8", "surrogatepass") for name in names]
        except UnicodeDecodeError:
            raise TagloomError("the name of one of this model's features is not text") from None


def encoded(text: str) -> bytes:
    return str.encode(text, "utf-8", "surrogatepass")


@inline
def write_piece(names: Names, at: int, piece: Array) -> int:
    """Add bytes to the name being written. Returns the next byte, or -1 once room has run out."""
    if at < 0 or at + len(piece) + 2 * WORD > len(names.data):
        return -1
    copy_bytes(names.data, at, piece)
    return at + len(piece)


@inline
def end_name(names: Names, number: int, at: int) -> int:
    """Finish a name at byte `at`, and return where the next begins. -1 passes through."""
    if at < 0:
        return at
    simd.store(names.data, at, simd.splat(FILLER, names.data, _WORD_LANES))
    names.starts[number + 1] = (at + WORD - 1) >> 3
    return names.starts[number + 1] * WORD


@inline
def has_nul(names: Names, count: int) -> bool:
    found = 0
    for at in range(0, WORD * names.starts[count], WORD):
        found |= simd.equal_bits(simd.load(names.data, at, _WORD_LANES), 0)
    return found != 0

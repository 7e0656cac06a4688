"""Characters that a model reads as others. In a table, `code ^ table[code]` is the folded code."""

import functools
from collections.abc import Mapping

import numpy as np

from tagloom.core.arrays import Array, code_points, text_of, within
from tagloom.core.errors import require
from tagloom.features.unicode import DIGIT, N_CODE_POINTS, unicode, width_folds

_CASED_PLANES = 0x20000


def fold_table(fold: object, *, widths: bool) -> Array:
    """From the user's mapping, after the folding of widths if that is wanted."""
    fold = {} if fold is None else fold
    require(
        isinstance(fold, Mapping)
        and all(isinstance(side, str) and len(side) == 1 for pair in fold.items() for side in pair),
        "fold must map single characters to single characters",
    )
    assert isinstance(fold, Mapping)
    pairs = {ord(a): ord(b) for a, b in fold.items()}
    if widths:
        pairs = {odd: pairs.get(usual, usual) for odd, usual in width_folds().items()} | pairs
    return table_of(np.array(list(pairs.items()), np.int32).reshape(-1, 2))


def table_of(pairs: Array) -> Array:
    require(within(pairs, 0, N_CODE_POINTS - 1), "it folds to or from no character")
    table = np.zeros(N_CODE_POINTS, np.int32)
    table[pairs[:, 0]] = pairs[:, 0] ^ pairs[:, 1]
    return table


def pairs_of(table: Array) -> Array:
    folded = np.flatnonzero(table).astype(np.int32)
    return np.column_stack([folded, folded ^ table[folded]])


@functools.cache
def plain_forms() -> Array:
    """The table that takes capitals to small letters, and every digit to 0."""
    codes = np.arange(_CASED_PLANES, dtype=np.int32)
    lower = code_points(text_of(codes).replace("İ", "i").lower())  # İ alone would become two.
    lower[unicode().properties[:_CASED_PLANES] & DIGIT != 0] = ord("0")
    return table_of(np.column_stack([codes, lower])[codes != lower])

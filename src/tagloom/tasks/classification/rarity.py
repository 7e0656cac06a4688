"""Weigh the features of a text by their rarity, and give every text the same length.

rarity = (1 + ln((1 + texts) / (1 + uses)))²        value = 4 · rarity / ‖rarities of the text‖
"""

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.rows import Rows

_LENGTH = 4.0  # beside the bias, which has the value 1


def rarities_of(rows: Rows, n_attributes: int, known: Array | None) -> Array:
    """`known` are those of an earlier model, which stay. What is new beside them counts as rare."""
    if known is not None:
        return np.pad(known, (0, 1 + n_attributes - len(known)), constant_values=known.max())
    uses = np.bincount(rows.attributes, minlength=1 + n_attributes).clip(max=len(rows.offsets) - 1)
    return np.square(1 + np.log(len(rows.offsets) / (1 + uses)), dtype=np.float32).clip(1)


def weighed(rows: Rows, rarities: Array) -> Rows:
    values, counts = rarities[rows.attributes].astype(np.float64), np.diff(rows.offsets)
    norms = np.sqrt(np.add.reduceat(values * values, rows.offsets[:-1][counts > 0]))
    return rows._replace(values=values * (_LENGTH / norms).repeat(counts[counts > 0]))

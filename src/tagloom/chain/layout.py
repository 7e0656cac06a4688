"""Lay out a chain for a given set of weights.

A key names a weight whatever the number of labels: `attribute << 32 | y_prev << 16 | y`, with
y_prev 0 for a state weight.
"""

from typing import Any

import numpy as np

from tagloom.chain.model import DENSE, Chain, Runs, head_size, new_chain, row_width
from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import require
from tagloom.core.limits import MOST_WEIGHTS

# A vector operation on a whole row beats scalar ones once the row is this full.
_DENSE_FROM = 0.09


def make_keys(attributes: Any, previous: Any, labels: Any) -> Array:
    return np.asarray(attributes, np.int64) << 32 | np.asarray(previous, np.int64) << 16 | labels


def split_keys(keys: Array) -> tuple[Array, Array, Array]:
    return keys >> 32, keys >> 16 & 0xFFFF, keys & 0xFFFF


def every_key(attributes: Array, n_previous: int, n_labels: int) -> Array:
    require_room(len(attributes) * n_previous * n_labels)
    return make_keys(*np.ix_(attributes, np.arange(n_previous), np.arange(n_labels))).ravel()


def require_room(n_weights: int) -> None:
    require(
        n_weights <= MOST_WEIGHTS,
        f"this model needs {n_weights:,} weights, over the limit of {MOST_WEIGHTS:,}; "
        "raise min_count, or set all_possible_states=False",
    )


def separate_weights(
    n_labels: int, keys: tuple[Array, Array], n_attributes: tuple[int, int], dtype: Any
) -> tuple[Chain, Array]:
    """A chain with a weight for each of the sorted state keys and edge keys, and their indices."""
    width = row_width(n_labels)
    states, state_index, size = _runs(keys[0], n_attributes[0], width, width, head_size(n_labels))
    edges, edge_index, size = _runs(keys[1], n_attributes[1], width, n_labels * width, size)
    return new_chain(n_labels, size, states, edges, dtype), np.concatenate(
        [state_index, edge_index]
    )


def _runs(
    keys: Array, n_attributes: int, width: int, n_slots: int, base: int
) -> tuple[Runs, Array, int]:
    """Dense rows from `base` on, then the sparse weights. Also gives indices and the new size."""
    attributes, previous, labels = split_keys(keys)
    slots = previous * width + labels
    counts = np.bincount(attributes, minlength=n_attributes)
    dense = counts >= max(2, _DENSE_FROM * n_slots)
    rows = base + offsets_of(dense * n_slots)
    entries = offsets_of(counts * ~dense)
    size = int(rows[-1] + entries[-1])
    require_room(size)
    index, sparse = rows[attributes] + slots, ~dense[attributes]
    index[sparse] = np.arange(rows[-1], size)
    table = np.column_stack(
        [np.where(dense, rows[:-1], entries[:-1]), np.where(dense, DENSE, counts)]
    )
    runs = Runs(
        base,
        table.astype(np.int32),
        np.column_stack([slots[sparse], index[sparse]]).astype(np.int32),
    )
    return runs, index.astype(np.int32), -(-size // 16) * 16


def shared_weights(n_labels: int, n_functions: tuple[int, int], dtype: Any) -> tuple[Chain, Array]:
    """A chain with one weight for each state function and each edge function, and their indices.

    Function k owns the attributes `k·L + y`, or `(k·L + y_prev)·L + y`, each with one entry.
    """
    base, both = head_size(n_labels), []
    for count, n_previous in zip(n_functions, (1, n_labels), strict=True):
        functions, previous, labels = split_keys(every_key(np.arange(count), n_previous, n_labels))
        table = np.column_stack([np.arange(len(labels)), np.ones_like(labels)])
        entries = np.column_stack([previous * row_width(n_labels) + labels, base + functions])
        both.append(Runs(base, table.astype(np.int32), entries.astype(np.int32)))
        base += count
    return new_chain(n_labels, base, both[0], both[1], dtype), np.arange(head_size(n_labels), base)


def transition_index(n_labels: int) -> Array:
    """Where the plain transitions are: a row for each previous label, and one for the start."""
    return np.arange(n_labels + 1)[:, None] * row_width(n_labels) + np.arange(n_labels)

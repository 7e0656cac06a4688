"""What every trainer is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagloom.chain.model import Chain
from tagloom.core.arrays import Array, aligned_copy, batches, offsets_of, within
from tagloom.core.rows import Examples
from tagloom.native.casts import signed
from tagloom.native.jit import inline
from tagloom.native.simd import prefetch

# Ctrl-C waits for a kernel to return, so a call covers about this many label pairs.
WORK_PER_CALL = 50_000_000

_PERIOD = 10
_LINES_AHEAD = 32  # of a coming sequence, to fetch into the cache
_LARGEST_SINGLE = 1e5


class Problem(NamedTuple):
    chain: Chain  # holds the weights to start from; trainers may overwrite them
    examples: Examples
    learnable: Array  # bool, for each weight; the others keep their value

    def calls(self, order: Array) -> list[Array]:
        """Sequence numbers in pieces, each small enough for one call of a kernel."""
        (bounds, states, edges), width = self.examples.corpus, self.chain.width
        n_pairs, n_positions = self.chain.n_labels * width, max(1, int(bounds[-1]))
        rows = (
            len(states.attributes) * (8 + width) + len(edges.attributes) * n_pairs
        ) // n_positions
        size = max(1, WORK_PER_CALL // (64 + n_pairs + rows))
        offsets = offsets_of(bounds[order + 1] - bounds[order])
        return [order[start:stop] for start, stop in batches(offsets, size)]


@dataclass(frozen=True)
class Settings:
    algorithm: str
    max_iter: int | None = None
    random_state: int | None = 0
    margin: float = 60.0
    dropout: float = 0.0
    learning_rate: float = 1.0
    c1: float = 0.0
    c2: float = 1.0
    tol: float = 3e-5
    early_stopping: bool = False
    n_iter_no_change: int = 5
    n_jobs: int | None = None
    from_zero: bool = False  # Penalise the weights themselves, not their change in this run.
    until_separated: bool = False  # Stop averaging once the mean gets every example right.
    # CRFsuite's variants of the online rules; see `online`.
    averaging: bool = True
    error_sensitive: bool = True
    damping: float = 0.0
    variance: float = 1.0
    gamma: float = 1.0
    counts_errors: bool = False  # Report the share of wrong labels as the loss.


@inline
def expect_examples(examples: Examples, order: Array, turn: int) -> None:
    """Shuffled short sequences would each wait for three cache misses in a row."""
    bounds, rows = examples.corpus.bounds, examples.corpus.states
    if turn + 12 < len(order) and len(rows.offsets):
        prefetch(bounds, order[turn + 12])
        prefetch(examples.importance, order[turn + 12])
        prefetch(rows.offsets, min(bounds[order[turn + 8]], len(rows.offsets) - 1))
        first, last = bounds[order[turn + 2]], bounds[order[turn + 2] + 1]
        for t in range(first, min(last, first + _LINES_AHEAD * 16), 16):
            prefetch(examples.gold.codes, t)
            prefetch(rows.offsets, t)
        first, last = bounds[order[turn + 1]], bounds[order[turn + 1] + 1]
        start, stop = signed(rows.offsets[first]), signed(rows.offsets[max(first, last - 1)])
        for at in range(start, min(stop + 1, start + _LINES_AHEAD * 16, len(rows.attributes)), 16):
            prefetch(rows.attributes, at)


def origin_of(weights: Array, settings: Settings) -> Array:
    """What the penalty pulls toward."""
    return np.zeros_like(weights) if settings.from_zero else weights.copy()


def spread(learnt: Array, weights: Array, learnable: Array) -> Array:
    """An aligned copy of `weights`, with `learnt` in place of the learnable ones."""
    whole = aligned_copy(weights)
    whole[learnable] = learnt
    return whole


def are_modest(*values: Array) -> bool:
    """Whether float32 has the digits to train on these."""
    return all(within(array, -_LARGEST_SINGLE, _LARGEST_SINGLE) for array in values)


def precision_for(*values: Array, fresh: bool) -> type:
    """float32, unless a value is large, or earlier weights should stay as they are if untouched."""
    return np.float32 if fresh and are_modest(*values) else np.float64


def penalty(change: Array, settings: Settings) -> float:
    """c1·‖u‖₁ + c2·‖u‖², where u is the change from the first weights: usually from zero."""
    l1 = float(np.abs(change).sum(dtype=np.float64)) if settings.c1 else 0.0
    return settings.c1 * l1 + settings.c2 * float(np.square(change).sum(dtype=np.float64))


def has_settled(losses: list[float], tol: float) -> bool:
    """Whether the last ten passes improved on the loss before them by less than `tol` of it."""
    before, latest = losses[:-_PERIOD], losses[-_PERIOD:]
    return bool(before) and min(before) - min(latest) <= tol * min(latest)


class Pass(NamedTuple):
    """The state after a pass over the data."""

    loss: float
    # The model so far, in an aligned array of its own. Call it before the next pass starts. The
    # argument says that there will be none, so the trainer's own memory may be used.
    weights: Callable[[bool], Array]
    details: Mapping[str, float] = {}  # what else the trainer knows, by CRFsuite's names

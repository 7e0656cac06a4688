"""Choose which pairs of an attribute and labels get a weight."""

import numpy as np

from tagloom.chain.layout import every_key, make_keys
from tagloom.chain.scores import row_of
from tagloom.core.arrays import Array, batches
from tagloom.core.rows import Examples, LabelSets, Rows
from tagloom.features.pair_index import PairIndex, expect, number
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, kernel

_PAIRS_PER_CALL = 1 << 16


def chosen_keys(
    examples: Examples, n_labels: int, min_count: int, *, every: bool
) -> tuple[Array, Array]:
    """The sorted keys of state weights and of edge weights.

    With `every`, an attribute seen `min_count` times gets all labels. Otherwise it gets those that
    it was seen with that often. A set of labels counts for each member, and "any label" for none.
    """
    corpus, keys = examples.corpus, []
    starts = np.zeros(corpus.bounds[-1] + 1, np.bool_)
    starts[corpus.bounds] = True
    for rows, n_previous in ((corpus.states, 0), (corpus.edges, n_labels)):
        if len(rows.attributes) == 0:
            keys.append(np.empty(0, np.int64))
        elif every:
            used = (
                rows.attributes[~starts[:-1].repeat(np.diff(rows.offsets))]
                if n_previous
                else rows.attributes
            )
            frequent = np.flatnonzero(np.bincount(used) >= min_count)
            keys.append(every_key(frequent, n_previous or 1, n_labels))
        else:
            keys.append(
                _seen_keys(rows, examples.gold, starts if n_previous else starts[:0], min_count)
            )
    return keys[0], keys[1]


def _seen_keys(rows: Rows, gold: LabelSets, starts: Array, min_count: int) -> Array:
    members = gold.members & ~gold.members.all(axis=1, keepdims=True)
    widest = int(members.sum(axis=1).max(initial=1)) ** (2 if len(starts) else 1)
    index, counts = PairIndex.of(), np.zeros(0, np.int32)
    for start, stop in batches(rows.offsets.astype(np.int64), max(1, _PAIRS_PER_CALL // widest)):
        index = index.with_room(widest * int(rows.offsets[stop] - rows.offsets[start]))
        counts = (
            np.pad(counts, (0, missing))
            if (missing := index.capacity + 1 - len(counts))
            else counts
        )
        _count(rows, LabelSets(gold.codes, members), starts, start, stop, index, counts)
    attributes, labels = index.listed()[counts[1 : index.size + 1] >= min_count].T
    return np.sort(make_keys(attributes, labels >> 16, labels & 0xFFFF))


@kernel
def _count(
    rows: Rows,
    gold: LabelSets,
    starts: Array,
    start: int,
    stop: int,
    index: PairIndex,
    counts: Array,
) -> None:
    """`starts` marks the first positions of sequences, for edges; it is empty for states."""
    for t in range(start, stop):
        if len(starts) and starts[t]:
            continue
        before, here = gold.codes[t - 1] if len(starts) else 0, gold.codes[t]
        for p in _candidates(gold, before):
            for y in _candidates(gold, here):
                if (before >= 0 or gold.members[~before, p]) and (
                    here >= 0 or gold.members[~here, y]
                ):
                    for k in row_of(rows, t):
                        expect(index.buckets, rows.attributes[k], p << 16 | y)
                    for k in row_of(rows, t):
                        counts[unsigned(number(index, rows.attributes[k], p << 16 | y))] += 1


@inline
def _candidates(gold: LabelSets, code: int) -> range:
    return range(code, code + 1) if code >= 0 else range(gold.members.shape[1])


def seen_steps(gold: LabelSets, bounds: Array, n_labels: int) -> Array:
    """Which plain transitions occur between two known labels."""
    inside = np.ones(len(gold.codes) + 1, np.bool_)
    inside[bounds] = False
    before, here = np.roll(gold.codes, 1)[inside[:-1]], gold.codes[inside[:-1]]
    known = (before >= 0) & (here >= 0)
    seen = np.zeros((n_labels, n_labels), np.bool_)
    seen[before[known], here[known]] = True
    return seen

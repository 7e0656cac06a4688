"""The scores of one sequence, kept feature by feature, and the margins that follow from them.

A label's margin compares whole paths. With α and β the best scores of a path's two sides,

    best(t, y) = α(t, y) + β(t, y)
    margin(t) = best(t, path[t]) − max over y ≠ path[t] of best(t, y)

This is plain NumPy in double precision: it serves one sequence at a time, for a person to read.
"""

from collections.abc import Callable, Container, Sequence
from typing import Any

import numpy as np

from tagloom.chain.layout import transition_index
from tagloom.chain.model import DENSE, Chain, Runs
from tagloom.core.arrays import Array
from tagloom.core.rows import Corpus, Rows
from tagloom.tasks.explanation.results import Contribution, Position

Namer = Callable[[int, Array], list[str]]  # for attributes of a kind: 0 is state, and 1 edge
Step = tuple[int, int]  # a previous label, which is -1 at the start, and a label


class Evidence:
    """What each feature of a sequence gives to each label, or pair of labels."""

    def __init__(self, chain: Chain, corpus: Corpus, labels: Sequence[Any], name: Namer) -> None:
        self.labels, self.length = labels, int(corpus.bounds[-1])
        self._transitions = chain.weights[transition_index(len(labels))].astype(np.float64)
        self._states = self._weigh(chain, chain.states, corpus.states, 0, name)
        self._edges = self._weigh(chain, chain.edges, corpus.edges, 1, name)

    def _weigh(
        self, chain: Chain, runs: Runs, rows: Rows, kind: int, name: Namer
    ) -> list[dict[str, Array]]:
        weighed: list[dict[str, Array]] = [{} for _ in range(self.length)]
        shape = (chain.n_labels, chain.width)[1 - kind :]
        known = np.unique(rows.attributes)
        weights = {a: _weights_of(chain, runs, a, shape) for a in known.tolist()}
        known = known[[weights[a].any() for a in known.tolist()]] if len(known) else known
        names = dict(zip(known.tolist(), name(kind, known), strict=True))
        for t, features in enumerate(weighed if names else ()):
            for k in range(rows.offsets[t], rows.offsets[t + 1]):
                if (attribute := int(rows.attributes[k])) in names:
                    scores = weights[attribute] * (rows.values[k] if len(rows.values) else 1)
                    features[names[attribute]] = features.get(names[attribute], 0) + scores
        return weighed

    def steps(self, t: int) -> Array:
        """The score of each step into position t, at `[previous, label]`; one row at the start."""
        plain = (
            sum(self._edges[t].values(), self._transitions[:-1]) if t else self._transitions[-1:]
        )
        return sum(self._states[t].values(), plain)

    def compare(self, t: int, ours: Step, theirs: Step | None) -> list[Contribution]:
        """All that position t adds to either step, the largest lead either way first."""

        def part(name: str, table: Array) -> Contribution:
            def at(step: Step) -> float:
                return float(table[step[-table.ndim :]])

            return Contribution(name, at(ours), at(theirs) if theirs else 0.0)

        after = f"previous label = {self.labels[ours[0]]}" if t else "first position"
        if theirs and theirs[0] != ours[0]:
            after += f" (not {self.labels[theirs[0]]})"
        parts = [part(name, table) for name, table in self._states[t].items()]
        parts.append(part(after, self._transitions))
        if t:
            parts += [part(f"{name}, {after}", table) for name, table in self._edges[t].items()]
        return ranked(parts)


def ranked(parts: list[Contribution]) -> list[Contribution]:
    return sorted((part for part in parts if part.score or part.rival), key=lambda p: -abs(p.lead))


def _weights_of(chain: Chain, runs: Runs, attribute: int, shape: tuple[int, ...]) -> Array:
    weights = np.zeros(shape)
    slots = weights.reshape(-1)
    in_order = runs.base + attribute * len(slots), DENSE
    start, count = runs.table[attribute] if len(runs.table) else in_order
    if count == DENSE:
        slots[:] = chain.weights[start : start + len(slots)]
    else:
        entries = runs.entries[start : start + count]
        slots[entries[:, 0]] = chain.weights[entries[:, 1]]
    return weights[..., : chain.n_labels]


class Paths:
    """The best path through each label of each position of a sequence that is not empty.

    `legal` marks the permitted steps as in `Chain.limited_to`, and `allowed` the permitted labels
    of each position. None permits all.
    """

    def __init__(
        self, evidence: Evidence, legal: Array | None, allowed: Array | None = None
    ) -> None:
        length, n_labels = evidence.length, len(evidence.labels)
        barred = _bars(legal, (n_labels + 2, n_labels))
        left_out = _bars(allowed, (length, n_labels))

        def steps(t: int) -> Array:
            return evidence.steps(t) + (barred[:-2] if t else barred[-2]) + left_out[t]

        forward, backward = np.empty((2, length, n_labels))
        self._before = np.full((length, n_labels), -1)
        forward[0], backward[-1] = steps(0)[0], barred[-1]
        for t in range(1, length):
            scores = forward[t - 1][:, None] + steps(t)
            forward[t], self._before[t] = scores.max(axis=0), scores.argmax(axis=0)
        for t in range(length - 1, 0, -1):
            backward[t - 1] = (steps(t) + backward[t]).max(axis=1)
        self._evidence, self.through = evidence, forward + backward

    def best(self) -> Array:
        path = [int(self.through[-1].argmax())]
        for before in self._before[:0:-1]:
            path.append(before[path[-1]])
        return np.array(path[::-1])

    def positions(
        self, items: Sequence[str], path: Array, expected: Array | None, forced: Container[int] = ()
    ) -> list[Position]:
        """`path` is the answer that the model gave. At `forced` positions, no score had a say."""
        evidence, ours = self._evidence, steps_of(path)
        theirs = ours if expected is None else steps_of(expected)
        positions = []
        for t, step in enumerate(ours):
            others = np.where(np.arange(len(evidence.labels)) == step[1], -np.inf, self.through[t])
            others[:] = -np.inf if t in forced else others
            second = int(others.argmax())
            rival = (int(self._before[t, second]), second) if others[second] > -np.inf else None
            objections = evidence.compare(t, step, theirs[t]) if theirs[t] != step else []
            positions.append(
                Position(
                    items[t],
                    evidence.labels[step[1]],
                    runner_up=evidence.labels[second] if rival else None,
                    margin=float(self.through[t, step[1]] - others[second]) if rival else np.inf,
                    contributions=evidence.compare(t, step, rival),
                    expected=None if expected is None else evidence.labels[theirs[t][1]],
                    objections=[part for part in objections if part.lead],
                )
            )
        return positions


def steps_of(path: Array) -> list[Step]:
    labels = path.tolist()
    return list(zip([-1, *labels], labels, strict=False))


def _bars(permitted: Array | None, shape: tuple[int, int]) -> Array:
    return np.zeros(shape) if permitted is None else np.where(permitted, 0, -np.inf)

"""Random chains in every layout, and slow, obvious maths to check the engine against."""

import itertools
from collections import Counter

import numpy as np

from tagloom.chain.model import DENSE, Runs, head_size, new_chain, row_width
from tagloom.core.arrays import offsets_of
from tagloom.core.rows import Corpus, Examples, LabelSets, Rows
from tagloom.learn.problem import Problem

N_ATTRIBUTES, N_SHARED = 6, 5


class Toy:
    """A chain with dense, sparse and shared weights, and plain dicts that say the same."""

    def __init__(
        self,
        seed,
        n_labels=3,
        lengths=(1, 2, 3, 4),
        edges=True,
        dtype=np.float64,
        values=(1, 2, -1),
    ):
        self.random = random = np.random.default_rng(seed)
        self.n_labels, self.width = n_labels, row_width(n_labels)
        self.size = head_size(n_labels) + N_SHARED
        labels = range(n_labels)
        pairs = [p * self.width + y for p in labels for y in labels]
        self.state_index, states = self._runs(list(labels), self.width)
        self.edge_index, edge_runs = self._runs(pairs, n_labels * self.width)
        self.bounds = offsets_of(lengths)
        self.state_rows, state_rows = self._rows(values, dtype)
        self.edge_rows, edge_rows = self._rows(values, dtype) if edges else (None, Rows.none(dtype))
        self.corpus = Corpus(self.bounds, state_rows, edge_rows)
        self.chain = new_chain(n_labels, self.size, states, edge_runs, dtype)
        self.live = np.zeros(self.size, bool)
        starts = [n_labels * self.width + y for y in labels]
        self.live[[*pairs, *starts, *self.state_index.values(), *self.edge_index.values()]] = True
        self.gold = random.integers(n_labels, size=self.bounds[-1])

    def _runs(self, slots, n_slots):
        index, table, entries = {}, [], []
        for attribute in range(N_ATTRIBUTES):
            if attribute % 3 == 0:
                table.append((self.size, DENSE))
                index |= {(attribute, slot): self.size + slot for slot in slots}
                self.size += n_slots
                continue
            chosen = [slot for slot in slots if self.random.random() < 0.6]
            table.append((len(entries), len(chosen)))
            for slot in chosen:
                index[attribute, slot] = head_size(self.n_labels) + int(
                    self.random.integers(N_SHARED)
                )
                entries.append((slot, index[attribute, slot]))
        return index, Runs(0, np.array(table, np.int32), np.array(entries, np.int32).reshape(-1, 2))

    def _rows(self, values, dtype):
        rows = [
            [
                (int(self.random.integers(N_ATTRIBUTES)), float(self.random.choice(values)))
                for _ in range(count)
            ]
            for count in self.random.integers(4, size=self.bounds[-1])
        ]
        flat = np.array([item for row in rows for item in row]).reshape(-1, 2)
        return rows, Rows(
            offsets_of(map(len, rows)).astype(np.uint32),
            flat[:, 0].astype(np.int32),
            flat[:, 1].astype(dtype),
        )

    def randomise(self, scale=1.0):
        self.chain.weights[:] = self.random.normal(0, scale, self.size) * self.live
        return self

    def problem(self, importance=None, gold=None):
        importance = (
            np.ones(len(self.bounds) - 1) if importance is None else np.array(importance, float)
        )
        examples = Examples(self.corpus, gold or LabelSets.exactly(self.gold), importance)
        return Problem(self.chain.with_weights(self.chain.weights), examples, self.live)

    def part(self, array, sequence):
        return tuple(array[self.bounds[sequence] : self.bounds[sequence + 1]].tolist())

    def paths(self, sequence):
        return itertools.product(range(self.n_labels), repeat=len(self.part(self.gold, sequence)))

    def phi(self, sequence, path):
        counts = Counter()
        for t, y in enumerate(path):
            position = self.bounds[sequence] + t
            step = (path[t - 1] if t else self.n_labels) * self.width + y
            counts[step] += 1
            for attribute, value in self.state_rows[position]:
                counts[self.state_index.get((attribute, y))] += value
            for attribute, value in self.edge_rows[position] if t and self.edge_rows else ():
                counts[self.edge_index.get((attribute, step))] += value
        counts.pop(None, None)
        vector = np.zeros(self.size)
        vector[list(counts)] = list(counts.values())
        return vector

    def scores(self, sequence, weights=None, legal=None, allowed=None):
        """The score of each permitted path."""
        weights = self.chain.weights if weights is None else weights
        return {
            path: float(weights @ self.phi(sequence, path))
            for path in self.paths(sequence)
            if self._permits(sequence, path, legal, allowed)
        }

    def _permits(self, sequence, path, legal, allowed):
        steps = [(self.n_labels, path[0]), *itertools.pairwise(path), (self.n_labels + 1, path[-1])]
        codes = self.part(allowed.codes, sequence) if allowed else path
        return (legal is None or all(legal[step] for step in steps)) and all(
            y == code if code >= 0 else allowed.members[~code, y]
            for y, code in zip(path, codes, strict=True)
        )

    def random_sets(self):
        """Label sets that mix exact labels, subsets and anything, and that all hold the gold."""
        members = self.random.random((len(self.gold), self.n_labels)) < 0.6
        members[np.arange(len(self.gold)), self.gold] = True
        codes = np.where(
            self.random.random(len(self.gold)) < 0.3, self.gold, ~np.arange(len(self.gold))
        )
        return LabelSets(codes.astype(np.int32), members)


def best(scores):
    """The best path. Among equals, Viterbi prefers low labels from the end backward."""
    return max(scores, key=lambda path: (scores[path], [-y for y in reversed(path)]))

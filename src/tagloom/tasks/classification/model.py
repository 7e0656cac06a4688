"""What a classifier has learnt: a column of weights for each class, or for each pair of classes.

Two classes need one column, whose score is 0 or more for the second. Under "ovo" each pair (a, b)
with a < b has such a column, and the class with the most votes wins.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagloom.chain.layout import require_room
from tagloom.chain.model import Chain, flat_chain
from tagloom.chain.scores import position_scores
from tagloom.core.arrays import Array, within
from tagloom.core.errors import UnavailableError, require
from tagloom.core.limits import MOST_LABELS, MOST_VOTING_CLASSES
from tagloom.core.rows import Rows
from tagloom.formats.model_file import Contents, compact
from tagloom.learn.training import require_probabilities
from tagloom.tasks.encoders import Encoder, encoder_from

STRATEGIES = ("joint", "ovr", "ovo")


def column_count(n_classes: int, strategy: str) -> int:
    require(
        strategy != "ovo" or n_classes <= MOST_VOTING_CLASSES,
        f'multiclass="ovo" takes {MOST_VOTING_CLASSES} classes at most',
    )
    return n_classes * (n_classes - 1) // 2 if strategy == "ovo" or n_classes < 3 else n_classes


def require_class_probabilities(algorithm: str, strategy: str) -> None:
    require_probabilities(algorithm)
    if strategy == "ovo":
        raise UnavailableError('multiclass="ovo" votes, and gives no probabilities')


@dataclass(frozen=True)
class ClassifierModel:
    classes: Array  # sorted
    strategy: str
    algorithm: str
    encoder: Encoder | None  # None for the columns of a matrix
    weights: Array  # (1 + attributes, columns); the first row is the bias
    rarities: Array | None = None  # of each attribute, for texts

    @property
    def pairs(self) -> Array | None:
        """The classes that each column decides between, unless there is a column for each."""
        if self.strategy == "ovo" or len(self.classes) == 2:
            return np.column_stack(np.triu_indices(len(self.classes), 1))
        return None

    @cached_property
    def _chain(self) -> Chain:
        chain = flat_chain(self.weights)
        chain.weights[: chain.width] = 0  # Attribute 0 is any unknown one.
        return chain

    def scores(self, rows: Rows) -> Array:
        """A score for each sample and class, or with two classes for each sample."""
        columns = position_scores(self._chain, rows) + self.weights[0]
        if len(self.classes) == 2 or self.pairs is None:
            return columns[:, 0] if len(self.classes) == 2 else columns
        signs = np.zeros((len(self.pairs), len(self.classes)))
        np.put_along_axis(signs, self.pairs, [-1, 1], axis=1)
        votes = (np.where(columns >= 0, 1, -1) @ signs + len(self.classes) - 1) / 2
        confidence = columns @ signs  # It settles ties, and never outweighs a vote.
        return votes + confidence / (3 * (np.abs(confidence) + 1))

    def predict(self, rows: Rows) -> Array:
        scores = self.scores(rows)
        return self.classes[
            (scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def log_probabilities(self, rows: Rows) -> Array:
        scores = self.scores(rows)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        elif self.strategy == "ovr":
            scores = -np.logaddexp(0, -scores)
        scores -= scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))

    def widened(self, classes: Array, n_attributes: int) -> Array:
        """These weights with room for more. A new class starts out losing to the old ones."""
        n_columns = column_count(len(classes), self.strategy)
        require_room((1 + n_attributes) * n_columns)
        weights, old = np.zeros((1 + n_attributes, n_columns)), self.weights
        if len(self.classes) == 0:
            return weights
        places = classes.searchsorted(self.classes)
        if self.strategy == "ovo" or len(classes) == 2:
            lower, upper = (np.isin(side, places) for side in np.triu_indices(len(classes), 1))
            weights[0] = 1.0 * upper - lower
            weights[: len(old), lower & upper] = old
        else:
            old = old * [-0.5, 0.5] if len(self.classes) == 2 else old
            weights[0] = old[0].min()
            weights[: len(old), places] = old
        return weights

    def contents(self) -> Contents:
        fields, arrays = self.encoder.contents() if self.encoder else Contents({}, {})
        own = {"strategy": self.strategy, "algorithm": self.algorithm}
        own_classes = {"classes": self.classes.tolist(), "objects": self.classes.dtype == object}
        arrays |= {} if self.rarities is None else {"rarities": self.rarities}
        return Contents(fields | own | own_classes, arrays | {"weights": compact(self.weights)})

    @classmethod
    def from_contents(cls, contents: Contents) -> "ClassifierModel":
        classes, strategy = contents.field("classes", list), contents.field("strategy", str)
        require(
            2 <= len(classes) <= MOST_LABELS
            and set(map(type, classes)) in ({str}, {int}, {float}, {bool})
            and classes == sorted(set(classes)),
            "its classes are malformed",
        )
        require(strategy in STRATEGIES, "its way of handling many classes is unknown")
        weights = contents.weights("weights", columns=column_count(len(classes), strategy))
        encoder = encoder_from(contents) if len(contents.arrays) > 1 else None
        require(
            len(weights) == 1 + encoder.sizes[0] if encoder else len(weights) > 1,
            "its weights do not match its features",
        )
        rarities = contents.array("rarities", np.float32) if "rarities" in contents.arrays else None
        require(
            rarities is None or (len(rarities) == len(weights) > 1 and within(rarities, 1, 1e4)),
            "its rarities are malformed",
        )
        return cls(
            np.array(classes, object if contents.field("objects", bool) else None),
            strategy,
            contents.field("algorithm", str),
            encoder,
            weights.astype(np.float64),
            rarities,
        )

"""From a classifier's texts, names or dicts to integer rows, with one position for each sample."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import in_batches, items_of
from tagloom.core.rows import Corpus, Rows
from tagloom.features.atoms import Tokens
from tagloom.features.items import Items
from tagloom.features.source import Batch, joined, without_zeros
from tagloom.features.texts import given_names, units_of
from tagloom.formats.model_file import Contents
from tagloom.native.threads import stream_map
from tagloom.tasks.classification import rarity
from tagloom.tasks.classification.model import ClassifierModel
from tagloom.tasks.encoders import Encoder, NameEncoder, WordEncoder

_SAMPLES_PER_BATCH = 2048


class Preset(NamedTuple):
    split: Callable[[list[str]], tuple[Tokens, Array]]
    patterns: str
    settings: dict[str, Any]


# Chosen by cross-validation on training sets: see `benchmarks/classifying.py`.
PRESETS = {
    "name": Preset(
        given_names,
        "word, prefix1, suffix1, length",
        {"algorithm": "sgd", "max_iter": 3, "c2": 1.0},
    ),
    "text": Preset(
        units_of,
        "word, word word[+1], spelling, prefix2, prefix4, suffix3",
        {"algorithm": "sgd", "max_iter": 6, "c2": 0.3},
    ),
}


def saved_preset(contents: Contents) -> str:
    name = contents.field("preset", str)
    require(name in PRESETS, "its features are unknown")
    return name


def listed(X: Any) -> Any:
    """X in a form that can be read twice."""
    if isinstance(X, str | bytes | Mapping):
        raise TagloomError(f"X: expected a list of samples, not {excerpt(X)}")
    return list(X) if isinstance(X, Iterator) else X


def peeked(X: Any) -> tuple[Any, Any]:
    """Enough of X to tell its kind by, and all of it. A stream stays one."""
    head = list(itertools.islice(X, _SAMPLES_PER_BATCH)) if isinstance(X, Iterator) else listed(X)
    return head, itertools.chain(head, X) if isinstance(X, Iterator) else X


def new_encoder(features: object, X: Any) -> Encoder | None:
    """None stands for the columns of a matrix."""
    if isinstance(features, str) and features in PRESETS:
        return WordEncoder.untrained(PRESETS[features].patterns, None, None)
    require(
        features is None or callable(features),
        f'features must be None, "name", "text" or a function, not {excerpt(features)}',
    )
    is_vector = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    first = next((x for x in X if not isinstance(x, list) or x), None) if is_vector else None
    require(
        features or not isinstance(first, str),
        'X holds strings: use features="name" or "text", or give a function that makes features',
    )
    holds_names = isinstance(first, list | tuple | set) and isinstance(next(iter(first), 0), str)
    return NameEncoder(Items()) if features or holds_names or isinstance(first, Mapping) else None


def encoded_rows(
    model: ClassifierModel, features: Any, X: Any, *, grow: bool, n_jobs: int | None
) -> Rows:
    encoder: Any = model.encoder
    require(getattr(X, "ndim", 1) == 1, "X: expected a list of samples, not a table")

    def encoded(numbered: tuple[int, list[Any]]) -> Corpus:
        first, some = numbered[0] * _SAMPLES_PER_BATCH, numbered[1]
        if isinstance(encoder, WordEncoder):
            return _pooled(encoder, PRESETS[features], some, first, grow)
        batch = Batch("X", first, some, some, np.arange(len(some) + 1))
        return without_zeros(encoder.corpus(batch, grow=grow))

    samples = items_of(X, "X", "a list of samples")
    samples = map(features, samples) if callable(features) else samples
    batches = enumerate(in_batches(samples, _SAMPLES_PER_BATCH))
    parts = list(stream_map(encoded, batches, n_jobs, in_turn=grow))
    rows = joined(parts, np.float64).states
    rows = rows if parts else rows._replace(offsets=np.zeros(1, np.uint32))
    return rows if grow or model.rarities is None else rarity.weighed(rows, model.rarities)


def _pooled(
    encoder: WordEncoder, preset: Preset, texts: list[Any], first: int, grow: bool
) -> Corpus:
    """The attributes of all the tokens of each text, as those of one position."""
    try:
        tokens, bounds = preset.split(texts)
    except TypeError:
        at, text = next((at, t) for at, t in enumerate(texts) if not isinstance(t, str))
        raise TagloomError(f"X, sample {first + at}: expected a str, not {excerpt(text)}") from None
    # Where no pattern looks at a neighbour, one long sequence is quicker than many short ones.
    sequences = bounds if "[" in "".join(encoder.features.patterns) else bounds[[0, -1]]
    _, rows, no_rows = encoder.features.corpus(tokens, sequences, grow=grow)
    return Corpus(np.arange(len(bounds)), rows._replace(offsets=rows.offsets[bounds]), no_rows)

"""The ready-made features for words, and the trainer settings that suit each source.

All were chosen on development sets: see `benchmarks/presets.py`.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from tagloom.chain.model import Chain
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.features.functions import FeatureFunctions
from tagloom.features.items import Items
from tagloom.features.source import batches_of
from tagloom.features.template import Template
from tagloom.features.tokens import tokens_of
from tagloom.features.unicode import CLASS_MASK, HAN, unicode
from tagloom.learn.problem import Settings
from tagloom.tasks.encoders import NameEncoder, WordEncoder, chinese_words
from tagloom.tasks.tagging.parameters import AttributeParameters, FunctionParameters, Parameters

_WORDS = """
    word, spelling, shape, shape length, prefix1, prefix2, prefix3, prefix4, prefix1 length,
    suffix1, suffix2, suffix3, suffix4, suffix1 length,
    word[-2], word[-1], word[+1], word[+2], word[-1] word, word word[+1],
    suffix1[-1], suffix1[+1], shape[-1] shape shape[+1],
    tag, tag[-1], tag[+1], tag[-1] tag, tag tag[+1],
    listed, listed length, listed[-1], listed[+1],
"""
PATTERNS = {
    "pos": _WORDS
    + """
    suffix5, suffix3[-1], suffix3[+1], word[-1] word[+1],
    word length[-1], word length[+1], word shape[-1], word shape[+1]
    """,
    "ner": _WORDS
    + """
    begins, inside, ends, spelling[-1], spelling[+1], shape[-1], shape[+1], shape suffix2,
    word[-2] word[-1], word[+1] word[+2], length[-1] length length[+1],
    word[-2] shape[-1] shape, shape shape[+1] word[+2],
    word[-2] word[-1] shape, shape word[+1] word[+2],
    shape[-2] shape[-1] shape, shape shape[+1] shape[+2], prefix5, suffix5,
    second, penultimate, tag[-2], tag[+2], tag suffix1, listed suffix1, begins[+1], ends[-1]
    """,
}
_SETTINGS = {"algorithm": "lbfgs", "c2": 1.0, "margin": 10.0, "dropout": 0.0}
_FOR_WORDS = {"algorithm": "margin", "c2": 0.1}
_PRESET_SETTINGS = {
    "pos": _FOR_WORDS | {"max_iter": 15, "margin": 15.0, "dropout": 0.15},
    "ner": _FOR_WORDS | {"max_iter": 80, "margin": 120.0, "dropout": 0.2},
}
_SAMPLE = 100  # sequences that tell the language
_EVERY_FROM = {"pos": 10, "ner": 2}


def suited(features: object) -> dict[str, Any]:
    return _PRESET_SETTINGS.get(features, _SETTINGS) if isinstance(features, str) else _SETTINGS


def every_from(features: object, all_possible_states: bool | None) -> float:
    """How often an attribute must be seen to get a weight for every label."""
    if all_possible_states is None and isinstance(features, str):
        return _EVERY_FROM.get(features, math.inf)
    every = isinstance(features, Template) if all_possible_states is None else all_possible_states
    return 1 if every else math.inf


def negligible(features: object, settings: Settings, learnt: Chain) -> float:
    """The size below which weights are dropped: in a large POS model, less than one update.

    That takes two fifths off the model, and 0.03 off its accuracy.
    """
    return float(features == "pos" and settings.algorithm == "margin" and len(learnt.weights) > 1e6)


def sample_of(X: Iterable[Any]) -> list[Any]:
    """The first few sequences, in a form that can be read twice."""
    return [list(x) if isinstance(x, Iterator) else x for x in islice(X, _SAMPLE)]


def new_parameters(
    features: object, fold: object, gazetteers: object, sample: Iterable[Any]
) -> Parameters:
    """`sample` holds the first few sequences to learn from."""
    if isinstance(gazetteers, str) and gazetteers == "auto":
        gazetteers = chinese_words() if features == "ner" and _is_chinese(sample) else None
    if isinstance(features, str) and features in PATTERNS:
        return AttributeParameters(WordEncoder.untrained(PATTERNS[features], fold, gazetteers))
    require(fold is None and gazetteers is None, 'fold and gazetteers need features="pos" or "ner"')
    if isinstance(features, FeatureFunctions):
        return FunctionParameters(features)
    if features is None or isinstance(features, Template):
        return AttributeParameters(NameEncoder(features or Items()))
    raise TagloomError(
        f'features must be None, "pos", "ner", a Template or FeatureFunctions, '
        f"not {excerpt(features)}"
    )


def _is_chinese(sample: Iterable[Any]) -> bool:
    parts = [tokens_of(batch).codes for batch in batches_of(sample, "X", WordEncoder.expected)]
    classes = unicode().properties[np.concatenate([[0], *parts])] & CLASS_MASK
    return bool(np.mean(classes == HAN) > 0.5)


def is_made_by(parameters: Parameters, features: object) -> bool:
    source = parameters.source
    if isinstance(source, NameEncoder):
        return features is None if isinstance(source.source, Items) else source.source == features
    if isinstance(source, WordEncoder):
        return isinstance(features, str)
    return isinstance(features, FeatureFunctions) and features.names() == source.names()

"""Explain a segmenter's cut, by its float weights."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tagloom.chain import bmes
from tagloom.core.arrays import Array, code_points
from tagloom.core.errors import excerpt, require
from tagloom.core.inputs import items_of
from tagloom.core.rows import Corpus, Rows
from tagloom.features.unicode import is_space
from tagloom.tasks.explanation.lattice import Evidence, Paths
from tagloom.tasks.explanation.names import character_feature
from tagloom.tasks.explanation.observing import character_rows
from tagloom.tasks.explanation.results import Explanation
from tagloom.tasks.explanation.rules import Rules
from tagloom.tasks.segmentation.edits import Edits
from tagloom.tasks.segmentation.model import SegmenterModel

_BEGINS = bmes.LEGAL[bmes.S]  # the labels that begin a word


def explain_cut(
    model: SegmenterModel, edits: Edits, words: list[str], expected: Any
) -> Explanation:
    """`words` is what `cut` gave, so the explanation cannot tell of another answer."""
    text = "".join(words)
    wanted = None if expected is None else bmes.labels_of(_expected_ends(text, expected))
    if not text:
        return Explanation([], [])
    path = bmes.labels_of(_ends(words))
    evidence, rules = _evidence(model, text), Rules(text, model.whole_runs, edits)
    obstacles = {} if wanted is None else _obstacles(text, wanted, rules, edits)

    # A removed word is split after decoding, so look for it in the path that the decoder found.
    paths = Paths(evidence, bmes.LEGAL, _allowed(rules.joints))
    removed = {
        t: _removal(text[start:end])
        for start, end in _spans(paths.best())
        if text[start:end] in edits.removed and _BEGINS[path[start + 1 : end]].any()
        for t in range(start, end)
    }
    positions = [
        replace(position, cause=removed.get(t) or rules.cause(t), obstacle=obstacles.get(t))
        for t, position in enumerate(paths.positions(text, path, wanted, removed))
    ]
    return Explanation(positions, words)


def _evidence(model: SegmenterModel, text: str) -> Evidence:
    rows = character_rows(model.tables(), code_points(text))
    corpus = Corpus(np.array([0, len(text)]), rows, Rows.none(np.float32))
    name = partial(character_feature, model.ngrams.keys.pairs)
    return Evidence(
        model.chain(), corpus, bmes.LABELS, lambda _, numbers: list(map(name, numbers.tolist()))
    )


def _allowed(joints: Array) -> Array:
    return (joints == bmes.FREE)[:, None] | ((joints == bmes.CUT)[:, None] == _BEGINS)


def _obstacles(text: str, wanted: Array, rules: Rules, edits: Edits) -> dict[int, str | None]:
    obstacles = {t: rules.obstacle(t, begins) for t, begins in enumerate(_BEGINS[wanted].tolist())}
    for start, end in _spans(wanted):
        if text[start:end] in edits.removed and (rules.joints[start + 1 : end] == bmes.FREE).any():
            obstacles[start] = _removal(text[start:end])
    return obstacles


def _removal(word: str) -> str:
    return f"the removal of the word {word}"


def _spans(path: Array) -> list[tuple[int, int]]:
    return list(itertools.pairwise([*np.flatnonzero(_BEGINS[path]).tolist(), len(path)]))


def _ends(words: list[str]) -> Array:
    ends = np.zeros(sum(map(len, words)), np.bool_)
    ends[np.cumsum([len(word) for word in words if word], dtype=np.intp) - 1] = True
    return ends


def _expected_ends(text: str, expected: Any) -> Array:
    """From words, or a line of words between spaces. They may leave the text's whitespace out."""
    words = expected.split() if isinstance(expected, str) else expected
    words = list(items_of(words, "expected", "a list of words"))
    require(all(isinstance(word, str) for word in words), "expected: each word must be a str")
    if "".join(words) == text:
        return _ends(words)
    words = " ".join(words).split()
    require(
        "".join(words) == "".join(text.split()),
        f"expected: these words spell {excerpt(''.join(words))}, but the text is {excerpt(text)}",
    )
    spaces = is_space(code_points(text))
    ends = np.ones(len(text), np.bool_)
    ends[~spaces] = _ends(words)
    ends[:-1] |= spaces[1:]
    return ends

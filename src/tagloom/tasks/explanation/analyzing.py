"""Explain one stage of an analysis, given what the stages before it decided."""

import itertools
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tagloom.core.errors import excerpt, require
from tagloom.core.inputs import items_of
from tagloom.tasks.analysis import entities
from tagloom.tasks.explanation.results import Explanation, Position
from tagloom.tasks.tagging.tagger import Tagger

if TYPE_CHECKING:
    from tagloom.tasks.analysis.analyzer import Analyzer


def explain_stage(analyzer: "Analyzer", text: str, expected: Any, stage: str) -> Explanation:
    require(
        stage in ("words", "pos", "entities"),
        f'stage must be "words", "pos" or "entities", not {excerpt(stage)}',
    )
    if stage == "words":
        return analyzer.segmenter_.explain(text, expected)
    analysis = analyzer.analyze(text)
    tokens = [token for token in analysis.tokens if not token.text.isspace()]
    sequences: list[list[Any]]
    if stage == "pos":
        tagger, sequences = analyzer.pos_tagger_, [[token.text for token in tokens]]
        final = [token.pos for token in tokens]
    else:
        tagger, passages = analyzer.entity_tagger_, entities.passages(analysis.tokens)
        sequences = [[(token.text, token.pos) for token in passage] for passage in passages]
        final = analysis.entity_labels([token.start for token in tokens])
    positions, own = _positions(tagger, sequences, expected), analyzer.segmenter_.tags_
    for t, (token, label) in enumerate(zip(tokens, final, strict=True)):
        if token.text in own and (stage == "pos" or label != positions[t].label):
            cause = f"the dictionary entry {token.text}, with the tag {own[token.text]}"
            positions[t] = _overruled(positions[t], label, cause)
    return Explanation(positions)


def _positions(tagger: Tagger, sequences: list[list[Any]], expected: Any) -> list[Position]:
    if expected is None:
        return [position for x in sequences for position in tagger.explain(x).positions]
    expected = expected.split() if isinstance(expected, str) else expected
    labels, count = (
        list(items_of(expected, "expected", "a list of labels")),
        sum(map(len, sequences)),
    )
    require(len(labels) == count, f"expected has {len(labels)} labels, but there are {count} words")
    rest = iter(labels)
    parts = (tagger.explain(x, list(itertools.islice(rest, len(x)))) for x in sequences)
    return [position for part in parts for position in part.positions]


def _overruled(position: Position, label: str, cause: str) -> Position:
    obstacle = None if position.expected in (None, label) else cause
    forced = Position(position.item, label, None, math.inf, [], cause)
    return replace(forced, expected=position.expected, obstacle=obstacle)

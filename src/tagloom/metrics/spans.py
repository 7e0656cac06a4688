"""Score typed spans, such as entities and chunks. A span is right if its type and both ends are."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tagloom.core.arrays import offsets_of
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.metrics.counts import Counts
from tagloom.metrics.labels import Labelled, aligned, counts_by_class
from tagloom.metrics.schemes import (
    EDGE,
    SCHEMES,
    Scheme,
    Tag,
    best_scheme,
    count_ill_formed,
    tag_of,
)

Rule = Literal["conlleval", "strict"]


@dataclass(frozen=True)
class SpanScores(Counts):
    rule: str  # "conlleval", or "strict" and the scheme
    by_type: dict[str, Counts]


def span_scores(
    gold: Labelled, predicted: Labelled, rule: Rule = "conlleval", scheme: str | None = "auto"
) -> SpanScores:
    """Precision, recall and F1, in all and for each type. With nothing to count, they are 0.

    By conlleval's rule, a label that cannot continue a span starts one. By the strict rule, spans
    that are ill-formed in `scheme` are dropped; "auto" takes the scheme that fits the gold best.
    """
    require(
        rule in ("conlleval", "strict"), f"rule must be conlleval or strict, not {excerpt(rule)}"
    )
    sides = aligned(gold, predicted)
    tags = {
        label: tag_of(label) for side in sides for label in dict.fromkeys(itertools.chain(*side))
    }
    if None in tags.values():
        _refuse(sides, tags)
    name = None
    if rule == "strict":
        known = list(dict.fromkeys(itertools.chain(*sides[0])))
        numbers = {label: number for number, label in enumerate(known)}
        codes = np.array([numbers[label] for labels in sides[0] for label in labels], np.int64)
        broken = count_ill_formed(known, codes, offsets_of(map(len, sides[0])))
        name, _ = best_scheme(scheme or "auto", known, broken)
        require(name, "these labels mix span schemes, so the strict rule cannot apply")
    ours, theirs = (
        {
            (number, *span)
            for number, labels in enumerate(side)
            for span in _spans(
                [tags[label] or EDGE for label in labels], SCHEMES[name] if name else None
            )
        }
        for side in sides
    )
    groups = (ours & theirs, theirs, ours)
    by_type = counts_by_class(*(Counter(span[-1] for span in group) for group in groups))
    return SpanScores(
        len(groups[0]), len(theirs), len(ours), f"strict {name}" if name else rule, by_type
    )


def _spans(tags: list[Tag], strict: Scheme | None) -> Iterator[tuple[int, int, str]]:
    padded, start = [EDGE, *tags, EDGE], 1
    for at, tag in enumerate(tags, 1):
        if tag.joins(padded[at + 1]):
            continue
        if tag is not EDGE and (
            not strict
            or (
                strict.has_before(padded[start - 1], padded[start])
                and strict.has_after(tag, padded[at + 1])
                and all(inner.mark in strict.marks for inner in padded[start : at + 1])
            )
        ):
            yield start - 1, at, tag.type
        start = at + 1


def _refuse(sides: tuple[list[list[Any]], ...], tags: dict[Any, Tag | None]) -> None:
    for name, side in zip(("gold", "predicted"), sides, strict=True):
        for number, labels in enumerate(side):
            for at, label in enumerate(labels):
                if tags[label] is None:
                    raise TagloomError(
                        f"{name}, sequence {number}, position {at}: {excerpt(label)} is not a span "
                        "label such as O or B-PER; score such labels with label_scores"
                    )

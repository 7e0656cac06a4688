"""Entities as spans of words: from People's Daily's tags, and to and from IOB2 labels."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import Any

from tagloom.formats.tagged import Tagged

Span = tuple[int, int, str]

KINDS = {"nr": "PER", "ns": "LOC", "nt": "ORG"}  # by the start of a tag: nrt is a person too
TAGS = {kind: tag for tag, kind in KINDS.items()}
_PAST_LATIN = "\u0250"


@functools.lru_cache(1024)
def kind_of(tag: str) -> str | None:
    return KINDS.get(tag[:2])


def labels_of(sentence: Tagged) -> list[str]:
    """Bracketed groups are entities; so, outside them, are `ns`, `nt` and runs of `nr`."""
    kinds, labels = list(map(kind_of, sentence.tags)), ["O"] * len(sentence.tags)
    for t in compress(count(), kinds):
        goes_on = t > 0 and kinds[t] == kinds[t - 1] == "PER"
        labels[t] = f"{'BI'[goes_on]}-{kinds[t]}"
    for start, end, tag in sentence.groups:
        if kind := kind_of(tag):
            labels[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
            labels[end : end + 1] = [label.replace("I-", "B-") for label in labels[end : end + 1]]
    return labels


def spans_of(labels: Sequence[str]) -> Iterator[Span]:
    for start, label in enumerate(labels if labels.count("O") < len(labels) else ()):
        if label[0] == "B":
            end = start + 1
            while end < len(labels) and labels[end][0] == "I":
                end += 1
            yield start, end, label[2:]


def passages(tokens: Iterable[Any]) -> list[list[Any]]:
    """The tokens between whitespace. An entity may cross only a space between Latin words."""
    found: list[list[Any]] = []
    gap = "\n"
    for token in tokens:
        if token.text.isspace():
            gap += token.text
            continue
        if gap and not (gap == " " and max(found[-1][-1].text[-1], token.text[0]) < _PAST_LATIN):
            found.append([])
        found[-1].append(token)
        gap = ""
    return found


def with_user_tags(labels: Sequence[str], tags: Sequence[str | None]) -> list[Span]:
    """A user's tag says what entity a word is, unless the word is inside a longer one."""
    kept = [
        (start, end, kind)
        for start, end, kind in spans_of(labels)
        if end - start > 1 or not tags[start]
    ]
    covered = {t for start, end, _ in kept for t in range(start, end)}
    own = [(t, t + 1, kind_of(tag)) for t, tag in enumerate(tags) if tag and t not in covered]
    return sorted(kept + [(start, end, kind) for start, end, kind in own if kind])

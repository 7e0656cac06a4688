"""What an analyzer gives back. Offsets index the text."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from tagloom.formats.tagged import Tagged
from tagloom.metrics.counts import Counts
from tagloom.metrics.words import WordScores
from tagloom.tasks.analysis import entities


class Token(NamedTuple):
    text: str
    start: int
    end: int
    pos: str


class Entity(NamedTuple):
    text: str
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Analysis:
    tokens: list[Token]
    entities: list[Entity]

    @classmethod
    def of(cls, line: Tagged) -> "Analysis":
        """What a line of `word/TAG` says about its words joined."""
        text, ends = "".join(line.words), list(accumulate(map(len, line.words), initial=0))
        spans = (
            (ends[a], ends[b], kind) for a, b, kind in entities.spans_of(entities.labels_of(line))
        )
        found = [Entity(text[start:end], start, end, kind) for start, end, kind in spans]
        return cls(list(map(Token, line.words, ends, ends[1:], line.tags)), found)

    def __str__(self) -> str:
        """`word/POS` without whitespace, and brackets round entities that no tag implies."""
        tokens = [token for token in self.tokens if not token.text.isspace()]
        words, starts, _, tags = map(list, zip(*tokens, strict=True)) if tokens else [[]] * 4
        line = Tagged(words, tags, [])
        implied = set(entities.spans_of(entities.labels_of(line))) if self.entities else ()
        for _, start, end, label in self.entities:
            span = bisect_left(starts, start), bisect_left(starts, end)
            if (*span, label) not in implied:
                line.groups.append((*span, entities.TAGS.get(label, label)))
        return str(line)

    def entity_labels(self, starts: Sequence[int]) -> list[str]:
        """An IOB2 label for each piece of the text, given the offsets at which the pieces start."""
        labels = ["O"] * len(starts)
        for entity in self.entities:
            first, last = bisect_left(starts, entity.start), bisect_left(starts, entity.end)
            for at in range(first, last):
                labels[at] = f"{'BI'[at > first]}-{entity.label}"
        return labels

    def _repr_html_(self) -> str:
        from tagloom.tasks import display

        tokens = [token for token in self.tokens if not token.text.isspace()]
        groups: list[tuple[list[Token], str]] = []
        for token, label in zip(tokens, self.entity_labels([t.start for t in tokens]), strict=True):
            if label[0] != "I":
                groups.append(([], label[2:]))
            groups[-1][0].append(token)
        return display.render("analysis.html", groups=groups)


class AnalysisScores(NamedTuple):
    words: WordScores
    pos: Counts  # of the words that are both cut and tagged right
    entities: Counts

    @classmethod
    def of(
        cls, words: WordScores, gold: Iterable[Analysis], given: Iterable[Analysis]
    ) -> "AnalysisScores":
        pos = found = Counts(0, 0, 0)
        for ours, theirs in zip(gold, given, strict=True):
            pos += _compared(ours.tokens, theirs.tokens)
            found += _compared(ours.entities, theirs.entities)
        return cls(words, pos, found)


def _compared(gold: Sequence[object], given: Sequence[object]) -> Counts:
    return Counts(len(set(gold) & set(given)), len(given), len(gold))

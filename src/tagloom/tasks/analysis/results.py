"""What an analyzer gives back. Offsets index the text."""

from bisect import bisect_left
from dataclasses import dataclass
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

    def __str__(self) -> str:
        """`word/POS` without whitespace, and brackets round entities that no tag implies."""
        tokens = [token for token in self.tokens if not token.text.isspace()]
        line = Tagged([token.text for token in tokens], [token.pos for token in tokens], [])
        implied = set(entities.spans_of(entities.labels_of(line)))
        starts = [token.start for token in tokens]
        for _, start, end, label in self.entities:
            span = bisect_left(starts, start), bisect_left(starts, end)
            if (*span, label) not in implied:
                line.groups.append((*span, entities.TAGS.get(label, label)))
        return str(line)


class AnalysisScores(NamedTuple):
    words: WordScores
    pos: Counts  # of the words that are both cut and tagged right
    entities: Counts

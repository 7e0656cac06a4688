"""Gold answers beside predicted ones: the scores, and where the two part ways."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from tagloom.metrics.counts import Counts
from tagloom.metrics.labels import LabelScores, counts_by_class, label_scores
from tagloom.metrics.schemes import OUTSIDE, tag_of
from tagloom.metrics.spans import Rule, SpanScores, span_scores
from tagloom.metrics.words import WordScores
from tagloom.tasks.analysis.results import Analysis

_ERRORS, _SENTENCES = 15, 12
_STRETCHES, _LEAD_IN = 40, 10  # of a long sentence: how many to show, and how many before an error

Piece = tuple[str, str]  # a text, and its label if it has one


class Stretch(NamedTuple):
    """The same text as each side has it."""

    gold: tuple[Piece, ...]
    predicted: tuple[Piece, ...]

    @property
    def is_wrong(self) -> bool:
        return self.gold != self.predicted


class Mistakes(NamedTuple):
    commonest: list[tuple[Stretch, int]]
    sentences: list[list[Stretch]]  # the first few that have any
    n_wrong: int
    n_sentences: int

    @classmethod
    def among(cls, sentences: Iterable[list[Stretch]]) -> "Mistakes":
        errors: Counter[Stretch] = Counter()
        shown: list[list[Stretch]] = []
        n_wrong = n_sentences = 0
        for stretches in sentences:
            wrong = [stretch for stretch in stretches if stretch.is_wrong]
            errors.update(wrong)
            n_wrong, n_sentences = n_wrong + bool(wrong), n_sentences + 1
            if wrong and len(shown) < _SENTENCES:
                shown.append(_around(stretches, stretches.index(wrong[0])))
        return cls(errors.most_common(_ERRORS), shown, n_wrong, n_sentences)


@dataclass(frozen=True)
class Findings:
    subject: str  # what is counted, in the plural
    figures: dict[str, float]  # as fractions
    by_class: dict[Any, Counts]
    confusion: Counter[tuple[Any, Any]]
    mistakes: Mistakes
    unit: str = "sentences"

    def commonest_confusions(self) -> list[tuple[tuple[Any, Any], int]]:
        return [(pair, n) for pair, n in self.confusion.most_common() if pair[0] != pair[1]][
            :_ERRORS
        ]


def of_words(gold: list[list[str]], predicted: list[list[str]], scores: WordScores) -> Findings:
    """The labels are those of characters: B, M, E and S."""
    sides = [[" ".join(words).split() for words in side] for side in (gold, predicted)]
    characters = label_scores(*([list("".join(map(_bmes, s))) for s in side] for side in sides))
    recalls = {"recall of unknown words": scores.oov_recall}
    sentences = (
        _by_offsets(*([(word, "") for word in words] for words in pair))
        for pair in zip(*sides, strict=True)
    )
    return Findings(
        "words",
        _headline(scores) | {name: value for name, value in recalls.items() if value is not None},
        {label: characters.by_label[label] for label in "BMES" if label in characters.by_label},
        characters.confusion,
        Mistakes.among(sentences),
    )


def of_labels(
    texts: Sequence[Sequence[str]],
    gold: list[list[Any]],
    predicted: list[list[Any]],
    rule: Rule | None = None,
) -> Findings:
    tokens = label_scores(gold, predicted)
    spans = spans_if_marked(gold, predicted, tokens, rule)
    sentences = map(_by_tokens, texts, gold, predicted)
    return Findings(
        f"spans, by the {spans.rule} rule" if spans else "tokens",
        (_headline(spans) if spans else {}) | {"accuracy": tokens.accuracy},
        spans.by_type if spans else tokens.by_label,
        tokens.confusion,
        Mistakes.among(map(_with_errors_joined, sentences) if spans else sentences),
    )


def of_classes(texts: Sequence[str], gold: list[Any], predicted: list[Any]) -> Findings:
    scores = label_scores([gold], [predicted])
    mistakes = Mistakes.among([stretch] for stretch in _by_tokens(texts, gold, predicted))
    figures = {"accuracy": scores.accuracy}
    return Findings("classes", figures, scores.by_label, scores.confusion, mistakes, "samples")


def of_analyses(
    gold: list[Analysis], predicted: list[Analysis], words: WordScores
) -> list[Findings]:
    ours, theirs = ([[t.text for t in a.tokens] for a in side] for side in (gold, predicted))
    return [of_words(ours, theirs, words), _of_tags(gold, predicted), _of_entities(gold, predicted)]


def _of_tags(gold: list[Analysis], predicted: list[Analysis]) -> Findings:
    """A word is right if its cut and its tag are. Confusions are among the words cut right."""
    sides = [[[(t.text, t.pos) for t in a.tokens] for a in side] for side in (gold, predicted)]
    sentences = list(map(_by_offsets, *sides))
    confusion = Counter(
        (ours[0][1], theirs[0][1])
        for ours, theirs in itertools.chain.from_iterable(sentences)
        if len(ours) == len(theirs) == 1
    )
    correct = Counter({ours: n for (ours, theirs), n in confusion.items() if ours == theirs})
    wanted, given = (Counter(tag for pieces in side for _, tag in pieces) for side in sides)
    figures = _headline(Counts(correct.total(), given.total(), wanted.total()))
    by_tag = counts_by_class(correct, given, wanted)
    return Findings("words with their tags", figures, by_tag, confusion, Mistakes.among(sentences))


def _of_entities(gold: list[Analysis], predicted: list[Analysis]) -> Findings:
    """The two sides may be cut differently, so the pieces that both cuts make are labelled."""
    texts, ours, theirs = [], [], []
    for wanted, given in zip(gold, predicted, strict=True):
        text = "".join(token.text for token in wanted.tokens)
        starts = sorted({token.start for token in (*wanted.tokens, *given.tokens)})
        texts.append([text[a:b] for a, b in itertools.pairwise([*starts, len(text)])])
        ours.append(wanted.entity_labels(starts))
        theirs.append(given.entity_labels(starts))
    found = of_labels(texts, ours, theirs, "conlleval")
    figures = {name: value for name, value in found.figures.items() if name != "accuracy"}
    return Findings("entities", figures, found.by_class, found.confusion, found.mistakes)


def spans_if_marked(
    gold: list[list[Any]], predicted: list[list[Any]], tokens: LabelScores, rule: Rule | None
) -> SpanScores | None:
    """Spans are scored where nearly all labels mark them, so that a stray one is reported."""
    tags = {label: tag_of(label) for label in tokens.by_label}
    marking = sum(counts.gold for label, counts in tokens.by_label.items() if tags[label])
    has_spans = marking > 0.9 * tokens.confusion.total() and set(tags) != {OUTSIDE}
    if rule or (has_spans and tokens.confusion.total() == sum(map(len, gold))):
        return span_scores(gold, predicted, rule or "conlleval")
    return None


def _headline(counts: Counts) -> dict[str, float]:
    return {"F1": counts.f1, "precision": counts.precision, "recall": counts.recall}


def _bmes(word: str) -> str:
    return "S" if len(word) == 1 else f"B{'M' * (len(word) - 2)}E"


def _by_tokens(texts: Sequence[str], gold: list[Any], predicted: list[Any]) -> list[Stretch]:
    """A gold label that is unknown agrees with any answer."""

    def stretch(text: str, ours: Any, theirs: Any) -> Stretch:
        ours = theirs if ours is None or isinstance(ours, set | frozenset | list | tuple) else ours
        return Stretch(((text, str(ours)),), ((text, str(theirs)),))

    return list(map(stretch, texts, gold, predicted))


def _with_errors_joined(stretches: list[Stretch]) -> list[Stretch]:
    joined = []
    for is_wrong, run in itertools.groupby(stretches, attrgetter("is_wrong")):
        if is_wrong:
            joined.append(Stretch(*(sum(side, ()) for side in zip(*run, strict=True))))
        else:
            joined += run
    return joined


def _by_offsets(gold: list[Piece], predicted: list[Piece]) -> list[Stretch]:
    """Divide two cuts of one text wherever both end a word."""
    ends = [list(itertools.accumulate(len(text) for text, _ in side)) for side in (gold, predicted)]
    shared = set(ends[0]) & set(ends[1])

    def divided(pieces: list[Piece], offsets: list[int]) -> Iterator[tuple[Piece, ...]]:
        stops = [k for k, end in enumerate(offsets, 1) if end in shared]
        return (tuple(pieces[a:b]) for a, b in itertools.pairwise([0, *stops]))

    return list(map(Stretch, divided(gold, ends[0]), divided(predicted, ends[1])))


def _around(stretches: list[Stretch], error: int) -> list[Stretch]:
    start = max(0, min(error - _LEAD_IN, len(stretches) - _STRETCHES))
    gap = [Stretch((("…", ""),), (("…", ""),))]
    end = start + _STRETCHES
    return gap * (start > 0) + stretches[start:end] + gap * (end < len(stretches))

"""`tagloom evaluate`."""

import itertools
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tagloom.cli import options, output
from tagloom.core.errors import excerpt, require
from tagloom.formats.dictionary import read_counts
from tagloom.formats.text import fault
from tagloom.formats.words import Sentence, read_sentences, read_words
from tagloom.metrics.words import WordScores, word_scores
from tagloom.tasks.loading import load


def evaluate(
    gold: Annotated[Path, Argument(help="A corpus with the right answers.")],
    model: options.Model = None,
    predicted: Annotated[Path | None, Option(help="Answers to score, in place of a model.")] = None,
    vocabulary: Annotated[
        Path | None, Option(help="The words that count as known, in place of the model's.")
    ] = None,
    format: options.Format = "auto",
    encoding: options.Encoding = "utf-8",
    json: options.Json = False,
) -> None:
    """Score a model, or a file of its answers, against a gold corpus."""
    require(bool(model) != bool(predicted), "give either -m MODEL or --predicted FILE")
    known = read_counts(vocabulary, encoding) if vocabulary else None
    if predicted:
        expected = list(read_sentences(gold, format, encoding))
        given = list(read_sentences(predicted, format, encoding, doubting=False))
        _check_same_text(gold, expected, predicted, given)
        scores = word_scores([s.words for s in expected], [s.words for s in given], known)
    elif model:
        segmenter, sentences = load(model), list(read_words(gold, format, encoding))
        if known is None:
            scores = segmenter.evaluate(sentences)
        else:
            scores = word_scores(sentences, segmenter.cut_batch(map("".join, sentences)), known)
    output.write(output.json_line(scores.as_dict()) if json else _word_report(scores))


def _check_same_text(
    gold: Path, expected: list[Sentence], predicted: Path, given: list[Sentence]
) -> None:
    for ours, theirs in itertools.zip_longest(expected, given):
        if ours is None or theirs is None:
            longer, shorter = (gold, predicted) if ours else (predicted, gold)
            raise fault(longer, (ours or theirs).line, f"{shorter} ends before this sentence")
        texts = ["".join("".join(sentence.words).split()) for sentence in (ours, theirs)]
        if texts[0] != texts[1]:
            at = len(os.path.commonprefix(texts))
            problem = f"{excerpt(texts[1][at:], 20)} where {gold}, line {ours.line} has"
            raise fault(predicted, theirs.line, f"{problem} {excerpt(texts[0][at:], 20)}")


def _word_report(scores: WordScores) -> str:
    figures = {
        "precision": scores.precision,
        "recall": scores.recall,
        "F1": scores.f1,
        "OOV rate": scores.oov_rate,
        "OOV recall": scores.oov_recall,
        "IV recall": scores.iv_recall,
    }
    rows = [(name, output.percent(value)) for name, value in figures.items()]
    return output.table([*rows, ("gold words", str(scores.gold))])

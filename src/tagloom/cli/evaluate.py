"""`tagloom evaluate`."""

import itertools
import os
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from tagloom.cli import options, output, reports
from tagloom.cli.columns import read_labelled
from tagloom.core.errors import excerpt, require
from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile, looks_like_columns
from tagloom.formats.dictionary import read_counts
from tagloom.formats.text import fault, peek, read_lines
from tagloom.formats.words import Sentence, read_sentences, read_words
from tagloom.metrics.spans import Rule
from tagloom.metrics.words import WordScores, word_scores
from tagloom.tasks.loading import load
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.tagger import Tagger


def evaluate(
    gold: Annotated[Path, Argument(help="A corpus with the right answers.")],
    model: options.Model = None,
    predicted: Annotated[Path | None, Option(help="Answers to score, in place of a model.")] = None,
    task: Annotated[
        Literal["auto", "words", "labels"], Option(help="What --predicted holds. Else by its look.")
    ] = "auto",
    vocabulary: Annotated[
        Path | None, Option(help="The words that count as known, in place of the model's.")
    ] = None,
    dictionary_format: options.WordListFormat = "auto",
    rule: Annotated[Rule, Option(help="strict drops ill-formed spans.")] = "conlleval",
    confusion: Annotated[bool, Option("--confusion", help="Add the table of confusions.")] = False,
    format: Annotated[str, Option(help="The gold file's format, as for training.")] = "auto",
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = "utf-8",
    json: options.Json = False,
) -> None:
    """Score a model, or a file of its answers, against a gold corpus."""
    require(bool(model) != bool(predicted), "give either -m MODEL or --predicted FILE")
    source = load(model) if model else predicted
    assert source
    if isinstance(source, Path) and task == "auto":
        task = "labels" if label_column or _holds_columns(source, encoding) else "words"
    if isinstance(source, Tagger) or (isinstance(source, Path) and task == "labels"):
        labels = _labels(ColumnFile.open(gold, format, encoding), source, label_column, encoding)
        figures, report = reports.on_labels(*labels, rule, confusion=confusion)
    else:
        known = read_counts(vocabulary, dictionary_format, encoding) if vocabulary else None
        figures, report = reports.on_words(_word_scores(gold, source, known, format, encoding))
    output.write(output.json_line(figures) if json else report)


def _holds_columns(path: Path, encoding: str) -> bool:
    require(
        path.is_file() or not path.exists(), f"{path}: a pipe cannot be read twice; give --task"
    )
    lines = [line for _, line in peek(read_lines(path, encoding))[0]]
    tagged = any("/" in line.split()[0] for line in lines) and all("/" in line for line in lines)
    return conllu.is_conllu(path, lines) or (looks_like_columns(lines) and not tagged)


def _labels(
    gold: ColumnFile, source: Tagger | Path, label_column: str | None, encoding: str
) -> tuple[Any, Any]:
    if isinstance(source, Tagger):
        X, y = read_labelled(gold, source, label_column)
        return y, [list(map(str, labels)) for labels in source.predict(X)]
    answers = ColumnFile.open(source, "auto", encoding)
    column = gold.label_column(label_column)
    # `tag` adds a column at the end, except in CoNLL-U.
    columns = column, answers.label_column(column if answers.width == gold.width else None)
    expected, given = (
        _labelled(file, at) for file, at in zip((gold, answers), columns, strict=True)
    )
    _check_same_text(Path(gold.path), expected, source, given, " ")
    return [sentence.tags for sentence in expected], [sentence.tags for sentence in given]


def _labelled(file: ColumnFile, column: int) -> list[Sentence]:
    token = conllu.FORM if file.format == "conllu" else int(column == 0) % file.width
    return [
        Sentence(numbers[0], [row[token] for row in rows], [row[column] for row in rows])
        for rows, numbers, _ in file
        if rows
    ]


def _word_scores(
    gold: Path, source: Segmenter | Path, known: Container[str] | None, format: str, encoding: str
) -> WordScores:
    if isinstance(source, Path):
        expected = list(read_sentences(gold, format, encoding))
        given = list(read_sentences(source, "auto", encoding, doubting=False))
        _check_same_text(gold, expected, source, given, "")
        return word_scores([s.words for s in expected], [s.words for s in given], known)
    sentences = list(read_words(gold, format, encoding))
    if known is None:
        return source.evaluate(sentences)
    return word_scores(sentences, source.cut_batch(map("".join, sentences)), known)


def _check_same_text(
    gold: Path, expected: list[Sentence], predicted: Path, given: list[Sentence], between: str
) -> None:
    for ours, theirs in itertools.zip_longest(expected, given):
        if ours is None or theirs is None:
            longer, shorter = (gold, predicted) if ours else (predicted, gold)
            raise fault(longer, (ours or theirs).line, f"{shorter} ends before this sentence")
        texts = [
            between.join("".join(word.split()) for word in side.words) for side in (ours, theirs)
        ]
        if texts[0] != texts[1]:
            at = len(os.path.commonprefix(texts))
            problem = f"{excerpt(texts[1][at:], 20)} where {gold}, line {ours.line} has"
            raise fault(predicted, theirs.line, f"{problem} {excerpt(texts[0][at:], 20)}")

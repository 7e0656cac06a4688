"""`tagloom evaluate`."""

import itertools
import os
import re
from collections.abc import Container, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from typer import Argument, Option

from tagloom.cli import options, output
from tagloom.cli.classify import require_preset
from tagloom.cli.destinations import check_report
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile, looks_like_columns
from tagloom.formats.dictionary import read_counts
from tagloom.formats.table import Samples, Table
from tagloom.formats.tagged import looks_tagged
from tagloom.formats.text import fault, peek, read_lines, suffix_of
from tagloom.formats.words import Sentence, read_sentences, read_tagged, read_words
from tagloom.metrics.spans import Rule
from tagloom.metrics.words import WordScores, word_scores
from tagloom.tasks.analysis.analyzer import Analyzer
from tagloom.tasks.analysis.results import Analysis, AnalysisScores
from tagloom.tasks.loading import load
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.columns import open_for, read_labelled
from tagloom.tasks.tagging.tagger import Tagger

_TASKS: dict[str, Any] = {"tagger": "labels", "classifier": "classes"}
_LONGEST_TOKEN = 12  # on average
_MARGINAL = re.compile(r"/[01]\.[0-9]{6}$")  # as `tag --marginals` and CRF++ write it


class _Answers(NamedTuple):
    path: Any
    encoding: str


def evaluate(
    gold: Annotated[Path, Argument(help="A corpus with the right answers.")],
    model: options.Model = None,
    predicted: Annotated[Path | None, Option(help="Answers to score, in place of a model.")] = None,
    task: Annotated[
        Literal["auto", "words", "tags", "labels", "classes"],
        Option(help="What --predicted holds. Else by its look."),
    ] = "auto",
    vocabulary: Annotated[
        Path | None, Option(help="The words that count as known, in place of the model's.")
    ] = None,
    dictionary_format: options.WordListFormat = "auto",
    rule: Annotated[Rule | None, Option(help="strict drops ill-formed spans.")] = None,
    confusion: Annotated[bool, Option("--confusion", help="Add the table of confusions.")] = False,
    format: Annotated[str, Option(help="The gold file's format, as for training.")] = "auto",
    label_column: options.LabelColumn = None,
    predicted_column: Annotated[str | None, Option(help="The same in --predicted.")] = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = "utf-8",
    predicted_encoding: Annotated[str | None, Option(help="If it is not --encoding.")] = None,
    report: options.Report = None,
    json: options.Json = False,
) -> None:
    """Score a model, or a file of its answers, against a gold corpus."""
    from tagloom.cli import reports
    from tagloom.report import Report, findings

    require(bool(model) != bool(predicted), "give either -m MODEL or --predicted FILE")
    check_report(report, [gold, model, predicted, vocabulary])
    source: Any = load(model) if model else _Answers(predicted, predicted_encoding or encoding)
    if model:
        task = _TASKS.get(source.kind, "auto")
    elif task == "auto":
        task = _task_of(gold, encoding, source, label_column)
    found: list[findings.Findings]
    if isinstance(source, Analyzer):
        lines = list(read_tagged(gold, encoding))
        figures, text = reports.on_analyses(source.evaluate(lines))
        found = list(Report.of(source, lines).findings) if report else []
    elif task == "labels":
        file = (partial(open_for, source.reader()) if model else ColumnFile.open)(
            gold, format, encoding
        )
        tokens, ours, theirs = _labels(file, source, label_column, predicted_column)
        figures, text = reports.on_labels(ours, theirs, rule, confusion=confusion)
        found = [findings.of_labels(list(tokens), ours, theirs, rule)] if report else []
    elif task == "classes":
        samples = Table(gold, format, encoding, header).samples(text_column, label_column)
        classes = _classes(gold, samples, source, predicted_column)
        figures, text = reports.on_classes(samples.y, classes, confusion=confusion)
        found = [findings.of_classes(samples.X, samples.y, classes)] if report else []
    else:
        known = read_counts(vocabulary, dictionary_format, encoding) if vocabulary else None
        ours, cuts, words = _words(gold, source, known, format, encoding)
        if task == "tags":
            wanted, given = (
                list(map(Analysis.of, read_tagged(*side))) for side in ((gold, encoding), source)
            )
            figures, text = reports.on_analyses(AnalysisScores.of(words, wanted, given))
            found = findings.of_analyses(wanted, given, words) if report else []
        else:
            figures, text = reports.on_words(words)
            found = [findings.of_words(ours, list(cuts), words)] if report else []
    output.write(output.json_line(figures) if json else text)
    if report:
        title = f"{(model or source.path).name} on {gold.name}"
        Report(title, found, source if model else None).save(report)


def _task_of(gold: Path, encoding: str, answers: _Answers, label_column: str | None) -> Any:
    path = answers.path
    require(
        path.is_file() or not path.exists(), f"{path}: a pipe cannot be read twice; give --task"
    )
    if suffix_of(gold) == ".csv":
        return "classes"
    head = peek(read_lines(gold, encoding))[0] if gold.is_file() else []
    if suffix_of(gold) == ".tsv" and head and head[-1][0] == len(head):  # It has no blank lines.
        return "classes"
    lines = [line for _, line in peek(read_lines(*answers))[0]]
    if looks_tagged(lines) and looks_tagged(line for _, line in head):
        return "tags"
    has_columns = conllu.is_conllu(path, lines) or (
        looks_like_columns(lines) and not looks_tagged(lines)
    )
    has_texts = sum(len(line.split("\t")[0]) for line in lines) > _LONGEST_TOKEN * len(lines)
    if has_texts and all("\t" in line for line in lines):
        return "classes"
    return "labels" if label_column or has_columns else "words"


def _classes(gold: Path, samples: Samples, source: Any, column: str | None) -> list[str]:
    if not isinstance(source, _Answers):
        require_preset(source.features)
        return list(map(str, source.predict(samples.X)))
    given = Table(source.path, "auto", source.encoding, header=None, doubting=False)
    X, y = given.samples(None if given.header else 0, column or (None if given.header else 1))
    for number, (ours, theirs) in enumerate(itertools.zip_longest(samples.X, X), 1):
        if theirs not in (ours, output.inert_cell(ours)):
            problem = f"sample {number} is {excerpt(theirs)}, but in {gold} it is {excerpt(ours)}"
            raise TagloomError(f"{source.path}: {problem}")
    return y


def _labels(
    gold: ColumnFile, source: Tagger | _Answers, option: str | None, theirs: str | None
) -> tuple[Iterable[list[str]], list[Any], list[Any]]:
    """The tokens, the gold labels and the predicted ones."""
    from tagloom.report.trial import tokens_of

    if isinstance(source, Tagger):
        X, y = read_labelled(gold, source.reader(), option)
        return tokens_of(source, X), y, [list(map(str, labels)) for labels in source.predict(X)]
    answers, column = (
        ColumnFile.open(source.path, "auto", source.encoding),
        gold.label_column(option),
    )
    # `tag` adds a column at the end, except in CoNLL-U.
    if theirs is None and answers.width == gold.width and answers.format == gold.format == "conllu":
        theirs = str(column)
    require(
        theirs or answers.width != gold.width or column == gold.width - 1,
        f"{source.path}: say which column has the answers with --predicted-column",
    )
    word = gold.word_column(column)
    alike = (answers.format == "conllu") == (
        gold.format == "conllu"
    ) and answers.width >= gold.width
    expected = _labelled(gold, word, column)
    at = answers.label_column(theirs)
    given = _labelled(answers, word if alike else answers.word_column(at), at)
    _check_same_text(Path(gold.path), expected, source.path, given, " ")
    return (s.words for s in expected), [s.tags for s in expected], [s.tags for s in given]


def _labelled(file: ColumnFile, word: int, column: int) -> list[Sentence]:
    return [
        Sentence(
            lines[0], [row[word] for row in rows], [_MARGINAL.sub("", row[column]) for row in rows]
        )
        for rows, lines, _ in file
        if rows
    ]


def _words(
    gold: Path,
    source: Segmenter | _Answers,
    known: Container[str] | None,
    format: str,
    encoding: str,
) -> tuple[list[list[str]], Iterable[list[str]], WordScores]:
    """The gold words, the predicted ones, which may be made only if read, and the scores."""
    if isinstance(source, _Answers):
        expected = list(read_sentences(gold, format, encoding))
        given = list(read_sentences(source.path, "auto", source.encoding, doubting=False))
        _check_same_text(gold, expected, source.path, given, "")
        ours, theirs = [s.words for s in expected], [s.words for s in given]
    else:
        ours = list(read_words(gold, format, encoding))
        if known is None:
            return ours, map(source.cut, map("".join, ours)), source.evaluate(ours)
        theirs = source.cut_batch(map("".join, ours))
    return ours, theirs, word_scores(ours, theirs, known)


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

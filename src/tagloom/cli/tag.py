"""`tagloom tag`."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

from tagloom.cli import options, output
from tagloom.cli.progress import counting_lines
from tagloom.core.inputs import in_batches
from tagloom.formats import conllu
from tagloom.formats.columns import Sentence
from tagloom.formats.text import STANDARD_INPUT, is_stored
from tagloom.tasks.tagging.columns import item_reader, label_column_of, open_for
from tagloom.tasks.tagging.tagger import Tagger

_SENTENCES_PER_BATCH = 1000
_OURS = re.compile(r"_$|Marginal=|# (rank|score|probability) = ")  # what a second run replaces


class _Answer(NamedTuple):
    """One labelling of a sentence, with what was asked for."""

    labels: list[Any]
    rank: int | None = None
    score: float | None = None
    probability: float | None = None
    marginals: list[Any] | None = None  # for JSON, of every label; else of the one given


def tag(
    model: Annotated[Path, Option("--model", "-m", help="A tagger's model file.")],
    files: options.Inputs = None,
    marginals: Annotated[
        bool, Option("--marginals", help="Give each label's probability.")
    ] = False,
    nbest: Annotated[int | None, Option(min=1, help="Give this many labellings.")] = None,
    json: Annotated[bool, Option("--json", help="A JSON object for each labelling.")] = False,
    format: options.ColumnFormat = "auto",
    label_column: Annotated[
        str | None, Option(help="The CoNLL-U column to fill. Else the one trained on.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Label a column file, with the label as one more column, or CoNLL-U."""
    tagger = Tagger.load(model).set_params(n_jobs=jobs)
    reader = tagger.reader()
    for path in files or [STANDARD_INPUT]:
        file = open_for(reader, path, format, encoding)
        items = item_reader(file, reader)
        column = label_column_of(file, reader, label_column) if file.format == "conllu" else None
        with counting_lines(path, quiet=quiet) as advance:
            for batch in in_batches(file, _SENTENCES_PER_BATCH if is_stored(path) else 1):
                X = [items(sentence.rows) for sentence in batch]
                answered = zip(batch, _answers(tagger, X, marginals, nbest, json), strict=True)
                pairs = [(sentence, answer) for sentence, answers in answered for answer in answers]
                output.write(
                    "".join(_as_json(*pair) if json else _as_rows(*pair, column) for pair in pairs)
                )
                advance(sum(len(each.rows) + len(each.others) + 1 for each in batch))


def _answers(
    tagger: Tagger, X: list[list[Any]], marginals: bool, nbest: int | None, json: bool
) -> Iterator[list[_Answer]]:
    if not (marginals or nbest):
        yield from ([_Answer(labels)] for labels in tagger.predict(X))
        return
    columns = {label: column for column, label in enumerate(tagger.classes_)}

    def shown(labels: list[Any], table: Any) -> list[Any]:
        if json:
            return [dict(zip(columns, row, strict=True)) for row in table.tolist()]
        return table[range(len(labels)), list(map(columns.get, labels))].tolist()

    for ranked in tagger.labellings(X, nbest or 1, marginals):
        yield [
            _Answer(y, rank if nbest else None, score, p, shown(y, table) if marginals else None)
            for rank, (y, score, p, table) in enumerate(ranked)
        ]


def _as_json(sentence: Sentence, answer: _Answer) -> str:
    fields = {name: value for name, value in answer._asdict().items() if value is not None}
    return output.json_line({"rows": sentence.rows} | fields) if sentence.rows else ""


def _as_rows(sentence: Sentence, answer: _Answer, column: int | None) -> str:
    """As CRF++ writes it or, given the `column` to fill, as CoNLL-U."""
    labels = list(map(str, answer.labels))
    marginals = list(map("{:.6f}".format, answer.marginals or ()))
    if column is None:
        cells = map("/".join, zip(labels, marginals, strict=True)) if marginals else labels
        lines = list(map("\t".join, zip(map("\t".join, sentence.rows), cells, strict=True)))
    else:
        rows = itertools.zip_longest(sentence.rows, labels, marginals)
        lines = [_filled(row, column, label, marginal) for row, label, marginal in rows]
    for before, line in reversed(sentence.others):
        if answer.score is None or not _OURS.match(line):
            lines.insert(before, line)
    if answer.score is not None and sentence.rows:
        name, figure = (
            ("score", answer.score)
            if answer.probability is None
            else ("probability", answer.probability)
        )
        ranks = [] if answer.rank is None else [("rank", str(answer.rank))]
        notes = [*ranks, (name, f"{figure:.6f}")]
        if column is None:
            lines.insert(0, " ".join(["#", *(value for _, value in notes)]))
        else:
            lines[:0] = (f"# {key} = {value}" for key, value in notes)
    return "\n".join([*lines, "\n"])


def _filled(row: list[str], column: int, label: str, marginal: str | None) -> str:
    cells = [*row[:column], label, *row[column + 1 :]]
    if marginal:
        kept = (part for part in cells[conllu.MISC].split("|") if not _OURS.match(part))
        cells[conllu.MISC] = "|".join([*kept, f"Marginal={marginal}"])
    return "\t".join(cells)

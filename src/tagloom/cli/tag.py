"""`tagloom tag`."""

import math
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

_SENTENCES_PER_BATCH = 2000
_OURS = re.compile(r"_$|Marginal=|# (rank|score|probability) = ")  # what a second run replaces


class _Answer(NamedTuple):
    """One labelling of a sentence, with what was asked for."""

    labels: list[Any]
    rank: int | None = None
    score: float | None = None
    probability: float | None = None
    marginals: list[dict[Any, float]] | None = None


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
                answered = zip(batch, _answers(tagger, X, marginals, nbest), strict=True)
                pairs = [(sentence, answer) for sentence, answers in answered for answer in answers]
                output.write(
                    "".join(_as_json(*pair) if json else _as_rows(*pair, column) for pair in pairs)
                )
                advance(sum(len(each.rows) + len(each.others) + 1 for each in batch))


def _answers(
    tagger: Tagger, X: list[list[Any]], marginals: bool, nbest: int | None
) -> Iterator[list[_Answer]]:
    if not (marginals or nbest):
        yield from ([_Answer(labels)] for labels in tagger.predict(X))
        return
    tables = tagger.predict_marginals(X) if marginals else [None] * len(X)
    log_z = tagger.log_partition(X) if tagger.gives_probabilities_ else [None] * len(X)
    for paths, table, z in zip(tagger.predict_nbest(X, nbest or 1), tables, log_z, strict=True):
        yield [
            _Answer(
                labels,
                rank if nbest else None,
                score,
                None if z is None else math.exp(min(0, score - z)),
                table,
            )
            for rank, (labels, score) in enumerate(paths)
        ]


def _as_json(sentence: Sentence, answer: _Answer) -> str:
    fields = {name: value for name, value in answer._asdict().items() if value is not None}
    return output.json_line({"rows": sentence.rows} | fields) if sentence.rows else ""


def _as_rows(sentence: Sentence, answer: _Answer, column: int | None) -> str:
    """As CRF++ writes it or, given the `column` to fill, as CoNLL-U."""
    lines = []
    for t, (row, label) in enumerate(zip(sentence.rows, answer.labels, strict=True)):
        cells, marginal = list(row), answer.marginals and f"{answer.marginals[t][label]:.6f}"
        if column is None:
            cells.append(f"{label}/{marginal}" if marginal else str(label))
        else:
            cells[column] = str(label)
            if marginal:
                kept = (part for part in cells[conllu.MISC].split("|") if not _OURS.match(part))
                cells[conllu.MISC] = "|".join([*kept, f"Marginal={marginal}"])
        lines.append("\t".join(cells))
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
    return "".join(line + "\n" for line in lines) + "\n"

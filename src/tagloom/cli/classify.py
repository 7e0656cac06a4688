"""`tagloom classify`."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from tagloom.cli import options, output
from tagloom.cli.progress import counting_lines
from tagloom.core.errors import require
from tagloom.core.inputs import in_batches
from tagloom.formats import model_file
from tagloom.formats.table import Table
from tagloom.formats.text import STANDARD_INPUT, is_stored, read_blocks, suffix_of
from tagloom.native.threads import stream_map
from tagloom.tasks.classification import samples
from tagloom.tasks.classification.model import ClassifierModel, require_class_probabilities
from tagloom.tasks.encoders import WordEncoder
from tagloom.tasks.loading import either_format

_ROWS_PER_BATCH = 5000


def classify(
    model: Annotated[Path, Option("--model", "-m", help="A classifier's model file.")],
    files: options.Inputs = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add the probability of the class.")
    ] = False,
    json: Annotated[bool, Option("--json", help="A JSON object for each sample.")] = False,
    format: options.TableFormat = "auto",
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = "utf-8",
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Classify each line, or each row of CSV or TSV, and write the sample with its class."""
    # The model alone serves here. `Classifier` would import scikit-learn, which takes a second.
    with model_file.opened(model, either_format) as contents:
        contents.require_model("classifier")
        require_preset(contents.fields.get("preset"))
        learnt, preset = ClassifierModel.from_contents(contents), samples.saved_preset(contents)
        require(isinstance(learnt.encoder, WordEncoder), "its features are malformed")
    if probabilities:
        require_class_probabilities(learnt.algorithm, learnt.strategy)

    def answers(texts: list[str]) -> list[list[Any]]:
        rows = samples.encoded_rows(learnt, preset, texts, grow=False, n_jobs=1)
        columns = [texts, learnt.predict(rows).tolist()]
        if probabilities:
            columns.append(np.exp(learnt.log_probabilities(rows).max(axis=1)).round(6).tolist())
        return columns

    for path in files or [STANDARD_INPUT]:
        # A comma in a plain text is only a comma, so a table must be named as one.
        is_table = suffix_of(path) in (".csv", ".tsv")
        batches: Iterator[list[str]]
        if format == "lines" or (format == "auto" and not (is_table or text_column or header)):
            separator = "\t"
            batches = (block[:-1].split("\n") for block in read_blocks(path, encoding))
        else:
            table = Table(path, format, encoding, header)
            separator, column = table.separator or "\t", table.text_column(text_column, None)
            texts = (row.cells[0] for row in table.cells(column))
            size = _ROWS_PER_BATCH if is_stored(path) else 1
            batches = in_batches(texts, size)
        with counting_lines(path, quiet=quiet) as advance:
            for columns in stream_map(answers, batches, jobs if is_stored(path) else 1):
                output.write(_written(columns, separator, json))
                advance(len(columns[0]))


def require_preset(features: object) -> None:
    require(features, "this classifier takes dicts, arrays or a function; call it from Python")


def _written(answers: list[list[Any]], separator: str, json: bool) -> str:
    written = io.StringIO()
    rows = csv.writer(written, delimiter=separator, lineterminator="\n")
    for row in zip(*answers, strict=True):
        if not row[0].strip():
            written.write("null\n" if json else "\n")
        elif json:
            written.write(output.json_line(dict(zip(("text", "label", "probability"), row))))  # noqa: B905
        else:
            rows.writerow(map(output.inert_cell, row))
    return written.getvalue()

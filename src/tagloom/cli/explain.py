"""`tagloom explain`."""

import json as json_text
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from tagloom.cli import options, output
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import finite_number
from tagloom.features.template import Template
from tagloom.formats.text import STANDARD_INPUT, read_blocks
from tagloom.tasks.analysis.analyzer import Analyzer
from tagloom.tasks.loading import load
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.tagger import Tagger


def explain(
    text: Annotated[
        str,
        Argument(
            metavar="TEXT",
            help="For a tagger, tokens between spaces, with / between columns. "
            "For a model of dicts or arrays, JSON. With -, read standard input.",
        ),
    ],
    model: options.Model = None,
    expected: Annotated[
        str | None, Option(help="Your own answer: words or labels between spaces, or a class.")
    ] = None,
    stage: Annotated[
        Literal["words", "pos", "entities"] | None,
        Option(help="Which of an analyzer's models to explain. The default is words."),
    ] = None,
    characters: Annotated[
        bool, Option("--characters", help="Give a tagger each character as a token.")
    ] = False,
    top: Annotated[int, Option(min=0, help="The features to show at each position.")] = 3,
    dictionary: options.Dictionaries = None,
    dictionary_format: options.WordListFormat = "auto",
    encoding: options.Encoding = "utf-8",
    json: Annotated[bool, Option("--json", help="Write JSON, with every feature.")] = False,
) -> None:
    """Show why a model decides as it does. The default models are for Chinese."""
    estimator = _estimator(model, stage)
    cuts = isinstance(estimator, Segmenter | Analyzer)
    require(not stage or isinstance(estimator, Analyzer), "--stage needs an analyzer")
    require(cuts or not dictionary, "--dictionary needs a segmenter or an analyzer")
    require(not characters or isinstance(estimator, Tagger), "--characters needs a tagger")
    for path in dictionary or ():
        estimator.load_dictionary(path, format=dictionary_format, encoding=encoding)
    if text == STANDARD_INPUT:
        text = "".join(read_blocks(text, encoding)).removesuffix("\n")

    if cuts:
        explanation = estimator.explain(text, expected, **{"stage": stage} if stage else {})
    elif isinstance(estimator, Tagger):
        labels = None if expected is None else _labels(estimator, expected.split())
        explanation = estimator.explain(_items(estimator, text, characters), labels)
    else:
        label = None if expected is None else _labels(estimator, [expected])[0]
        explanation = estimator.explain(_sample(estimator, text), label)
    output.write(output.json_line(explanation.as_dict()) if json else explanation.to_text(top))


def _estimator(model: Path | None, stage: str | None) -> Any:
    if model:
        return load(model)
    return Analyzer.pretrained() if stage else Segmenter.pretrained()


def _labels(estimator: Any, typed: list[str]) -> list[Any]:
    """A model's labels may be numbers."""
    known = {str(label): label for label in estimator.classes_}
    return [known.get(text, text) for text in typed]


def _items(tagger: Tagger, text: str, characters: bool) -> Any:
    if tagger.features is None:
        return _parsed(text)
    tokens = list("".join(text.split())) if characters else text.split()
    if isinstance(tagger.features, Template):
        columns = tagger.features.columns
        rows = (dict(zip(columns, _cells(token, len(columns)), strict=True)) for token in tokens)
        return [[row.get(k, row[columns[0]]) for k in range(columns[-1] + 1)] for row in rows]
    if tagger.layout and tagger.layout.tag is not None:
        return [tuple(_cells(token, 2)) for token in tokens]
    return tokens


def _sample(classifier: Any, text: str) -> Any:
    sample = text if classifier.features else _parsed(text)
    if count := getattr(classifier, "n_features_in_", 0):
        numbers = list(map(finite_number, sample)) if isinstance(sample, list) else []
        require(
            len(numbers) == count and None not in numbers,
            f"this classifier takes a JSON list of {count} numbers, not {excerpt(text)}",
        )
    return sample


def _cells(token: str, count: int) -> list[str]:
    cells = token.rsplit("/", count - 1)
    require(
        len(cells) == count,
        f"this tagger reads {count} columns, so {excerpt(token)} needs {count} parts between /",
    )
    return cells


def _parsed(text: str) -> Any:
    try:
        return json_text.loads(text)
    except (ValueError, RecursionError) as error:
        raise TagloomError(f"this model takes features, so TEXT must be JSON: {error}") from None

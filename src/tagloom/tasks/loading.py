"""Open a model file of any kind, or the bundled ones."""

import functools
from typing import Any

from tagloom.core.errors import excerpt, require
from tagloom.formats import model_file
from tagloom.formats.text import PathLike
from tagloom.tasks.analysis.analyzer import Analyzer
from tagloom.tasks.analysis.results import Analysis
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.structured import StructuredPerceptron
from tagloom.tasks.tagging.crfsuite import either_format
from tagloom.tasks.tagging.tagger import Tagger


def load(path: PathLike, **functions: Any) -> Any:
    """The estimator that was saved at `path`. Loading never runs code from the file.

    So a model that is built on your own functions needs them again, as `features` and `argmax`.
    """
    with model_file.opened(path, either_format) as contents:
        given = {name: value for name, value in functions.items() if value is not None}
        return _estimator_for(contents.field("kind", str)).from_contents(contents, **given)


def _estimator_for(kind: str) -> type[Estimator]:
    if kind == "classifier":  # It needs scikit-learn, which is slow to import.
        from tagloom.tasks.classification.classifier import Classifier

        return Classifier
    others: list[type[Estimator]] = [Segmenter, Tagger, Analyzer, StructuredPerceptron]
    kinds = {estimator.kind: estimator for estimator in others}
    require(kind in kinds, f"it holds an unknown kind of model, {excerpt(kind)}")
    return kinds[kind]


_bundled_segmenter = functools.cache(Segmenter.pretrained)
_bundled_analyzer = functools.cache(Analyzer.pretrained)


def cut(text: str, *, search: bool = False) -> list[str]:
    """Cut Chinese text with the bundled model. `Segmenter.pretrained()` gives a copy to edit."""
    return _bundled_segmenter().cut(text, search=search)


def analyze(text: str) -> Analysis:
    """Words, tags and entities by the bundled models. `Analyzer.pretrained()` gives a copy."""
    return _bundled_analyzer().analyze(text)

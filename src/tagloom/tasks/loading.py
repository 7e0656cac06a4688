"""Open a model file of any kind, or the bundled ones. Only that kind's code is imported."""

import functools
import pkgutil
from typing import TYPE_CHECKING, Any

from tagloom.core.errors import excerpt, require
from tagloom.formats import model_file
from tagloom.formats.model_file import Contents
from tagloom.formats.text import PathLike

if TYPE_CHECKING:
    from tagloom.tasks.analysis.results import Analysis

_KINDS = {
    "analyzer": "analysis.analyzer:Analyzer",
    "classifier": "classification.classifier:Classifier",
    "segmenter": "segmentation.segmenter:Segmenter",
    "structured perceptron": "structured:StructuredPerceptron",
    "tagger": "tagging.tagger:Tagger",
}


def load(path: PathLike, **functions: Any) -> Any:
    """The estimator that was saved at `path`. Loading never runs code from the file.

    So a model that is built on your own functions needs them again, as `features` and `argmax`.
    """
    with model_file.opened(path, either_format) as contents:
        given = {name: value for name, value in functions.items() if value is not None}
        return _estimator_for(contents.field("kind", str)).from_contents(contents, **given)


def either_format(data: bytes) -> Contents:
    """The contents of one of our model files, or of one of CRFsuite's."""
    if not data.startswith(model_file.CRFSUITE_MAGIC):
        return model_file.unpack(data)
    from tagloom.tasks.tagging.crfsuite import contents_of

    return contents_of(data)


def _estimator_for(kind: str) -> Any:
    require(kind in _KINDS, f"it holds an unknown kind of model, {excerpt(kind)}")
    return pkgutil.resolve_name(f"{__package__}.{_KINDS[kind]}")


@functools.cache
def _bundled(kind: str) -> Any:
    return _estimator_for(kind).pretrained()


def cut(text: str, search: bool = False) -> list[str]:
    """Cut Chinese text with the bundled model. `Segmenter.pretrained()` gives a copy to edit."""
    return _bundled("segmenter").cut(text, search)


def analyze(text: str) -> "Analysis":
    """Words, tags and entities by the bundled models. `Analyzer.pretrained()` gives a copy."""
    return _bundled("analyzer").analyze(text)

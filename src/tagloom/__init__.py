"""Word segmentation and sequence labelling with linear models."""

import importlib
from typing import TYPE_CHECKING, Any

from tagloom.core.errors import NotFittedError, TagloomError
from tagloom.tasks.loading import analyze, cut, load

if TYPE_CHECKING:
    from tagloom import cluster, compat, metrics
    from tagloom.features.functions import FeatureFunctions
    from tagloom.features.template import Template
    from tagloom.formats.columns import read_columns
    from tagloom.formats.table import read_samples
    from tagloom.formats.words import read_tagged, read_words
    from tagloom.tasks.analysis.analyzer import Analyzer
    from tagloom.tasks.classification.classifier import Classifier
    from tagloom.tasks.segmentation.segmenter import Segmenter
    from tagloom.tasks.structured import StructuredPerceptron
    from tagloom.tasks.tagging.tagger import Tagger

__all__ = [
    "Analyzer",
    "Classifier",
    "FeatureFunctions",
    "NotFittedError",
    "Segmenter",
    "StructuredPerceptron",
    "Tagger",
    "TagloomError",
    "Template",
    "analyze",
    "cluster",
    "compat",
    "cut",
    "load",
    "metrics",
    "read_columns",
    "read_samples",
    "read_tagged",
    "read_words",
]

# These are imported on first use, so that each job pays only for what it needs.
_PACKAGES = ("cluster", "compat", "metrics")
_MODULES = {
    "Analyzer": "tasks.analysis.analyzer",
    "Classifier": "tasks.classification.classifier",
    "FeatureFunctions": "features.functions",
    "Segmenter": "tasks.segmentation.segmenter",
    "StructuredPerceptron": "tasks.structured",
    "Tagger": "tasks.tagging.tagger",
    "Template": "features.template",
    "read_columns": "formats.columns",
    "read_samples": "formats.table",
    "read_tagged": "formats.words",
    "read_words": "formats.words",
}


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

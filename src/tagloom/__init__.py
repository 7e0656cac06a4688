"""Word segmentation and sequence labelling with linear models."""

from typing import TYPE_CHECKING, Any

from tagloom import cluster, compat, metrics
from tagloom.core.errors import NotFittedError, TagloomError
from tagloom.features.functions import FeatureFunctions
from tagloom.features.template import Template
from tagloom.formats.columns import read_columns
from tagloom.formats.table import read_samples
from tagloom.formats.words import read_tagged, read_words
from tagloom.tasks.analysis.analyzer import Analyzer
from tagloom.tasks.loading import analyze, cut, load
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.structured import StructuredPerceptron
from tagloom.tasks.tagging.tagger import Tagger

if TYPE_CHECKING:
    from tagloom.tasks.classification.classifier import Classifier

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


def __getattr__(name: str) -> Any:
    if name == "Classifier":  # It needs scikit-learn, which is slow to import.
        from tagloom.tasks.classification.classifier import Classifier

        return Classifier
    raise AttributeError(f"module 'tagloom' has no attribute {name!r}")

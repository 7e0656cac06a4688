"""Word segmentation and sequence labelling with linear models."""

from tagloom import metrics
from tagloom.core.errors import NotFittedError, TagloomError
from tagloom.features.functions import FeatureFunctions
from tagloom.features.template import Template
from tagloom.formats.columns import read_columns
from tagloom.formats.words import read_words
from tagloom.tasks.loading import cut, load
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.tagger import Tagger

__all__ = [
    "FeatureFunctions",
    "NotFittedError",
    "Segmenter",
    "Tagger",
    "TagloomError",
    "Template",
    "cut",
    "load",
    "metrics",
    "read_columns",
    "read_words",
]

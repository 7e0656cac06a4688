"""Word segmentation and sequence labelling with linear models."""

from tagloom.core.errors import NotFittedError, TagloomError
from tagloom.formats.words import read_words
from tagloom.tasks.loading import cut, load
from tagloom.tasks.segmentation.segmenter import Segmenter

__all__ = ["NotFittedError", "Segmenter", "TagloomError", "cut", "load", "read_words"]

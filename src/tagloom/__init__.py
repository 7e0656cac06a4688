"""Word segmentation and sequence labelling with linear models."""

from tagloom.core.errors import NotFittedError, TagloomError
from tagloom.tasks.loading import load
from tagloom.tasks.segmentation.segmenter import Segmenter

__all__ = ["NotFittedError", "Segmenter", "TagloomError", "load"]

"""Scores of predictions against gold answers."""

from tagloom.metrics.labels import label_scores
from tagloom.metrics.spans import span_scores
from tagloom.metrics.words import word_scores

__all__ = ["label_scores", "span_scores", "word_scores"]

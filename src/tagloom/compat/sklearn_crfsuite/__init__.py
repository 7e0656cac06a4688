"""A drop-in for sklearn-crfsuite 0.5."""

from tagloom.compat.sklearn_crfsuite import metrics, scorers, utils
from tagloom.compat.sklearn_crfsuite.estimator import CRF

__all__ = ["CRF", "metrics", "scorers", "utils"]

"""A drop-in for python-crfsuite 0.9."""

from tagloom.compat.pycrfsuite.errors import CRFSuiteError
from tagloom.compat.pycrfsuite.items import ItemSequence
from tagloom.compat.pycrfsuite.tagger import Tagger
from tagloom.compat.pycrfsuite.trainer import BaseTrainer, Trainer

__all__ = ["CRFSUITE_VERSION", "BaseTrainer", "CRFSuiteError", "ItemSequence", "Tagger", "Trainer"]

CRFSUITE_VERSION = "0.12.2"  # whose model files and objective these are

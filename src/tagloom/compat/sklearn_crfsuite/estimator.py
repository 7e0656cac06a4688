"""`CRF`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from tagloom.compat.pycrfsuite import Tagger, Trainer
from tagloom.compat.pycrfsuite.errors import ItemError, raising
from tagloom.compat.pycrfsuite.tagger import Info, OpenModel
from tagloom.core.arrays import Array
from tagloom.core.errors import NotFittedError, require
from tagloom.core.inputs import items_of
from tagloom.formats.text import PathLike
from tagloom.metrics.labels import label_scores
from tagloom.tasks.tagging import decoders
from tagloom.tasks.tagging.model import TaggerModel

Sequences = Iterable[Iterable[Any]]

_OWN = ("algorithm", "verbose", "model_filename", "keep_tempfiles", "trainer_cls")
_RENAMED = {
    "min_freq": "feature.minfreq",
    "all_possible_states": "feature.possible_states",
    "all_possible_transitions": "feature.possible_transitions",
    "pa_type": "type",
}


class FileResource:
    """What sklearn-crfsuite's own pickles keep their model in."""


class CRF(BaseEstimator):
    """A linear-chain CRF with sklearn-crfsuite's interface. None takes CRFsuite's default."""

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        c: float | None = None,
        error_sensitive: bool | None = None,
        averaging: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        verbose: bool = False,
        model_filename: PathLike | None = None,
        keep_tempfiles: bool = False,
        trainer_cls: type[Trainer] | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.min_freq = min_freq
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.delta = delta
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch
        self.calibration_eta = calibration_eta
        self.calibration_rate = calibration_rate
        self.calibration_samples = calibration_samples
        self.calibration_candidates = calibration_candidates
        self.calibration_max_trials = calibration_max_trials
        self.pa_type = pa_type
        self.c = c
        self.error_sensitive = error_sensitive
        self.averaging = averaging
        self.variance = variance
        self.gamma = gamma
        self.verbose = verbose
        self.model_filename = model_filename
        self.keep_tempfiles = keep_tempfiles
        self.trainer_cls = trainer_cls
        self.training_log_: Any = None
        self._opened: OpenModel | None = None
        self._cached: dict[str, Any] = {}

    def fit(
        self,
        X: Sequences,
        y: Sequences,
        X_dev: Sequences | None = None,
        y_dev: Sequences | None = None,
    ) -> Self:
        require((X_dev is None) == (y_dev is None), "pass both X_dev and y_dev, or neither")
        params = {
            _RENAMED.get(name, name.replace("calibration_", "calibration.")): value
            for name in CRF._get_param_names()
            if name not in _OWN and (value := getattr(self, name)) is not None
        }
        trainer = (self.trainer_cls or Trainer)(self.algorithm, params, self.verbose)
        trainer.extend(X, y)
        if X_dev is not None and y_dev is not None:
            trainer.extend(X_dev, y_dev, group=1)
        opened = trainer.trained(self.model_filename or "", holdout=1)
        self._opened, self._cached, self.training_log_ = opened, {}, trainer.logparser
        return self

    @property
    def tagger_(self) -> Tagger | None:
        if "tagger" not in self._cached and self._model_file():
            self._cached["tagger"] = tagger = Tagger()
            tagger.open_inmemory(self._model_file() or b"")
        return self._cached.get("tagger")

    def _model_file(self) -> OpenModel | None:
        if self._opened is None and self.model_filename and Path(self.model_filename).exists():
            self._opened = OpenModel.read(self.model_filename)
        return self._opened

    def _model(self) -> TaggerModel:
        if (opened := self._model_file()) is None:
            missing = f"{self.model_filename} does not exist, and " if self.model_filename else ""
            raise NotFittedError(f"{missing}this CRF has not been trained: call fit first")
        return opened.model

    def predict(self, X: Sequences) -> Array:
        """An array of objects: two-dimensional if all sequences have one length."""
        model = self._model()
        with raising(ItemError):
            sequences = list(items_of(X, "X", "a list of sequences"))
            return np.array(model.best(sequences, None, None), object)

    def predict_single(self, xseq: Iterable[Any]) -> list[str]:
        self._model()
        assert self.tagger_
        return self.tagger_.tag(xseq)

    def predict_marginals(self, X: Sequences) -> Array:
        return np.array(self._marginals(X), object)

    def predict_marginals_single(self, xseq: Iterable[Any]) -> list[dict[str, float]]:
        return self._marginals([xseq])[0]

    def _marginals(self, X: Sequences) -> list[Any]:
        model = self._model()
        with raising(ItemError):
            return model.decode(X, None, "", decoders.marginals, None)

    def score(self, X: Sequences, y: Sequences) -> float:
        return label_scores(y, self.predict(X)).accuracy

    def _info(self) -> Info | None:
        if "info" not in self._cached and self.tagger_:
            self._cached["info"] = self.tagger_.info()
        return self._cached.get("info")

    @property
    def classes_(self) -> list[str] | None:
        return self.tagger_.labels() if self.tagger_ else None

    @property
    def size_(self) -> int | None:
        return len(opened.data) if (opened := self._model_file()) else None

    @property
    def attributes_(self) -> list[str] | None:
        return list(info.attributes) if (info := self._info()) else None

    @property
    def num_attributes_(self) -> int | None:
        return len(info.attributes) if (info := self._info()) else None

    @property
    def state_features_(self) -> dict[tuple[str, str], float] | None:
        return info.state_features if (info := self._info()) else None

    @property
    def transition_features_(self) -> dict[tuple[str, str], float] | None:
        return info.transitions if (info := self._info()) else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": self._model_file(), "_cached": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """It also takes the state of sklearn-crfsuite's own class, of any release."""
        CRF.__init__(self)
        theirs = state.pop("modelfile", None)
        self.__dict__.update(state)
        if theirs:
            data = getattr(theirs, "__FILE_RESOURCE_DATA__", None)
            self._opened = OpenModel(data) if data else None
            self.model_filename = None if data else theirs.name

"""What all estimators share: scikit-learn's conventions, saving, loading and pickling.

It does not inherit from scikit-learn, whose import takes longer than loading a model.
"""

import dataclasses
import inspect
import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar, Self, TypeVar

from tagloom.cluster.files import Files
from tagloom.core.errors import NotFittedError, TagloomError, excerpt, require
from tagloom.core.progress import Epoch, History
from tagloom.formats import model_file
from tagloom.formats.model_file import Contents
from tagloom.formats.text import PathLike
from tagloom.learn.problem import Settings
from tagloom.learn.sharded import require_shardable
from tagloom.learn.training import checked_settings
from tagloom.tasks.loading import either_format

Learnt = TypeVar("Learnt")

_LIVING: "weakref.WeakSet[Estimator]" = weakref.WeakSet()


def _renew_locks() -> None:
    """A forked child lacks the threads that may have held them."""
    for estimator in _LIVING:
        estimator._lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


class Estimator(ABC):
    kind: ClassVar[str]  # its name in model files
    _unsaved_settings: ClassVar[tuple[str, ...]] = ()  # those that the learnt model absorbs
    _not_fitted: ClassVar[type[NotFittedError]] = NotFittedError

    history_: list[Epoch]

    def __init__(self) -> None:
        self._lock = threading.RLock()  # held to change the model, never to predict with it
        self._unfinished = False  # Ctrl-C stopped a run that began with no weights.
        _LIVING.add(self)

    @abstractmethod
    def _contents(self) -> Contents:
        """All of the state but the settings and the history."""

    @abstractmethod
    def _restore(self, contents: Contents) -> None:
        """The inverse of `_contents`. It must check everything that a kernel relies on."""

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: given.default for name, given in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, /, **settings: Any) -> Self:
        for name, value in settings.items():
            require(
                name in self._defaults(), f"{type(self).__name__} has no setting {excerpt(name)}"
            )
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        shown = {name: excerpt(value) for name, value in self.get_params().items()}
        defaults = {name: excerpt(value) for name, value in self._defaults().items()}
        changed = (f"{name}={value}" for name, value in shown.items() if value != defaults[name])
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=False), input_tags=InputTags(two_d_array=False))

    def _training_settings(self, dev: object, suited: Mapping[str, Any] = {}) -> Settings:
        settings = checked_settings(self._given_or(suited))
        require(
            dev is not None or not settings.early_stopping, "early stopping needs a development set"
        )
        goes_on = self.get_params()["warm_start"] and hasattr(self, "history_")
        return dataclasses.replace(settings, from_zero=self._unfinished or not goes_on)

    @staticmethod
    def _check_place(data: object, dev: object, client: object, settings: Settings) -> None:
        """Whether this run can be done where it is asked for: here, or on a cluster."""
        require(
            not isinstance(dev, str | os.PathLike | Files),
            "dev is scored here, so read its file first: use read_words or read_columns",
        )
        if client is not None:
            require_shardable(settings)
        elif isinstance(data, str | os.PathLike | Files):
            raise TagloomError(
                f"expected a list of sentences, not {excerpt(data)}; a file needs a Dask client=, "
                "or to be read first by read_words or read_columns"
            )

    @property
    def _jobs(self) -> int | None:
        """`n_jobs`, checked for prediction as it is for training."""
        if (n_jobs := getattr(self, "n_jobs", None)) is None:
            return None
        if not (isinstance(n_jobs, int | Integral) and int(n_jobs) >= -1):
            raise TagloomError(f"n_jobs must be None or a whole number, not {excerpt(n_jobs)}")
        return int(n_jobs)

    def _end_training(self, history: History, settings: Settings) -> None:
        """Call this once the model is in place, so that Ctrl-C leaves the best one so far."""
        self.history_ = list(history)
        self._unfinished = history.stopped_by is not None and settings.from_zero
        history.raise_if_stopped()

    def _given_or(self, suited: Mapping[str, Any]) -> dict[str, Any]:
        """The settings, with `suited` values for those that were left as None."""
        given = self.get_params()
        if given["algorithm"] not in (None, suited.get("algorithm")):
            # Another trainer runs as published, without what was tuned for the usual one.
            plain = {"max_iter": None, "dropout": 0.0}
            suited = {name: plain.get(name, value) for name, value in suited.items()}
        return given | {name: value for name, value in suited.items() if given[name] is None}

    def _fitted(self, learnt: Learnt | None) -> Learnt:
        if learnt is None:
            raise self._not_fitted(
                f"this {type(self).__name__} has not been trained: call fit first"
            )
        return learnt

    def save(self, path: PathLike) -> None:
        """Write the model to one file. If that fails, any earlier file stays whole."""
        with self._lock:
            self._fitted(getattr(self, "history_", None))
            model_file.write(path, model_file.pack(self.contents()))

    def contents(self) -> Contents:
        """What `save` writes."""
        with self._lock:
            return self._with(self._saved_settings())

    def _saved_settings(self) -> dict[str, Any]:
        settings = self.get_params()
        for name in self._unsaved_settings:
            is_default = (
                isinstance(settings[name], str) and settings[name] == self._defaults()[name]
            )
            settings[name] = settings[name] if is_default else None
        if not isinstance(settings.get("features", ""), str):
            settings["features"] = None  # A template is in the model, and code is never saved.
        return settings

    @classmethod
    def load(cls, path: PathLike, **given: Any) -> Self:
        """The estimator that `save` wrote, which must be of this kind."""
        with model_file.opened(path, either_format) as contents:
            return cls.from_contents(contents, **given)

    @classmethod
    def from_contents(cls, contents: Contents, **given: Any) -> Self:
        """`given` are settings that a file cannot hold."""
        contents.require_model(cls.kind)
        estimator = cls().set_params(**contents.field("settings", dict) | given)
        estimator._unpack(contents)
        return estimator

    def _with(self, settings: dict[str, Any]) -> Contents:
        fields, arrays = self._contents()
        history = [epoch._asdict() for epoch in getattr(self, "history_", [])]
        common: dict[str, Any] = {"kind": self.kind, "settings": settings, "history": history}
        common["unfinished"] = self._unfinished
        return Contents(common | fields, arrays)

    def _unpack(self, contents: Contents) -> None:
        self._restore(contents)
        if contents.arrays:
            history = contents.field("history", list)
            require(
                all(isinstance(row, dict) and tuple(row) == Epoch._fields for row in history),
                "its training history is malformed",
            )
            self.history_ = [Epoch(**row) for row in history]
            self._unfinished = contents.fields.get("unfinished") is True

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        with self._lock:
            return self.get_params(), model_file.pack(self._with({}))

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        settings, packed = state
        type(self).__init__(self, **settings)
        self._unpack(model_file.unpack(packed))

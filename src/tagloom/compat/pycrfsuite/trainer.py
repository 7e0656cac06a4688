"""`Trainer`."""

import itertools
import math
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tagloom.chain.viterbi import best_paths
from tagloom.compat.pycrfsuite import log, parameters
from tagloom.compat.pycrfsuite.errors import CRFSuiteError, ItemError, raising
from tagloom.compat.pycrfsuite.tagger import OpenModel
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import items_of
from tagloom.core.rows import Corpus
from tagloom.features.items import Items
from tagloom.features.source import batches_of, joined
from tagloom.formats import model_file
from tagloom.formats.text import PathLike
from tagloom.learn.problem import Pass, Problem, Settings
from tagloom.learn.training import ALGORITHMS, run
from tagloom.tasks.encoders import NameEncoder
from tagloom.tasks.tagging.lesson import local_lesson
from tagloom.tasks.tagging.model import TaggerModel
from tagloom.tasks.tagging.parameters import AttributeParameters
from tagloom.tasks.tagging.reading import Encoded

_PARTS_TO_JOIN = 100


class BaseTrainer:
    """Sequences become integer rows as they are appended, so the caller's objects can go."""

    def __init__(
        self,
        algorithm: str | None = None,
        params: Mapping[str, Any] | None = None,
        verbose: bool = True,
    ) -> None:
        self.verbose = verbose
        self.logparser: Any = None
        self.select(algorithm or "lbfgs")
        self.set_params(params or {})
        self.clear()

    def select(self, algorithm: str, type: str = "crf1d") -> None:
        require(str(type).lower() == "crf1d", f"the only type is crf1d, not {excerpt(type)}")
        self._algorithm = parameters.algorithm_named(algorithm)
        self._known = parameters.ALGORITHMS[self._algorithm]
        self._values = {name: parameter.default for name, parameter in self._known.items()}

    def _parameter(self, name: str) -> parameters.Parameter:
        require(name in self._known, f"{self._algorithm} has no parameter {excerpt(name)}")
        return self._known[name]

    def set(self, name: str, value: Any) -> None:
        self._values[name] = parameters.checked(name, self._parameter(name), value)

    def set_params(self, params: Mapping[str, Any]) -> None:
        for name, value in params.items():
            self.set(name, value)

    def get(self, name: str) -> Any:
        self._parameter(name)
        return self._values[name]

    def get_params(self) -> dict[str, Any]:
        return dict(self._values)

    def params(self) -> list[str]:
        return list(self._values)

    def help(self, name: str) -> str:
        return self._parameter(name).help

    def clear(self) -> None:
        self._encoder = NameEncoder(Items(ends_at_nul=True))
        self._labels: dict[str, None] = {}
        self._groups: defaultdict[int, _Group] = defaultdict(_Group)

    def append(self, xseq: Iterable[Any], yseq: Iterable[str], group: int = 0) -> None:
        self.extend([xseq], [yseq], group)

    def extend(self, X: Iterable[Any], y: Iterable[Any], group: int = 0) -> None:
        """`append` for many sequences, which is quicker. A fault leaves out all of them."""
        first = len(self._groups[group].y)
        with raising(ItemError):
            answers = [_labels(labels, number) for number, labels in enumerate(y, first)]
            batches = batches_of(X, "xseq", Items.expected, first=first)
            parts = [_packed(self._encoder.corpus(batch, grow=True)) for batch in batches]
        lengths = [length for part in parts for length in np.diff(part.bounds).tolist()]
        require(len(lengths) == len(answers), f"{len(lengths)} sequences, but {len(answers)} in y")
        for number, (length, labels) in enumerate(zip(lengths, answers, strict=True), first):
            if length != len(labels):
                raise TagloomError(f"sequence {number} has {length} items and {len(labels)} labels")
        self._labels.update(dict.fromkeys(itertools.chain.from_iterable(answers)))
        self._groups[group].add(parts, answers)

    def train(self, model: PathLike, holdout: int = -1) -> None:
        """Learn from every group but `holdout`, and save the model unless its path is empty."""
        self.trained(model, holdout)

    def trained(self, path: PathLike, holdout: int) -> OpenModel:
        """`train`, which also gives the model."""
        with raising(CRFSuiteError):
            if path:
                model_file.check_writable(path)
            self.logparser = record = log.TrainLogParser()
            opened, start = OpenModel(self._learn(holdout)), time.perf_counter()
            if path:
                model_file.write(path, opened.data)
        record.storing_seconds = time.perf_counter() - start
        self._report("on_end", f"Saved {path}\n" if path else "")
        return opened

    def _learn(self, holdout: int) -> TaggerModel:
        settings, selection = parameters.translated(self._algorithm, self._values)
        groups = [group for number, group in self._groups.items() if number != holdout]
        record, start = self.logparser, time.perf_counter()
        self._report("on_start", f"{sum(len(group.y) for group in groups)} sequences\n")
        X = Encoded(part for group in groups for part in group.parts())
        y = [labels for group in groups for labels in group.y]
        untrained = TaggerModel.untrained(AttributeParameters(self._encoder), list(self._labels))
        lesson, problem = local_lesson(untrained, (X, y, None), selection, settings.algorithm, None)
        record.featgen_num_features = int(problem.learnable.sum())
        record.featgen_seconds, start = time.perf_counter() - start, time.perf_counter()
        self._report("on_featgen_progress", "", 100)
        self._report("on_featgen_end", f"{record.featgen_num_features} features\n")
        self._report("on_prepared", f"{self._algorithm}: {self._values}\n")
        passes = self._recorded(problem, settings, self._groups.get(holdout), len(y))
        weights, history = run(passes, settings, None, None)
        history.raise_if_stopped()  # Half a run must not replace the caller's model file.
        record.training_seconds = time.perf_counter() - start
        self._report("on_optimization_end", f"Trained in {record.training_seconds:.3f} seconds\n")
        del problem, passes
        return lesson.learnt(lesson.chain._replace(weights=weights), 0.0)

    def _recorded(
        self, problem: Problem, settings: Settings, held: "_Group | None", n_sequences: int
    ) -> Iterator[Pass]:
        record, chain, start = self.logparser, problem.chain, time.perf_counter()
        algorithm, labels = ALGORITHMS[settings.algorithm], list(self._labels)
        for number, done in enumerate(algorithm.passes(problem, settings), 1):
            info: dict[str, Any] = {"num": number, "scores": {}, "loss": done.loss, **done.details}
            if self._algorithm != "l2sgd" and "feature_norm" not in info:
                info["feature_norm"] = math.sqrt(np.square(done.weights(False)).sum())
            if held and held.y:
                current = chain.with_weights(done.weights(False), np.float64)
                paths = (best_paths(current, part).tolist() for part in held.parts())
                answers = (labels[label] for path in paths for label in path)
                predicted = [list(itertools.islice(answers, len(gold))) for gold in held.y]
                info |= log.holdout_fields(held.y, predicted, len(labels))
            info["time"], start = round(time.perf_counter() - start, 3), time.perf_counter()
            record.last_iteration = info
            record.iterations.append(info)
            self._report("on_iteration", log.described(info), info)
            yield done
            is_online = not algorithm.gives_probabilities
            if is_online and done.loss < self._values["epsilon"] * n_sequences:
                return

    def _report(self, event: str, text: str, *details: Any) -> None:
        self.logparser.log.append(text)
        self.message(text)

    def message(self, message: str) -> None:
        """Receives each piece of the log."""
        if self.verbose:
            sys.stdout.write(message)


class Trainer(BaseTrainer):
    """When verbose, it hands the log to its `on_` methods, which print it."""

    def _report(self, event: str, text: str, *details: Any) -> None:
        super()._report(event, text, *details)
        if self.verbose:
            getattr(self, event)(text, *details)

    def message(self, message: str) -> None:
        pass

    def _print(self, log: str, *details: Any) -> None:
        sys.stdout.write(log)

    on_start = on_featgen_progress = on_featgen_end = on_prepared = on_prepare_error = _print
    on_iteration = on_optimization_end = on_end = _print


class _Group:
    def __init__(self) -> None:
        self.y: list[list[str]] = []
        self._parts: list[Corpus] = []
        self._small: list[Corpus] = []

    def add(self, parts: list[Corpus], y: list[list[str]]) -> None:
        self.y += y
        if len(parts) > 1 or len(self._small) == _PARTS_TO_JOIN:
            self._join()
        (self._parts if len(parts) > 1 else self._small).extend(parts)

    def _join(self) -> None:
        if self._small:
            self._parts.append(_packed(joined(self._small, np.float64)))
            self._small = []

    def parts(self) -> Iterator[Corpus]:
        self._join()
        return (part.astype(np.float64) for part in self._parts)


def _packed(part: Corpus) -> Corpus:
    """Most values are flags, which need a byte each and not eight."""
    if len(part.states.values) == 0:
        return part
    flags = part.states.values != 0
    return part.astype(np.bool_) if np.array_equal(flags, part.states.values) else part


def _labels(given: Any, number: int) -> list[str]:
    """As in CRFsuite, a string is a label for each of its characters."""
    labels = list(
        given if isinstance(given, list | str) else items_of(given, "yseq", "a list of labels")
    )
    if set(map(type, labels)) <= {str}:
        return labels
    for at, label in enumerate(labels):
        if not isinstance(label, str | bytes):
            place = f"yseq, sequence {number}, position {at}"
            raise TagloomError(f"{place}: a label must be a str, not {excerpt(label)}")
    return [label.decode() if isinstance(label, bytes) else str(label) for label in labels]

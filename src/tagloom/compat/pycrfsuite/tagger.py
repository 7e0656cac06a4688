"""`Tagger`."""

import contextlib
import functools
import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from tagloom.compat.pycrfsuite.errors import ItemError, StateError, raising
from tagloom.compat.pycrfsuite.items import ItemSequence
from tagloom.core.errors import TagloomError, excerpt, printable, require
from tagloom.formats import crfsuite
from tagloom.formats.text import PathLike
from tagloom.tasks.tagging import decoders
from tagloom.tasks.tagging.crfsuite import exported, imported
from tagloom.tasks.tagging.model import TaggerModel

_NOT_OPEN = "the tagger is not open: call open first"


class Info(NamedTuple):
    header: dict[str, str]
    labels: dict[str, str]
    attributes: dict[str, str]
    transitions: dict[tuple[str, str], float]
    state_features: dict[tuple[str, str], float]


class OpenModel:
    """A model and its file's bytes. Either is made from the other when it is first needed."""

    def __init__(self, source: TaggerModel | bytes) -> None:
        vars(self)["data" if isinstance(source, bytes) else "model"] = source

    @classmethod
    def read(cls, path: PathLike) -> "OpenModel":
        return cls(Path(path).read_bytes()).checked(path)

    def checked(self, name: object) -> Self:
        try:
            self.model  # noqa: B018
        except TagloomError as error:
            raise TagloomError(f"{name}: cannot load this model: {error}") from None
        return self

    @functools.cached_property
    def model(self) -> TaggerModel:
        return imported(self.data)

    @functools.cached_property
    def data(self) -> bytes:
        return exported(self.model)

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenModel, (self.data,)


class Tagger:
    """`tag` is safe in threads. The other methods use the last sequence that any thread gave."""

    def __init__(self) -> None:
        self.close()

    def open(self, name: PathLike) -> contextlib.closing[Self]:
        return self.open_inmemory(OpenModel.read(name))

    def open_inmemory(self, value: bytes | OpenModel) -> contextlib.closing[Self]:
        opened = value if isinstance(value, OpenModel) else OpenModel(bytes(value)).checked("bytes")
        self.close()
        self._opened: OpenModel | None = opened
        return contextlib.closing(self)

    def close(self) -> None:
        self._opened = None
        self._sequence: list[Any] = []
        self._marginals: tuple[object, Any] = None, None  # and the sequence that they are of

    @property
    def _open(self) -> OpenModel:
        if self._opened is None:
            raise StateError(_NOT_OPEN)
        return self._opened

    def set(self, xseq: Iterable[Any]) -> None:
        require(self._opened, _NOT_OPEN)
        self._sequence = list(ItemSequence(xseq))

    def tag(self, xseq: Iterable[Any] | None = None) -> list[str]:
        model = self._open.model
        self._sequence = sequence = self._sequence if xseq is None else list(xseq)
        labels = model.quick(sequence)
        return self._decoded(sequence, None, decoders.best) if labels is None else labels

    def _decoded(self, sequence: list[Any], labels: Any, decoder: decoders.Decoder) -> Any:
        with raising(ItemError):
            return self._open.model.decode([sequence], labels, "yseq", decoder, 1)[0]

    def probability(self, yseq: Iterable[str]) -> float:
        labels, sequence = list(map(self._known, yseq)), self._sequence
        require(len(labels) == len(sequence), f"{len(labels)} labels for {len(sequence)} items")
        return math.exp(self._decoded(sequence, [labels], decoders.log_probability))

    def marginal(self, y: str, pos: int) -> float:
        (computed_for, table), sequence = self._marginals, self._sequence
        if computed_for is not sequence:
            self._marginals = _, table = sequence, self._decoded(sequence, None, decoders.marginals)
        if not 0 <= pos < len(table):
            raise TagloomError(f"position {pos} is not among the {len(table)} items")
        return table[pos][y if y in table[pos] else self._known(y)]

    def _known(self, label: str | bytes) -> str:
        text = label.decode() if isinstance(label, bytes) else label
        if text not in self._open.model.labels:
            raise StateError(f"the model has no label {excerpt(label)}")
        return text

    def labels(self) -> list[str]:
        return list(map(str, self._open.model.labels))

    def info(self) -> Info:
        labels, names, features = crfsuite.read(self._open.data)
        attributes, header = names.strings(), {}
        for name, value in crfsuite.header_of(self._open.data)._asdict().items():
            text = f"0x{value:X}" if name.startswith("off_") else value
            header[name] = text.decode() if isinstance(text, bytes) else str(text)
        states, transitions = (
            {
                (sources[source], labels[target]): round(weight, 6)
                for _, source, target, weight in features[features["type"] == kind].tolist()
            }
            for kind, sources in ((crfsuite.STATE, attributes), (crfsuite.TRANSITION, labels))
        )
        return Info(header, _numbered(labels), _numbered(attributes), transitions, states)

    def dump(self, filename: PathLike | None = None) -> None:
        info = self.info()
        sections = {
            "FILEHEADER": [f"{name}: {value}" for name, value in info.header.items()],
            "LABELS": [f"{number:>5}: {name}" for name, number in info.labels.items()],
            "ATTRIBUTES": [f"{number:>5}: {name}" for name, number in info.attributes.items()],
            "TRANSITIONS": [f"(1) {a} --> {b}: {w:f}" for (a, b), w in info.transitions.items()],
            "STATE_FEATURES": [
                f"(0) {a} --> {b}: {w:f}" for (a, b), w in info.state_features.items()
            ],
        }
        text = "".join(
            "\n  ".join([f"{title} = {{", *lines]) + "\n}\n\n" for title, lines in sections.items()
        )
        if filename is None:
            sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
        else:
            Path(filename).write_text(text, encoding="utf-8")


def _numbered(names: list[str]) -> dict[str, str]:
    return {name: str(number) for number, name in enumerate(names)}

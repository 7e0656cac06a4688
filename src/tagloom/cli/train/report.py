"""`--report` on `tagloom train`."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_SAMPLE = 2000


class Trial(NamedTuple):
    """The data that a report scores, as `Report.of` takes it."""

    data: tuple[Any, ...]
    note: str

    def report(self, model: Any, output: Path, path: Path) -> None:
        from tagloom.report import Report

        Report.of(model, *self.data, title=output.name, note=self.note).save(path)


def set_aside(data: tuple[Any, ...], dev: Any) -> tuple[Trial, tuple[Any, ...], Any]:
    """A trial, and `data` and `dev` again for training. No file is read twice: it may be a pipe."""
    if dev is not None:
        dev = list(dev) if len(data) == 1 else dev
        held_out = (dev,) if len(data) == 1 else tuple(dev)
        return Trial(held_out, "The scores are those of the development set."), data, dev
    heads = tuple(list(itertools.islice(side, _SAMPLE)) for side in data)
    data = tuple(
        itertools.chain(head, side) if isinstance(side, Iterator) else side
        for head, side in zip(heads, data, strict=True)
    )
    note = (
        f"The scores are those of the first {len(heads[0]):,} training examples, so they flatter "
        "the model. Give --dev for fair ones."
    )
    return Trial(heads, note), data, None

"""What a trainer reports while it runs."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias


class Epoch(NamedTuple):
    """One finished pass over the training data, or one iteration of a batch trainer."""

    number: int  # from 1
    limit: int  # the most that will run
    loss: float
    dev: dict[str, float]  # scores on the development set; empty without one


class History(list[Epoch]):
    """The passes of one run."""

    stopped_by: BaseException | None = None  # Ctrl-C, or the loss of a cluster

    def raise_if_stopped(self) -> None:
        if self.stopped_by is not None:
            raise self.stopped_by


Callback: TypeAlias = Callable[[Epoch], object]

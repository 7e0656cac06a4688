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

    interrupted = False


Callback: TypeAlias = Callable[[Epoch], object]

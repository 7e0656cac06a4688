"""What every trainer is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tagloom.chain.model import Chain
from tagloom.core.arrays import Array
from tagloom.core.rows import Examples

# Ctrl-C waits for a kernel to return, so a call covers about this many label pairs.
WORK_PER_CALL = 50_000_000


class Problem(NamedTuple):
    chain: Chain  # holds the weights to start from; trainers may overwrite them
    examples: Examples
    learnable: Array  # bool, for each weight; the others keep their value

    @property
    def positions_per_call(self) -> int:
        return max(1, WORK_PER_CALL // (64 + self.chain.n_labels * self.chain.width))


@dataclass(frozen=True)
class Settings:
    algorithm: str
    max_iter: int | None = None
    random_state: int | None = 0
    margin: float = 60.0
    early_stopping: bool = False
    n_iter_no_change: int = 5
    n_jobs: int | None = None


class Pass(NamedTuple):
    """The state after a pass over the data."""

    loss: float
    # The model so far, in an aligned array of its own. Call it before the next pass starts. The
    # argument says that there will be none, so the trainer's own memory may be used.
    weights: Callable[[bool], Array]

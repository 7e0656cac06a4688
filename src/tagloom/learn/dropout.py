"""Hide a share of the state attributes in each epoch, so that no weight leans on another.

A model that has had to do without some words copes better with words that it has never seen.
"""

from collections.abc import Iterator

import numpy as np

from tagloom.core.rows import Examples, Rows
from tagloom.native.casts import unsigned
from tagloom.native.jit import kernel


def each_epoch(examples: Examples, share: float, seed: int | None) -> Iterator[Examples]:
    """The examples for one epoch after another. Each overwrites the last."""
    given, random = examples.corpus.states, np.random.default_rng(seed)
    if share and len(given.offsets):
        rows = Rows(*map(np.empty_like, given[:3]))
        examples = examples._replace(corpus=examples.corpus._replace(states=rows))
    while True:
        if examples.corpus.states is not given:
            _thin(given, int(share * 2**32), int(random.integers(2**62)), rows)
        yield examples


@kernel
def _thin(given: Rows, threshold: int, seed: int, kept: Rows) -> None:
    state, size = unsigned(seed), unsigned(0)
    kept.offsets[0] = 0
    for t in range(len(given.offsets) - 1):
        for k in range(unsigned(given.offsets[t]), unsigned(given.offsets[t + 1])):
            # Knuth's linear congruential generator, whose high bits are random enough for this.
            state = state * unsigned(6364136223846793005) + unsigned(1442695040888963407)
            kept.attributes[size] = given.attributes[k]
            if len(given.values):
                kept.values[size] = given.values[k]
            size += unsigned(state >> unsigned(32) >= unsigned(threshold))
        kept.offsets[t + 1] = size

"""A tagger's ways of predicting. Each gives a result per sequence, or None if it has no path."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain.model import Chain
from tagloom.chain.nbest import nbest_paths
from tagloom.chain.posterior import posteriors
from tagloom.chain.viterbi import NO_PATH, best_paths
from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError
from tagloom.core.rows import Corpus, LabelSets
from tagloom.features.source import Batch


class Job(NamedTuple):
    chain: Chain
    corpus: Corpus
    allowed: LabelSets | None
    batch: Batch
    labels: Array  # of objects


Decoder = Callable[[Job], list[Any]]


def decode(job: Job, decoder: Decoder) -> list[Any]:
    """Run a decoder, and deal with the sequences that have no path."""
    results = decoder(job)
    if failed := [number for number, result in enumerate(results) if result is None]:
        # Some sets of labels have no well-formed sequence of some lengths: B and E alone, say.
        possible = decoder(job._replace(allowed=None))
        regardless = decoder(job._replace(chain=job.chain.limited_to(None)))
        for number in failed:
            if possible[number] is not None:
                sequence = job.batch.first + number
                raise TagloomError(f"allowed, sequence {sequence}: no well-formed labels fit this")
            results[number] = regardless[number]
    return results


def best(job: Job) -> list[Any]:
    numbers = best_paths(job.chain, job.corpus, job.allowed)
    paths: list[Any] = job.batch.split(job.labels[numbers].tolist())
    for following in job.corpus.bounds.searchsorted(np.flatnonzero(numbers == NO_PATH), "right"):
        paths[following - 1] = None
    return paths


def marginals(job: Job) -> list[Any]:
    table, log_z = posteriors(job.chain, job.corpus, job.allowed)
    labels = job.labels.tolist()
    rows = job.batch.split([dict(zip(labels, row)) for row in table.clip(max=1).tolist()])  # noqa: B905
    return [row if possible else None for row, possible in zip(rows, log_z > -np.inf, strict=True)]


def nbest(n: int, job: Job) -> list[Any]:
    return [
        list(zip(job.labels[paths].tolist(), scores.tolist(), strict=True)) or None
        for paths, scores in nbest_paths(job.chain, job.corpus, n, job.allowed)
    ]


def log_partition(job: Job) -> list[Any]:
    log_z = posteriors(job.chain, job.corpus, job.allowed)[1]
    return [value if value > -np.inf else None for value in log_z.tolist()]


def log_probability(job: Job) -> list[Any]:
    """Of the paths that `job.allowed` permits."""
    parts = posteriors(job.chain, job.corpus, job.allowed)[1].tolist()
    wholes = log_partition(job._replace(allowed=None))
    return [
        None if whole is None else min(part - whole, 0.0)
        for part, whole in zip(parts, wholes, strict=True)
    ]

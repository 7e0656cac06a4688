"""A tagger's ways of predicting. Each gives a result per sequence, or None if it has no path."""

import itertools
import math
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
from tagloom.native import cpython
from tagloom.native.jit import gil_kernel
from tagloom.native.objects import Lent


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
    blank = dict.fromkeys(labels, 0.0)
    rows = job.batch.split(_as_dicts(Lent(blank), Lent(labels), table))
    return [row if possible else None for row, possible in zip(rows, log_z > -np.inf, strict=True)]


@gil_kernel
def _as_dicts(blank: object, labels: object, table: Array) -> Any:
    """A copy of a dict that has its keys already is filled twice as fast as a new one."""
    rows = cpython.new_list(len(table))
    going = not cpython.is_null(rows)
    for t in range(len(table)):
        row = cpython.copy_dict(blank) if going else cpython.null()
        going = cpython.put_item(rows, t, row)
        for y in range(table.shape[1]):
            going = going and cpython.put_number(
                row, cpython.list_item(labels, y), min(table[t, y], 1)
            )
    if going:
        return rows
    cpython.drop(rows)
    return cpython.null()


def nbest(n: int, job: Job) -> list[Any]:
    return [
        list(zip(job.labels[paths].tolist(), scores.tolist(), strict=True)) or None
        for paths, scores in nbest_paths(job.chain, job.corpus, n, job.allowed)
    ]


class Labelling(NamedTuple):
    labels: list[Any]
    score: float
    probability: float | None = None
    marginals: Array | None = None  # (positions, labels), for the whole sequence


def labellings(n: int, with_probabilities: bool, job: Job) -> list[Any]:
    """`nbest` and `marginals` from one set of features."""
    ranked = nbest(n, job)
    if not with_probabilities:
        return [paths and list(itertools.starmap(Labelling, paths)) for paths in ranked]
    table, log_z = posteriors(job.chain, job.corpus, job.allowed)
    tables = np.split(table.clip(max=1), job.corpus.bounds[1:-1])
    return [
        paths and [Labelling(y, score, math.exp(min(0, score - z)), own) for y, score in paths]
        for paths, own, z in zip(ranked, tables, log_z.tolist(), strict=True)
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

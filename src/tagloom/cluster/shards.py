"""Values that Dask's workers hold, one for each shard of a corpus.

Every value is the result of a task that changes nothing, and whose inputs the scheduler keeps. So
Dask can make again whatever a lost worker held. That is why nothing here is scattered.
"""

import contextlib
import itertools
import logging
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from operator import add
from typing import Any, Self

from tagloom.cluster.files import Files, Piece
from tagloom.core.arrays import Array
from tagloom.core.errors import ClusterError, TagloomError, excerpt, require
from tagloom.core.inputs import in_batches, items_of

try:
    import dask.bag
    import distributed
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError, resolve_address
except ImportError as error:
    raise TagloomError("training on a cluster needs Dask: install tagloom[dask]") from error

_FAN_IN = 4  # results that one task adds up
_PATIENCE = 30  # seconds to wait for a scheduler, or for its first worker

PieceReader = Callable[[Files, Piece], Iterable[Any]]


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client for the command line, which says in its own words what goes wrong."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
    try:
        resolve_address(address)  # A client that fails on a bad address would hold up the exit.
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise TagloomError(f"no Dask scheduler answers at {excerpt(address)}: {error}") from None
    with client:
        yield client


class Source:
    """A corpus that the workers can read: files, a Dask bag, or a list to be sent to them."""

    def __init__(self, client: Any, data: Any, read: PieceReader, answers: Any = None) -> None:
        """`answers`, if the corpus has them apart, are paired with its items."""
        require(
            isinstance(client, distributed.Client),
            f"client must be a Dask Client, not {excerpt(client)}",
        )
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise TagloomError("the Dask scheduler has no workers") from None
        self._client, threads = client, sorted(client.nthreads().items())
        turns = itertools.zip_longest(*([worker] * count for worker, count in threads))
        self._homes = [worker for turn in turns for worker in turn if worker]
        data = list(data) if isinstance(data, Iterator) else data
        if isinstance(data, dask.bag.Bag):
            self._parts = _zipped(data, answers).to_delayed()
        elif files := _as_files(data):
            require(answers is None, "files hold their own labels; leave y out")
            counts = client.map(files.count_lines, files.paths, pure=False)
            shards = files.shards(list(map(_result, counts)), files.n_shards or len(self._homes))
            self._parts = [_Lines(read, files, pieces) for pieces in shards]
        else:
            items = _paired(data, answers)
            cuts = [len(items) * k // len(self._homes) for k in range(len(self._homes) + 1)]
            self._parts = [_Items(items[a:b]) for a, b in itertools.pairwise(cuts)]

    def digest(self, function: Callable[[Iterable[Any]], Any]) -> "Shards":
        """What `function` makes of the items of each shard."""
        homes = list(itertools.islice(itertools.cycle(self._homes), len(self._parts)))
        tasks = (
            dask.delayed(partial(_digest, function, number), name=None, traverse=False)(part)
            for number, part in enumerate(self._parts)
        )
        with _any_size():
            futures = [
                self._client.compute(task, workers=[home], allow_other_workers=True)
                for task, home in zip(tasks, homes, strict=True)
            ]
        return Shards(self._client, futures, homes)


class _Lines:
    def __init__(self, read: PieceReader, files: Files, pieces: list[Piece]) -> None:
        self._read = partial(read, files)
        self._pieces = pieces

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(map(self._read, self._pieces))


class _Items:
    """Dask would search a plain list for tasks, and take a word that names one for its result."""

    def __init__(self, items: list[Any]) -> None:
        self._items = items

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


def _as_files(data: Any) -> Files | None:
    first = data[0] if isinstance(data, list | tuple) and data else data
    return data if isinstance(data, Files) else Files(data) if _is_path(first) else None


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _zipped(bag: Any, answers: Any) -> Any:
    if answers is None:
        return bag
    require(
        isinstance(answers, dask.bag.Bag) and answers.npartitions == bag.npartitions,
        "X is a Dask bag, so y must be one with the same partitions",
    )
    return dask.bag.map_partitions(_paired, bag, answers)


def _paired(data: Any, answers: Any) -> list[Any]:
    items = list(items_of(data, "the corpus", "files, a Dask bag or a list"))
    if answers is None:
        return items
    answers = list(items_of(answers, "y", "a list of sequences"))
    require(len(items) == len(answers), f"X has {len(items)} sequences, but y has {len(answers)}")
    return list(zip(items, answers, strict=True))


def _digest(function: Callable[[Iterable[Any]], Any], number: int, items: Iterable[Any]) -> Any:
    try:
        return function(items)
    except TagloomError as error:
        if isinstance(items, _Lines):  # The file and the line say where it is.
            raise
        raise TagloomError(f"shard {number}: {error}") from None


class Shards:
    def __init__(self, client: Any, futures: list[Any], homes: list[str]) -> None:
        self._client, self._futures, self._homes = client, futures, homes
        # Elsewhere the driver may have no route to the workers but through the scheduler.
        self._is_near = all("://127.0.0.1:" in at for at in (client.scheduler.address, *homes))

    def map(self, function: Callable[..., Any], common: Any, each: Sequence[Any] = ()) -> Self:
        """`function(value, common)` for each shard, with its item of `each` if there are any."""
        # Dask looks into arguments, but not into a partial. `common` is sent once, and the
        # workers pass it on among themselves.
        with _any_size():
            shared = self._client.submit(partial(_same, common), pure=False)
            functions: list[Any] = [partial(_call, function, own) for own in each]
            return self._each(functions or [function] * len(self._futures), shared)

    def _each(self, functions: Sequence[Callable[..., Any]], *arguments: Any) -> Self:
        futures = [
            self._client.submit(
                function, future, *arguments, pure=False, workers=[home], allow_other_workers=True
            )
            for function, future, home in zip(functions, self._futures, self._homes, strict=True)
        ]
        return type(self)(self._client, futures, self._homes)

    def fetch(self, part: Callable[[Any], Any]) -> Iterator[Any]:
        """`part(value)` of each shard in turn, so that the driver need hold only one."""
        return map(_result, self._each([part] * len(self._futures))._futures)

    def total(self, function: Callable[[Any, Array], Any], weights: Array) -> tuple[Any, ...]:
        """The sum of tuples, in a tree of fixed shape. Only its top reaches the driver."""
        with _reporting_losses():
            futures = self.map(function, weights)._futures
            while len(futures) > _FAN_IN:
                groups = in_batches(futures, _FAN_IN)
                futures = [self._client.submit(_sum, *group, pure=False) for group in groups]
            return _sum(*self._client.gather(futures, direct=self._is_near or None))


def _same(value: Any) -> Any:
    return value


def _call(function: Callable[..., Any], own: Any, value: Any, common: Any) -> Any:
    return function(value, common, own)


def _sum(*tuples: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(reduce(add, column) for column in zip(*tuples, strict=True))


def _result(future: Any) -> Any:
    with _reporting_losses():
        return future.result()


@contextlib.contextmanager
def _reporting_losses() -> Iterator[None]:
    try:
        yield
    except distributed.KilledWorker:
        raise ClusterError(
            "one shard has brought down several workers; give them more memory, or use more shards"
        ) from None
    except (distributed.CancelledError, ClosedClientError, CommClosedError) as error:
        raise ClusterError("the Dask scheduler is lost, or has cancelled this run") from error


@contextlib.contextmanager
def _any_size() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield

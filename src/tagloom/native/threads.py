"""Run kernels that release the GIL on a plain thread pool."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEW = 4  # items, too few to be worth threads


def thread_count(n_jobs: int | None, n_pieces: float) -> int:
    """The threads for work that comes in this many pieces.

    None and -1 mean every core that the CPU affinity and a container's quota let us use.
    """
    if n_pieces < 2:
        return 1
    if n_jobs is None or n_jobs < 1:
        from joblib import cpu_count  # Small jobs never wait for this import.

        n_jobs = cpu_count()
    return int(min(n_jobs, n_pieces))


def stream_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    *,
    in_turn: bool = False,
) -> Iterator[Result]:
    """`ordered_map` for a stream of unknown length. A short one starts no threads."""
    rest = iter(items)
    yield from map(function, itertools.islice(rest, _FEW))
    for item in rest:
        threads = thread_count(n_jobs, 2 if in_turn else math.inf)
        yield from ordered_map(function, itertools.chain([item], rest), threads, in_turn=in_turn)


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    *,
    in_turn: bool = False,
) -> Iterator[Result]:
    """Like `map`, with at most `threads + 1` calls started and not yet handed over.

    `items` is read on this thread. With `in_turn`, the calls overlap that but not each other. The
    pool lives for one call, so a forked child never inherits dead threads.
    """
    if threads <= 1:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(1 if in_turn else threads)
    running: deque[Future[Result]] = deque()
    try:
        try:
            for item in items:
                running.append(pool.submit(function, item))
                if len(running) > threads:
                    yield running[0].result()
                    running.popleft()
        except Exception:
            # As with one thread, the results that come before a fault are still handed over.
            yield from (future.result() for future in running)
            raise
        while running:
            yield running[0].result()
            running.popleft()
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)  # Ctrl-C waits for no one.

"""Run kernels that release the GIL on a plain thread pool."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(n_jobs: int | None) -> int:
    """The threads that `n_jobs` asks for. None and -1 mean every core that we may use."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, with at most `threads + 1` calls started and not yet handed over.

    The pool lives for one call, so a forked child never inherits dead threads.
    """
    if threads <= 1:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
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

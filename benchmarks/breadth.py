"""Every feature through every interface, beside the fastest peer, in one table. Linux only.

    breadth.py [PATTERN]      only the rows whose feature or interface matches

Each row runs on a tiny input and on a large one, from corpora that nothing was tuned for speed on.
The tagloom side has its default number of threads. A peer in brackets is a baseline: our nearest
plain operation, where no other library does the job. A call's memory is what it adds to the process
at its peak; a command's is the whole process.
"""

import contextlib
import ctypes
import functools
import gc
import itertools
import re
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path

import breadth_commands
import breadth_library
from breadth_data import Case, Data
from harness import Cost, least_costs, peak_megabytes, print_machine, show

_LONG_ENOUGH, _SLOW = 0.02, 1.5  # seconds


def cost_of(work: Callable[[], object]) -> Cost:
    """Free memory is given back first, so that the call's own shows in the peak."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = peak_megabytes(), time.perf_counter()
    work()
    return Cost(time.perf_counter() - start, peak_megabytes() - before)


@functools.cache
def meter(work: Callable[[], object]) -> Callable[[], Cost]:
    """Each call of the result measures `work` again, unless it is too slow to repeat."""
    first = cost_of(work)
    if first.seconds > _SLOW:
        return lambda: first
    count = int(_LONG_ENOUGH / first.seconds) + 1
    return lambda: first._replace(seconds=timeit.timeit(work, gc.enable, number=count) / count)


def duration(elapsed: float) -> str:
    unit, scale = ("s", 1) if elapsed >= 1 else ("ms", 1e3) if elapsed >= 1e-3 else ("µs", 1e6)
    return f"{elapsed * scale:.3g} {unit}"


def cells(case: Case) -> list[str]:
    if isinstance(case.ours(), Cost):  # This call also loads the kernels.
        ours, theirs = least_costs(case.ours, case.theirs, rounds=2)
    else:
        ours, theirs = least_costs(meter(case.ours), meter(case.theirs))
    times = f"{duration(ours.seconds)} / {duration(theirs.seconds)}"
    megabytes = f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"
    found = [times, megabytes, f"{theirs.seconds / ours.seconds:.2f}x"]
    print(*case[:2], *found, sep=" | ", file=sys.stderr)
    return found


def main(pattern: str = "") -> None:
    warnings.simplefilter("ignore")
    print_machine()
    columns = []
    for is_large in (False, True):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            data = Data(is_large)
            cases = itertools.chain(breadth_library.cases(data), breadth_commands.cases(data))
            chosen = (case for case in cases if re.search(pattern, " ".join(case[:2])))
            columns.append([(case[:3], cells(case)) for case in chosen])
        meter.cache_clear()
    rows = [[*names, *tiny, *large] for (_, tiny), (names, large) in zip(*columns, strict=True)]
    sizes = [f"{size}: {what}" for size in ("tiny", "large") for what in ("time", "MB", "speed")]
    show("tagloom / its peer", ["feature", "interface", "peer", *sizes], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])

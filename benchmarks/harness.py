"""What the benchmarks share: where the corpora are, how work is timed, how results are shown."""

import multiprocessing
import os
import platform
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
CORPORA = Path(os.environ.get("TAGLOOM_CORPORA", ROOT.parent / "shared" / "corpora"))

PEOPLES_DAILY = "peoples-daily-1998/199801.txt"
PKU = "sighan2005/pku_test_gold.utf8"


def sentences(name: str) -> list[list[str]]:
    from tagloom import read_words  # Not above: a peer's process must not carry our imports.

    return list(read_words(CORPORA / name))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(*rivals: Callable[[], object], rounds: int = 7) -> list[float]:
    """The best time of each. They take turns, so that noise on the machine falls on all."""
    times = [[seconds(rival) for rival in rivals] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def isolated(work: Callable[..., Any], *arguments: Any) -> Any:
    """Run `work` in a new process, so that `peak_megabytes` there counts it alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, `ru_maxrss` carries the parent's peak over.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)


def run_sections(*sections: Callable[[], None]) -> None:
    """Run the sections that the command line names, or all of them."""
    import llvmlite.binding

    named = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - set(named):
        sys.exit(f"unknown section {unknown.pop()}; choose from {', '.join(named)}")
    cpu = llvmlite.binding.get_host_cpu_name()
    print(f"{cpu}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}")
    for name in sys.argv[1:] or named:
        named[name]()

"""What the benchmarks share: where the corpora are, how work is timed, how results are shown."""

import compileall
import multiprocessing
import os
import platform
import resource
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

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


def each(function: Callable[[Any], object], inputs: Iterable[Any]) -> Callable[[], object]:
    return lambda: deque(map(function, inputs), maxlen=0)


def isolated(work: Callable[..., Any], *arguments: Any) -> Any:
    """Run `work` in a new process, so that `peak_megabytes` there counts it alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, `ru_maxrss` carries the parent's peak over.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


# A child inherits its parent's peak, so commands are started by this small process.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status != 0)
"""


def process_cost(*arguments: object, output: Path | str = os.devnull, **environment: str) -> Cost:
    """Run Python with these arguments. Linux only."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, arguments)]
    with Path(output).open("wb") as file:
        done = subprocess.run(
            command, stdout=file, stderr=subprocess.PIPE, env=os.environ | environment
        )
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return Cost(*map(float, done.stderr.split()[-2:]))


def least_costs(*rivals: Callable[[], Cost], rounds: int = 3) -> list[Cost]:
    """`race`, for rivals that measure themselves."""
    return list(map(min, zip(*([rival() for rival in rivals] for _ in range(rounds)), strict=True)))


def write_text_of(path: Path, megabytes: int) -> int:
    """Fill a file with the People's Daily, over and over. Gives the number of characters."""
    text = "".join("".join(words) + "\n" for words in sentences(PEOPLES_DAILY))
    copies = round(megabytes * 1e6 / len(text.encode()))
    with path.open("w", encoding="utf-8") as file:
        file.writelines([text] * copies)
    return copies * len(text)


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)


def print_machine() -> None:
    import llvmlite.binding

    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip does, and did for the peers
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvmlite.binding.get_host_cpu_name()
    print(f"{cpu}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}")


def run_sections(*sections: Callable[[], None]) -> None:
    """Run the sections that the command line names, or all of them."""
    named = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - set(named):
        sys.exit(f"unknown section {unknown.pop()}; choose from {', '.join(named)}")
    print_machine()
    for name in sys.argv[1:] or named:
        named[name]()

"""Progress on standard error: a bar with a rate and the time left on a terminal, lines in a log."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tagloom.cli.output import percent, say
from tagloom.core.progress import Callback, Epoch
from tagloom.formats.text import PathLike, is_stored

if TYPE_CHECKING:
    from rich.progress import Progress

_SHORT_NAMES = {"precision": "P", "recall": "R", "f1": "F1"}
BAR_AFTER, LINE_EVERY = 0.5, 30.0  # seconds
_SAMPLE_BYTES = 1 << 20


def describe(epoch: Epoch) -> str:
    scores = [
        f"{_SHORT_NAMES.get(name, name)} {percent(value)}" for name, value in epoch.dev.items()
    ]
    return "  ".join(
        [f"epoch {epoch.number:>3}", f"loss {epoch.loss:,.2f}", *["dev"][: len(scores)], *scores]
    )


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        TimeRemainingColumn(),
        TextColumn("{task.fields[left]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
    )


def _rate(count: int, since: float, unit: str) -> str:
    each_second = count / max(time.monotonic() - since, 1e-9)
    return f"{each_second:{',.0f' if each_second >= 100 else '.2f'}} {unit}/s"


@contextlib.contextmanager
def showing_progress(*, quiet: bool, stages: Sequence[str] = ()) -> Iterator[Callback | None]:
    """For training. Each of the `stages` counts its own epochs, from 1."""
    headings = iter(stages)

    def lines(epoch: Epoch) -> str:
        heading = next(headings, "") if epoch.number == 1 else ""
        return f"{heading}\n{describe(epoch)}".lstrip()

    if quiet:
        yield None
    elif not sys.stderr.isatty():
        yield lambda epoch: print(lines(epoch), file=sys.stderr)
    else:
        with _bar() as bar:
            task, first = bar.add_task("reading", total=None, status="", left=""), 0.0

            def show(epoch: Epoch) -> None:
                nonlocal first
                status = f"epoch {epoch.number}/{epoch.limit}"
                if epoch.number == 1:  # Reading and compiling must not count towards the rate.
                    first = time.monotonic()
                    bar.reset(task, total=epoch.limit, completed=1, description="training")
                else:
                    status += f"  {_rate(epoch.number - 1, first, 'epochs')}"
                bar.update(task, completed=epoch.number, status=status, left="left at most")
                bar.console.print(lines(epoch), markup=False)

            yield show


@contextlib.contextmanager
def counting_lines(path: PathLike, *, quiet: bool) -> Iterator[Callable[[int], None]]:
    """For work on a file: call the result with each batch's count. Short work is silent."""
    on_terminal = sys.stderr.isatty()
    if quiet or not is_stored(path) or (on_terminal and _results_may_reach_terminal()):
        yield lambda lines: None
        return
    with contextlib.ExitStack() as stack:
        bar, done, first, since, due = None, 0, 0, 0.0, 0.0

        def advance(lines: int) -> None:
            nonlocal bar, done, first, since, due
            done, now = done + lines, time.monotonic()
            if not first:  # Loading and compiling must not count towards the rate.
                first, since, due = done, now, now + (BAR_AFTER if on_terminal else LINE_EVERY)
            if now < due:
                return
            status = f"{done:,} lines  {_rate(done - first, since, 'lines')}"
            if not on_terminal:
                say(f"{path}: {status}")
                due = now + LINE_EVERY
                return
            if bar is None:
                bar, total = stack.enter_context(_bar()), _estimated_lines(Path(path))
                left = "left" if total else ""
                bar.add_task("working", total=total, completed=done, status="", left=left)
            bar.update(bar.task_ids[0], completed=done, status=status)

        yield advance


def _results_may_reach_terminal() -> bool:
    """A bar would then be drawn across them, or across a pager."""
    return not sys.stdout or sys.stdout.isatty() or stat.S_ISFIFO(os.fstat(1).st_mode)


def _estimated_lines(path: Path) -> float | None:
    if path.suffix.lower() == ".gz":
        return None
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    return sample.count(b"\n") * path.stat().st_size / max(len(sample), 1) or None

"""The geometry of line charts and heat maps. The templates draw them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from tagloom.core.errors import excerpt, require
from tagloom.core.progress import Epoch
from tagloom.tasks import display

MOST_LABELS_SHOWN = 64

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 464, 40, 220  # of the plot, in a picture of 480 by 260
_LOG_SCALE_FROM = 100  # the ratio of the largest loss to the smallest


class Cell(NamedTuple):
    text: str
    strength: float  # from 0 to 1
    tone: str  # a class of the style sheet
    note: str


class HeatMap(NamedTuple):
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]
    n_labels: int  # before the rarest were left out


def learning_curve(histories: Mapping[str, Sequence[Epoch]], score: str = "loss") -> str:
    """An SVG picture with a line for each `history_`. `score` is "loss" or a development score."""
    for name, history in histories.items():
        has_score = history and (score == "loss" or all(score in epoch.dev for epoch in history))
        require(has_score, f"the history {excerpt(name)} has no {excerpt(score)}: fit with dev=")
    require(histories, "there is no history to draw")
    if score == "loss":
        return line_chart("loss", {name: [e.loss for e in h] for name, h in histories.items()})
    series = {name: [100 * e.dev[score] for e in h] for name, h in histories.items()}
    return line_chart(f"{score}, %", series)


def line_chart(title: str, series: Mapping[str, Sequence[float]]) -> Markup:
    """Each series has a value for each epoch."""
    values = [value for line in series.values() for value in line if math.isfinite(value)] or [0]
    low, high = min(values), max(values)
    is_log = low > 0 and high > _LOG_SCALE_FROM * low
    if is_log:
        marks = _ticks(math.log10(low), math.log10(high), whole=True)
        names = [f"{10**mark:,g}" for mark in marks]
    else:
        marks = _ticks(low, high)
        names = [f"{mark:,.7g}" for mark in marks]
    last = max(map(len, series.values()))

    def x(epoch: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * ((epoch - 1) / (last - 1) if last > 1 else 0.5), 1)

    def y(mark: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (mark - marks[0]) / (marks[-1] - marks[0]), 1)

    lines = {
        name: [
            (x(epoch), y(math.log10(value) if is_log else value))
            for epoch, value in enumerate(line, 1)
            if math.isfinite(value)
        ]
        for name, line in series.items()
    }
    epochs = sorted({1, *(round(e) for e in _ticks(1, last, whole=True) if 1 <= e <= last)})
    return Markup(
        display.render(
            "chart.svg",
            __package__,
            title=title + " (log scale)" * is_log,
            lines=lines,
            rows=list(zip(map(y, marks), names, strict=True)),
            columns=[(x(epoch), epoch) for epoch in epochs],
            left=_LEFT,
            right=_RIGHT,
            bottom=_BOTTOM,
        )
    )


def _ticks(low: float, high: float, *, whole: bool = False) -> list[float]:
    """Two or more round numbers, evenly spaced, that enclose a range."""
    rough = max((high - low) / 5, 1 if whole or high == low else 0, abs(high) * 1e-6)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [k * step for k in range(first, max(math.ceil(high / step), first + 1) + 1)]


def confusion_map(confusion: Counter[tuple[Any, Any]], order: Sequence[Any]) -> HeatMap:
    """Right answers are shaded by recall, and wrong ones beside the commonest mistake."""
    gold: Counter[Any] = Counter()
    uses: Counter[Any] = Counter()
    for (ours, theirs), count in confusion.items():
        gold[ours] += count
        uses.update({ours: count, theirs: count})
    kept = {label for label, _ in uses.most_common(MOST_LABELS_SHOWN)}
    labels = [label for label in dict.fromkeys([*order, *sorted(kept, key=str)]) if label in kept]
    worst = max((n for (ours, theirs), n in confusion.items() if ours != theirs), default=1)

    def cell(ours: Any, theirs: Any) -> Cell:
        if not (count := confusion[ours, theirs]):
            return Cell("", 0, "", "")
        note = f"gold {ours}, predicted {theirs}: {count:,} ({count / gold[ours]:.1%})"
        if ours == theirs:
            return Cell(f"{count:,}", count / gold[ours], "for", note)
        return Cell(f"{count:,}", math.sqrt(count / worst), "against", note)

    rows = [(str(ours), [cell(ours, theirs) for theirs in labels]) for ours in labels]
    return HeatMap(list(map(str, labels)), rows, len(uses))


def transition_map(labels: Sequence[Any], weights: list[list[float | None]]) -> HeatMap:
    """`weights` is as in `Summary.transitions`. Labels are sorted, but for a segmenter's."""
    shown = list(range(min(len(labels), MOST_LABELS_SHOWN)))
    if list(labels) != list("BMES"):
        shown.sort(key=lambda y: str(labels[y]))
    names = [*map(str, labels), "(start)"]
    largest = max(abs(weights[p][y] or 0) for p in (-1, *shown) for y in shown) or 1

    def cell(previous: int, label: int) -> Cell:
        step, weight = f"{names[previous]} → {names[label]}", weights[previous][label]
        if weight is None:
            return Cell("", 0, "barred", f"{step}: not allowed")
        text, tone = display.figure(weight), "for" if weight > 0 else "against"
        return Cell(text, abs(weight) / largest, tone, f"{step}: {text}")

    rows = [(names[p], [cell(p, y) for y in shown]) for p in (-1, *shown)]
    return HeatMap([names[y] for y in shown], rows, len(labels))

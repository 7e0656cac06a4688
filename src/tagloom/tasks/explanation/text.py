"""An explanation as plain text."""

from typing import TYPE_CHECKING

from tagloom.tasks.display import aligned, figure, visible

if TYPE_CHECKING:
    from tagloom.tasks.explanation.results import Explanation, Position


def explanation_text(explanation: "Explanation", top: int) -> str:
    rows = [row for position in explanation.positions for row in _rows(position, top)]
    words = " / ".join(map(visible, explanation.words or ()))
    parts = [
        words and words + "\n",
        aligned([("", "label", "over", "margin", "lead", "feature"), *rows], "<<<>><"),
        f"score {figure(explanation.score)}\n",
        _on_expected(explanation, top),
    ]
    return "\n".join(filter(None, parts))


def _rows(position: "Position", top: int) -> list[tuple[str, ...]]:
    reasons = [("rule", position.cause)] if position.cause else []
    head: tuple[str, ...] = (position.item, str(position.label), "", "forced")
    if position.runner_up is not None:
        head = (*head[:2], str(position.runner_up), figure(position.margin))
        reasons += [(figure(part.lead, "+"), part.feature) for part in position.contributions[:top]]
    first, *rest = reasons or [("", "")]
    return [(*head, *first), *(("", "", "", "", *reason) for reason in rest)]


def _on_expected(explanation: "Explanation", top: int) -> str:
    if explanation.expected is None:
        return ""
    if explanation.expected == explanation.labels:
        return "This is the expected answer.\n"
    shortfall = explanation.shortfall
    side = "more" if shortfall < 0 else "less"
    lines = [f"The expected answer scores {figure(abs(shortfall))} {side}.\n"]
    lines += [f"It is ruled out by {visible(rule)}.\n" for rule in explanation.obstacles]
    rows = [
        (at.item, str(at.label), str(at.expected), figure(part.lead, "+"), part.feature)
        for at, part in explanation.objections[: 3 * top]
        if part.lead > 0
    ]
    if rows:
        lines += ["\n", aligned([("", "label", "expected", "lead", "against it"), *rows], "<<<><")]
    return "".join(lines)

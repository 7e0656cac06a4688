"""What `explain` gives back."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

from tagloom.tasks import display


@dataclass(frozen=True)
class Contribution:
    """What one feature adds, as weight times value, to the chosen label and to a rival."""

    feature: str
    score: float
    rival: float

    @property
    def lead(self) -> float:
        """Positive if the feature speaks for the chosen label."""
        return self.score - self.rival


@dataclass(frozen=True)
class Position:
    """One character, token or sample, and why it has its label."""

    item: str
    label: Any
    runner_up: Any  # its label in the best answer that differs here; None if there is none
    margin: float  # how much less that whole answer scores; infinite if there is none
    contributions: list[Contribution]  # beside the runner-up, the largest lead either way first
    cause: str | None = None  # the rule or dictionary entry that limits the choice
    expected: Any = None
    objections: list[Contribution] = field(default_factory=list)  # beside the expected answer
    obstacle: str | None = None  # the rule or entry that forbids the expected label

    @property
    def score(self) -> float:
        return math.fsum(part.score for part in self.contributions)

    @property
    def elsewhere(self) -> float:
        """The part of the margin that arises at other positions, which change with this one."""
        return self.margin - math.fsum(part.lead for part in self.contributions)

    def as_dict(self) -> dict[str, Any]:
        margin = self.margin if math.isfinite(self.margin) else None
        return asdict(self) | {"margin": margin, "score": self.score}


@dataclass(frozen=True, repr=False)
class Explanation:
    """An answer taken apart. Print it, or leave it at the end of a notebook's cell."""

    positions: list[Position]
    words: list[str] | None = None  # a segmenter's tokens

    @property
    def labels(self) -> list[Any]:
        return [position.label for position in self.positions]

    @property
    def score(self) -> float:
        """The model's score for the answer: the sum of all contributions."""
        return math.fsum(position.score for position in self.positions)

    @property
    def expected(self) -> list[Any] | None:
        labels = [position.expected for position in self.positions]
        return labels if any(label is not None for label in labels) else None

    @property
    def objections(self) -> list[tuple[Position, Contribution]]:
        """All that tells the answer from the expected one. What stands most against it is first."""
        pairs = [(position, part) for position in self.positions for part in position.objections]
        return sorted(pairs, key=lambda pair: -pair[1].lead)

    @property
    def shortfall(self) -> float:
        """How much less the expected answer scores: the sum of the objections' leads."""
        return math.fsum(part.lead for _, part in self.objections)

    @property
    def obstacles(self) -> list[str]:
        """The rules and dictionary entries that forbid the expected answer, whatever it scores."""
        return list(dict.fromkeys(filter(None, (at.obstacle for at in self.positions))))

    def as_dict(self) -> dict[str, Any]:
        fields = {"words": self.words, "labels": self.labels, "score": self.score}
        if self.expected:
            fields |= {name: getattr(self, name) for name in ("expected", "shortfall", "obstacles")}
        return fields | {"positions": [position.as_dict() for position in self.positions]}

    def to_text(self, top: int = 3) -> str:
        """A table with the `top` features of each position."""
        from tagloom.tasks.explanation.text import explanation_text

        display.check_top(top)
        return explanation_text(self, top)

    def to_html(self, top: int = 3) -> str:
        """The same as a piece of HTML that needs nothing else."""
        display.check_top(top)
        leads = (abs(part.lead) for at in self.positions for part in at.contributions)
        widest = max([*leads, *(abs(part.lead) for _, part in self.objections)], default=0) or 1
        return display.render("explanation.html", explanation=self, top=top, widest=widest)

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        return self.to_html()

"""The report as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from markupsafe import Markup, escape

from tagloom.core.errors import excerpt, require
from tagloom.core.progress import Epoch
from tagloom.formats import model_file
from tagloom.formats.text import PathLike
from tagloom.report import charts
from tagloom.report.findings import Findings
from tagloom.report.trial import findings_on
from tagloom.tasks import display
from tagloom.tasks.explanation.summary import Summary

_FEATURES_PER_LABEL = 6


@dataclass(frozen=True, repr=False)
class Report:
    """A page that needs no network and runs no script. A notebook shows it in a frame."""

    title: str
    findings: Sequence[Findings] = ()
    model: Any = None
    note: str = ""  # shown under the title: where the scores come from

    @classmethod
    def of(
        cls, model: Any, X: Any = None, y: Any = None, *, title: str = "", note: str = ""
    ) -> Self:
        """About a trained model and, given gold data as `fit` takes it, about its answers."""
        require(
            hasattr(model, "summary"),
            f"a report needs a segmenter, tagger, classifier or analyzer, not {excerpt(model)}",
        )
        findings = () if X is None else findings_on(model, X, y)
        return cls(title or type(model).__name__, findings, model, note)

    def to_html(self) -> str:
        summaries: dict[str, Summary] = {}
        if self.model is not None:
            summary = self.model.summary(_FEATURES_PER_LABEL)
            summaries = summary.parts or {"": summary}
        return display.render(
            "report.html",
            __package__,
            report=self,
            summaries=summaries,
            curves=_curves,
            confusion_map=charts.confusion_map,
            transition_map=charts.transition_map,
        )

    def save(self, path: PathLike) -> None:
        """Write the page. If that fails, any earlier file stays whole."""
        model_file.write(path, self.to_html().encode())

    def _repr_html_(self) -> str:
        style = "width:100%;height:700px;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.to_html())}"></iframe>'


def _curves(history: Sequence[Epoch]) -> list[Markup]:
    curves = [charts.line_chart("training loss", {"": [epoch.loss for epoch in history]})]
    if names := [name for name in history[0].dev if all(name in epoch.dev for epoch in history)]:
        series = {name: [100 * epoch.dev[name] for epoch in history] for name in names}
        curves.append(charts.line_chart("development set, %", series))
    return curves

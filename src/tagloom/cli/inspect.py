"""`tagloom inspect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tagloom.cli import options, output
from tagloom.cli.progress import describe
from tagloom.tasks.loading import load
from tagloom.tasks.segmentation.segmenter import Segmenter

if TYPE_CHECKING:
    from tagloom.tasks.explanation.summary import Summary

_EPOCHS_SHOWN = 10
_WIDEST_TABLE = 10  # labels


def inspect(
    model: Annotated[
        Path | None, Argument(metavar="[MODEL]", help="The default is the bundled segmenter.")
    ] = None,
    top: Annotated[int, Option(min=0, help="The features to show for each label.")] = 5,
    json: options.Json = False,
) -> None:
    """Show a model's labels, settings, sizes, history, transitions and strongest features."""
    summary = (load(model) if model else Segmenter.pretrained()).summary(top)
    output.write(output.json_line(summary.as_dict()) if json else "\n".join(_sections(summary)))


def _sections(summary: "Summary", role: str = "") -> Iterator[str]:
    from tagloom.tasks.display import aligned, figure

    settings = [(name, str(value)) for name, value in summary.settings.items() if value is not None]
    facts = [("kind", summary.kind + role)]
    facts += [("labels", " ".join(map(str, summary.labels)))] if summary.labels else []
    yield aligned(facts + [(name, f"{size:,}") for name, size in summary.sizes.items()], "<<")
    yield "Settings\n" + aligned(settings, "<<")
    if history := summary.history:
        step = -(-len(history) // _EPOCHS_SHOWN)
        shown = [*history[:-1:step], history[-1]]
        yield "Training\n" + "".join(f"{describe(epoch)}\n" for epoch in shown)
    if summary.transitions:
        yield _transitions(list(map(str, summary.labels)), summary.transitions)
    rows = [
        ("" if rank else label, figure(weight), name)
        for label, features in summary.strongest.items()
        for rank, (name, weight) in enumerate(features)
    ]
    if rows:
        yield "Strongest features\n" + aligned(rows, "<><")
    for name, part in summary.parts.items():
        yield from _sections(part, f" for {name}")


def _transitions(labels: list[str], weights: list[list[float | None]]) -> str:
    """A table if it fits a terminal; else the steps that weigh most either way."""
    from tagloom.tasks.display import aligned, figure

    rows = list(zip([*labels, "(start)"], weights, strict=True))
    if len(labels) <= _WIDEST_TABLE:
        cells = [(name, *("-" if w is None else figure(w) for w in row)) for name, row in rows]
        return "Transitions\n" + output.table([("from \\ to", *labels), *cells])
    steps = sorted(
        ((w, name, labels[y]) for name, row in rows for y, w in enumerate(row) if w), reverse=True
    )
    ends = steps[:10] + steps[10:][-10:]
    listed = aligned([(figure(w), a, "→", b) for w, a, b in ends], "><<<")
    return f"Transitions: the strongest and the weakest (--json has all)\n{listed}"

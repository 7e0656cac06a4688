"""Span schemes: which labels may follow which, and which scheme a corpus uses."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import excerpt, require

OUTSIDE = "O"

_LABEL = re.compile(r"([BIMELSU])(?:[-_](.+))?", re.DOTALL)
# In every scheme, a span goes on from one token to the next only between these marks.
GOES_ON, CONTINUES = "BIM", "IMEL"


class Tag(NamedTuple):
    mark: str
    type: str

    def joins(self, following: "Tag") -> bool:
        return self.mark in GOES_ON and following.mark in CONTINUES and self.type == following.type


EDGE = Tag(OUTSIDE, "")  # stands before and after a sequence


class Scheme(NamedTuple):
    marks: str
    needs_before: str  # the marks that must follow a token of their own type
    needs_after: str  # those that must precede one
    may_precede: str = GOES_ON  # what that token may be
    may_follow: str = CONTINUES

    def has_before(self, before: Tag, tag: Tag) -> bool:
        return tag.mark not in self.needs_before or (
            before.mark in self.may_precede and before.type == tag.type
        )

    def has_after(self, tag: Tag, after: Tag) -> bool:
        return tag.mark not in self.needs_after or (
            after.mark in self.may_follow and after.type == tag.type
        )


SCHEMES = {
    "IOB2": Scheme("BI", "I", ""),
    "IOB1": Scheme("BI", "B", ""),
    "BIOES": Scheme("BIES", "IE", "BI"),
    "BILOU": Scheme("BILU", "IL", "BI"),
    "BMES": Scheme("BMES", "ME", "BM"),
    "IOE2": Scheme("IE", "", "I"),
    "IOE1": Scheme("IE", "", "E"),
}
_OTHER_NAMES = {"IOB": "IOB2", "BIO": "IOB2", "IOBES": "BIOES", "BMEOS": "BMES"}


def tag_of(label: object) -> Tag | None:
    """A label's mark and type, or None if it is no span label."""
    if not isinstance(label, str):
        return None
    match = _LABEL.fullmatch(label)
    return EDGE if label == OUTSIDE else Tag(match[1], match[2] or "") if match else None


def fits(labels: Sequence[object], name: str) -> bool:
    return all(
        (tag := tag_of(label)) and tag.mark in SCHEMES[name].marks + OUTSIDE for label in labels
    )


def legal_steps(labels: Sequence[object], name: str) -> Array:
    """For each label, the labels that may follow; then those that may start, and may end."""
    scheme, tags = SCHEMES[name], [tag_of(label) or EDGE for label in labels]

    def legal(before: Tag, after: Tag) -> bool:
        return scheme.has_before(before, after) and scheme.has_after(before, after)

    rows = [[legal(before, after) for after in tags] for before in [*tags, EDGE]]
    return np.array([*rows, [legal(tag, EDGE) for tag in tags]], np.bool_)


def unreachable(labels: Sequence[object], name: str) -> list[object]:
    """The labels of the types that have no label to open a span with, or none to close it."""
    legal, types = legal_steps(labels, name), [(tag_of(label) or EDGE).type for label in labels]
    opening, closing = (set(itertools.compress(types, row)) for row in legal[-2:])
    return [
        label for label, kind in zip(labels, types, strict=True) if kind not in opening & closing
    ]


def count_ill_formed(labels: Sequence[object], codes: Array, bounds: Array) -> Counter[str]:
    """For each scheme that fits, the sequences in which known labels take an illegal step.

    Unknown labels have negative codes.
    """
    names = [name for name in SCHEMES if labels and fits(labels, name)]
    return Counter({name: _n_breaking(legal_steps(labels, name), codes, bounds) for name in names})


def _n_breaking(legal: Array, codes: Array, bounds: Array) -> int:
    firsts, ends = bounds[:-1][np.diff(bounds) > 0], bounds[1:][np.diff(bounds) > 0]
    before = np.roll(codes, 1)
    before[firsts] = len(legal) - 2
    wrong = (before >= 0) & (codes >= 0) & ~legal[before.clip(0), codes.clip(0)]
    wrong[ends - 1] |= (codes[ends - 1] >= 0) & ~legal[-1, codes[ends - 1].clip(0)]
    return int(np.logical_or.reduceat(wrong, firsts).sum()) if len(firsts) else 0


def best_scheme(
    wanted: Any, labels: Sequence[object], broken: Mapping[str, int]
) -> tuple[str | None, int]:
    """The scheme named or, for "auto", the one that fits best; and how many sequences break it."""
    if wanted == "auto":
        names = [name for name in SCHEMES if fits(labels, name)]
    else:
        name = _OTHER_NAMES.get(str(wanted).upper(), str(wanted).upper())
        require(
            name in SCHEMES,
            f"scheme must be auto, None or one of {', '.join(SCHEMES)}, not {excerpt(wanted)}",
        )
        for label in labels:
            require(fits([label], name), f"the label {excerpt(label)} is not in the scheme {name}")
        names = [name]
    best = min(names, key=broken.__getitem__, default=None)
    return best, broken[best] if best else 0

"""Which rule or dictionary entry settles each joint of a text."""

import itertools
from collections.abc import Iterator

import numpy as np

from tagloom.chain.bmes import CUT, FREE, GLUE, JOIN
from tagloom.core.arrays import Array, code_points
from tagloom.features.text_rules import LETTERS, NUMBERS, PERCENTS
from tagloom.tasks.explanation.observing import text_joints, with_entries, with_links
from tagloom.tasks.segmentation.edits import Edits

_RUNS = {
    PERCENTS: "the rule that keeps a per cent sign with its number",
    NUMBERS: "the rule that keeps a number whole",
    LETTERS: "the rule that keeps an alphabetic word whole",
}
_CLUSTER = "the rule that keeps a grapheme cluster whole"
_WHITESPACE = "the rule that sets whitespace apart"
_LINK = "the rule that keeps a URL or an e-mail address whole"


class Rules:
    """Joint t lies before character t. `joints` is just what the decoder obeys."""

    def __init__(self, text: str, whole_runs: int, edits: Edits) -> None:
        codes, dictionary = code_points(text), edits.rules.view()
        plain, written = text_joints(0, codes), text_joints(whole_runs, codes)
        self.joints = with_entries(dictionary, codes, with_links(codes, written))
        self._of_joint = np.full(len(text) + 1, None, object)
        self._of_character = np.full(len(text), None, object)

        # From the innermost to the outermost: a later name replaces an earlier one.
        for kind, name in _RUNS.items():
            self._name_joined(text_joints(whole_runs & kind, codes) != plain, name)
        self._name_joined(plain == GLUE, _CLUSTER)
        for t in (t for t, character in enumerate(text) if character.isspace()):
            self._name(t, t + 1, _WHITESPACE)
        self._of_joint[:-1][plain == CUT] = _WHITESPACE
        for start, end in _joined(with_links(codes, np.zeros_like(plain)) == JOIN):
            self._name(start, end, _LINK)
        glued = np.where(written == GLUE, GLUE, FREE).astype(np.uint8)
        edges = np.flatnonzero(with_entries(dictionary, codes, glued) == CUT).tolist()
        for start, end in itertools.pairwise([*edges, len(text)]):
            if text[start:end] in edits.entries:
                self._name(start, end, f"the dictionary entry {text[start:end]}")

    def _name_joined(self, joined: Array, name: str) -> None:
        for start, end in _joined(joined):
            self._of_character[start:end] = self._of_joint[start + 1 : end] = name

    def _name(self, start: int, end: int, name: str) -> None:
        """A rule that makes a token of its own. It has no say over glued joints."""
        self._of_character[start:end] = name
        for t in range(start, end + 1):
            if t == len(self.joints) or self.joints[t] != GLUE:
                self._of_joint[t] = name

    def cause(self, t: int) -> str | None:
        if own := self._of_character[t]:
            return own
        sides = [self._of_joint[joint] for joint in (t, t + 1) if 0 < joint < len(self.joints)]
        names = " and ".join(dict.fromkeys(filter(None, sides)))
        return f"a cut beside it, by {names}" if names else None

    def obstacle(self, t: int, begins: bool) -> str | None:
        """What forbids a word to begin at t, or to go on there."""
        forbids = self.joints[t] in ((JOIN, GLUE) if begins else (CUT,))
        return self._of_joint[t] if t and forbids else None


def _joined(joined: Array) -> Iterator[tuple[int, int]]:
    """The stretches of characters that the marked joints hold together."""
    changes = np.flatnonzero(np.diff(joined, prepend=False, append=False)).tolist()
    return ((first - 1, end) for first, end in zip(changes[::2], changes[1::2], strict=True))

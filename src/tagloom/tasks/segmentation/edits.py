"""The words that a user has added to or removed from one segmenter."""

from collections.abc import Collection, Mapping
from typing import Any

from tagloom.core.errors import TagloomError, excerpt
from tagloom.core.limits import LONGEST_ENTRY
from tagloom.features.lexicon import HINT
from tagloom.features.user_dictionary import FORCED, REMOVED, WordRules
from tagloom.formats.model_file import Contents
from tagloom.tasks.segmentation.model import SegmenterModel

Tags = dict[str, str | None]


class Edits:
    """A word is an entry, a hint or removed: whichever it was made last."""

    def __init__(self) -> None:
        self.entries: Tags = {}
        self.hints: Tags = {}
        self.removed: Tags = {}
        self.tags: dict[str, str] = {}  # of the entries and hints that have one
        self.rules = WordRules()

    def add(
        self, words: Mapping[str, str | None], model: SegmenterModel | None, *, hint: bool
    ) -> None:
        for word, tag in words.items():
            if not (tag is None or isinstance(tag, str)):
                raise TagloomError(f"the tag of {excerpt(word)} must be a str, not {excerpt(tag)}")
        words = dict(zip(map(checked_word, words), words.values(), strict=True))
        self._forget(words, model)
        (self.hints if hint else self.entries).update(words)
        self.tags.update((word, tag) for word, tag in words.items() if tag)
        self.rules.mark(words, 0 if hint else FORCED)
        if hint and model:
            model.mark_words(words, HINT)

    def remove(self, words: Collection[str], model: SegmenterModel | None) -> None:
        words = untagged = dict.fromkeys(map(checked_word, words))
        self._forget(words, model)
        self.removed.update(untagged)
        self.rules.mark(words, REMOVED)

    def _forget(self, words: Collection[str], model: SegmenterModel | None) -> None:
        if model and self.hints:
            model.mark_words([word for word in words if word in self.hints], HINT, on=False)
        groups: list[dict[str, Any]] = [self.entries, self.hints, self.removed, self.tags]
        for group in filter(None, groups):
            for word in words:
                group.pop(word, None)

    def fields(self) -> dict[str, Any]:
        return {"entries": self.entries, "hints": self.hints, "removed": list(self.removed)}

    @classmethod
    def from_contents(cls, contents: Contents) -> "Edits":
        """The hints are in the saved lexicon already, so no model is touched."""
        edits = cls()
        edits.add(contents.field("entries", dict), None, hint=False)
        edits.add(contents.field("hints", dict), None, hint=True)
        edits.remove(contents.strings("removed"), None)
        return edits


def checked_word(word: object) -> str:
    """A word without whitespace at its ends, such as the newline of the line that it came from."""
    if not isinstance(word, str) or not (stripped := word.strip()):
        raise TagloomError(f"a word must be a str that is not blank, not {excerpt(word)}")
    if len(stripped) > LONGEST_ENTRY:
        raise TagloomError(f"{excerpt(word)} is over the limit of {LONGEST_ENTRY} characters")
    return stripped

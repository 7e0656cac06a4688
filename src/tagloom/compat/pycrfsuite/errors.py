"""Errors of the types that python-crfsuite's callers catch. Each is a `TagloomError` too."""

import contextlib
from collections.abc import Iterator

from tagloom.core.errors import TagloomError


class CRFSuiteError(TagloomError):
    """Training failed, or its model could not be saved."""

    code = -(2**31)  # CRFSUITEERR_UNKNOWN


class ItemError(TagloomError, TypeError):
    """An item or a label has an unusable type or value."""


class StateError(TagloomError, RuntimeError):
    """The tagger has no model, or its model has no such label."""


@contextlib.contextmanager
def raising(kind: type[TagloomError]) -> Iterator[None]:
    try:
        yield
    except TagloomError as error:
        raise kind(str(error)) from error.__cause__

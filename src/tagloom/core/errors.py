"""The errors that a user's input can cause, and how such input is shown."""

_CONTROLS = [code for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"]
_ESCAPES = {code: f"\\u{code:04x}" for code in _CONTROLS}


class TagloomError(ValueError):
    """Bad input: the message names where it is and what is wrong with it."""


class NotFittedError(TagloomError, AttributeError):
    """An estimator was used before it was trained or loaded."""


class UnavailableError(TagloomError, AttributeError):
    """A model was asked for something that its kind does not give."""


class ClusterError(TagloomError):
    """A cluster could not go on with a run. The passes so far are kept."""


def require(condition: object, problem: str) -> None:
    """Raise `TagloomError(problem)` unless `condition` holds."""
    if not condition:
        raise TagloomError(problem)


def excerpt(value: object, length: int = 60) -> str:
    """A short `repr` for a message. Control characters come out escaped."""
    shown = repr(value)
    return shown if len(shown) <= length else shown[: length - 1] + "…"


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a terminal does not obey them."""
    return text.translate(_ESCAPES)

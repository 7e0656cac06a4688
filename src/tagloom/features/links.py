"""URLs and e-mail addresses, which stay whole. Only their ASCII part is recognised."""

import string

import numpy as np

from tagloom.core.arrays import Array
from tagloom.features.text_rules import bind
from tagloom.native.jit import inline, subroutine

_ALPHANUMERIC, _HOST, _MAILBOX, _PATH, _OPENS_PATH, _TRAILING, _LETTER = (1 << k for k in range(7))


def _character_sets() -> Array:
    alphanumeric = string.ascii_letters + string.digits
    sets = np.zeros(129, np.int64)  # The last stands for all that is not ASCII.
    for bit, members in {
        _ALPHANUMERIC: alphanumeric,
        _LETTER: string.ascii_letters,
        _HOST: alphanumeric + ".-",
        _MAILBOX: alphanumeric + ".-_%+",
        _PATH: alphanumeric + ".-_%+~:/?#[]@!$&'()*,;=",
        _OPENS_PATH: "/:?#",
        _TRAILING: ".,;:!?'([",  # more likely the sentence's punctuation than the link's end
    }.items():
        sets[list(members.encode())] |= bit
    return sets


def _packed(text: str) -> int:
    return int.from_bytes(text.encode())


_SETS = _character_sets()
_DOMAINS = np.array([_packed(name) for name in "com cn org net edu gov io hk tw jp uk".split()])
_WWW, _SLASHES = _packed("www."), _packed("://")
_DOT, _AT, _HYPHEN, _SLASH = map(ord, ".@-/")
_OPEN_ROUND, _CLOSE_ROUND, _OPEN_SQUARE, _CLOSE_SQUARE = map(ord, "()[]")


@subroutine
def mark_links(codes: Array, joints: Array) -> None:
    start = 0
    while start < len(codes):
        if not _is(codes, start, _ALPHANUMERIC):
            start += 1
            continue
        stop = _skip(codes, start, _MAILBOX)
        end = start
        if _spelling(codes, stop, stop + 3) == _SLASHES:
            start = stop
            while _is(codes, start - 1, _ALPHANUMERIC):
                start -= 1
            end = _path_end(codes, stop)
        elif _spelling(codes, stop, stop + 1) == _AT:
            host_end, last_dot, _ = _host(codes, stop + 1)
            end = host_end if last_dot > stop + 1 else start
        else:
            host_end, last_dot, n_dots = _host(codes, start)
            # A path makes any name a host, as in t.co/x, and any four numbers; but not 3.5/10.
            has_path = _is(codes, host_end, _OPENS_PATH) and _is(codes, host_end + 1, _ALPHANUMERIC)
            is_name = host_end - last_dot > 2 and _is(codes, last_dot + 1, _LETTER)
            known = has_path and (n_dots == 3 or (is_name and codes[host_end] == _SLASH))
            known |= _spelling(codes, start, start + 4) == _WWW
            for k in range(len(_DOMAINS)):
                known |= _spelling(codes, last_dot + 1, host_end) == _DOMAINS[k]
            if known and last_dot > start:
                goes_on = _is(codes, host_end, _OPENS_PATH)
                end = _path_end(codes, host_end) if goes_on else host_end
        if end > start:
            bind(joints, start, end)
        start = max(stop, end)


@inline
def _is(codes: Array, t: int, members: int) -> bool:
    return 0 <= t < len(codes) and _SETS[min(codes[t], 128)] & members != 0


@inline
def _skip(codes: Array, t: int, members: int) -> int:
    """The end of a run. An ellipsis ends it too."""
    while _is(codes, t, members) and not (t + 1 < len(codes) and codes[t] == codes[t + 1] == _DOT):
        t += 1
    return t


@subroutine
def _spelling(codes: Array, start: int, end: int) -> int:
    """Up to four ASCII characters in lower case, as `_packed` gives them; otherwise 0."""
    packed = 0
    if end - start <= 4 and end <= len(codes):
        for t in range(start, end):
            code = min(codes[t], 128)
            packed = packed << 8 | (code | 32 if _SETS[code] & _ALPHANUMERIC else code)
    return packed


@subroutine
def _host(codes: Array, start: int) -> tuple[int, int, int]:
    """Where a host name ends, where its last dot is (`start` if it has none), and their number."""
    end, last_dot, n_dots = start, start, 0
    while _is(codes, end, _HOST):
        if codes[end] == _DOT:
            if not _is(codes, end + 1, _ALPHANUMERIC):
                break
            last_dot, n_dots = end, n_dots + 1
        end += 1
    while end > start and codes[end - 1] == _HYPHEN:
        end -= 1
    return end, last_dot, n_dots


@subroutine
def _path_end(codes: Array, start: int) -> int:
    """Where a URL ends: before a bracket that it did not open, and before final punctuation."""
    end, depth = start, 0
    while _is(codes, end, _PATH):
        depth += codes[end] == _OPEN_ROUND or codes[end] == _OPEN_SQUARE
        depth -= codes[end] == _CLOSE_ROUND or codes[end] == _CLOSE_SQUARE
        if depth < 0:
            break
        end += 1
    while end > start and _is(codes, end - 1, _TRAILING):
        end -= 1
    return end

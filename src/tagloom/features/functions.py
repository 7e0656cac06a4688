"""Features as the textbooks give them: Python functions, each with one weight."""

import inspect
import itertools
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from tagloom.core.arrays import offsets_of
from tagloom.core.errors import excerpt, require
from tagloom.core.inputs import finite_number, items_of
from tagloom.core.rows import Corpus, Rows
from tagloom.features.source import Batch, tamed

Function = Callable[..., Any]

_PLAIN = frozenset([bool, int, float])


class FeatureFunctions:
    """State functions `s(y, x, i)` and transition functions `t(y_prev, y, x, i)`.

    x is a whole sequence as it was given, and i a position in it. Transition functions are called
    from i = 1. Each returns a number or a bool. Each is called once for every position and every
    label or pair of labels, before training starts. The model has no other weights.
    """

    expected = "a sequence"
    has_transitions = False

    def __init__(self, state: Iterable[Function] = (), transition: Iterable[Function] = ()) -> None:
        self.state = list(items_of(state, "state", "a list of functions"))
        self.transition = list(items_of(transition, "transition", "a list of functions"))
        require(self.state or self.transition, "FeatureFunctions needs at least one function")
        for function in self.state + self.transition:
            require(callable(function), f"{excerpt(function)} is not a function")

    def __repr__(self) -> str:
        return f"FeatureFunctions({len(self.state)} state, {len(self.transition)} transition)"

    def names(self) -> list[list[str]]:
        """The names of the state functions, and of the transition functions."""
        return [list(map(function_name, functions)) for functions in (self.state, self.transition)]

    def corpus(self, batch: Batch, labels: Sequence[Any]) -> Corpus:
        """Rows for the layout that `shared_weights` makes."""
        return Corpus(
            batch.bounds,
            _rows(batch, self.state, labels, 1),
            _rows(batch, self.transition, labels, 2),
        )


def function_name(function: Function) -> str:
    """Functions made in a loop share a name, so the plain values that each holds come with it."""
    inner = getattr(function, "func", function)  # of a functools.partial
    held = [*getattr(function, "args", ()), *getattr(function, "keywords", {}).values()]
    if isinstance(inner, FunctionType) and "<" in inner.__qualname__:
        held += inner.__defaults__ or ()
        held += inspect.getclosurevars(inner).nonlocals.values()
        if inner.__name__ == "<lambda>":
            held += (value for value in inner.__code__.co_consts if isinstance(value, str))
    plain = [value for value in held if _is_plain(value)]
    return getattr(inner, "__name__", type(inner).__name__) + (repr(plain) if plain else "")


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if type(value) is tuple else type(value) in (str, int, float)


def _rows(batch: Batch, functions: list[Function], labels: Sequence[Any], order: int) -> Rows:
    slots = list(itertools.product(labels, repeat=order))
    lengths: list[int] = []
    attributes: list[int] = []
    values: list[float] = []
    for x in batch.given:
        for i in range(len(x)):
            try:
                results = (
                    [f(y, x, i) for f in functions for y in labels]
                    if order == 1
                    else [f(p, y, x, i) for f in functions for p, y in slots if i]
                )
            except Exception as error:
                error.add_note(str(batch.fault(len(lengths), "in a feature function")))
                raise
            # Only False and 0 may be passed over: None, say, is a fault.
            active = list(range(len(results)))
            if _PLAIN.issuperset(map(type, results)):
                active = list(itertools.compress(active, results))
            numbers = [finite_number(results[k]) for k in active]
            if None in numbers:
                k = active[numbers.index(None)]
                culprit = (
                    f"{function_name(functions[k // len(slots)])} (function {k // len(slots)})"
                )
                raise batch.fault(
                    len(lengths), f"{culprit} gave {excerpt(results[k])}, not a finite number"
                )
            attributes += itertools.compress(active, numbers)
            values += filter(None, numbers)
            lengths.append(len(numbers) - numbers.count(0))
    offsets = offsets_of(lengths).astype(np.uint32)
    return Rows(offsets, np.array(attributes, np.int32), tamed(np.array(values, np.float64)))

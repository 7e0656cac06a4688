"""The decorators that every kernel goes through.

Kernels make no arrays of Numba's: callers pass in their scratch, or it comes from `memory`. So
Numba's reference counting can be off, and handing arrays from kernel to kernel costs nothing.
"""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

from tagloom.native.objects import LENT, OBJECT
from tagloom.native.pipeline import InnerCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels take types and constants from these packages, and from files that have kernels.
_KERNEL_LAYERS = ("core", "native", "chain", "features")
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    return _cached(function, nogil=True)


def gil_kernel(function: Function) -> Function:
    """Compile a function that Python calls and that uses CPython's C API."""
    return _cached(function, nogil=False)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call, into each of its callers."""
    return _internal(function, forceinline=True)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call, and that is too long to repeat in each."""
    return _internal(function, forceinline=False)


def _internal(function: Function, *, forceinline: bool) -> Function:
    own = {"forceinline": forceinline, "no_cpython_wrapper": True, "pipeline_class": InnerCompiler}
    dispatcher = numba.njit(**own, **_OPTIONS)(function)
    resolve = dispatcher.get_call_template
    # Numba would compile the function again for each constant argument and each size of integer.
    dispatcher.get_call_template = lambda args, named: resolve(tuple(map(_widened, args)), named)
    return cast(Function, dispatcher)


def _widened(kind: Any) -> Any:
    kind = OBJECT if kind == LENT else numba.types.unliteral(kind)
    is_narrow = isinstance(kind, numba.types.Integer) and kind.bitwidth < 64
    return numba.types.int64 if is_narrow else kind


def _cached(function: Function, *, nogil: bool) -> Function:
    dispatcher = numba.njit(nogil=nogil, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    try:
        dispatcher._cache = _SourceKeyedCache(function)
    except RuntimeError:  # Numba found no folder that it may write to.
        dispatcher._cache = _NoCache()
    return cast(Function, dispatcher)


class _SourceKeyedCache(FunctionCache):
    """A cache that goes stale when any source that kernels use changes, not just their own."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class first imports all of Numba's implementations, and SciPy with them.
        # Only compiling needs those, and they take longer than the rest of start-up.
        self._select(signature, context.codegen())
        compiled = None
        with contextlib.suppress(Exception):  # A damaged entry is compiled again.
            compiled = self._load_overload(signature, context)
        if compiled is None:
            _announce_compilation()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._select(signature, compiled.codegen)
        with contextlib.suppress(OSError):  # A full disk costs only the next start's time.
            self.flush()
            self._save_overload(signature, compiled)

    def _select(self, signature: Any, codegen: Any) -> None:
        # An index of its own for each variant: with a shared one, two processes that compile
        # different signatures at once can claim the same data file.
        variant = repr((signature, codegen.magic_tuple(), numba.config.BOUNDSCHECK, sys.version))
        digest = hashlib.sha256(variant.encode()).hexdigest()[:16]
        name = f"{self._py_func.__name__}-{digest}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, _sources_digest())


class _NoCache(NullCache):
    def load_overload(self, signature: Any, context: Any) -> None:
        _announce_compilation()


@functools.cache
def _sources_digest() -> str:
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for source in sorted(package.rglob("*.py")):
        text = source.read_bytes()
        if source.parent.name in _KERNEL_LAYERS or b"tagloom.native" in text:
            digest.update(text)
    return digest.hexdigest()


@functools.cache
def _announce_compilation() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("tagloom: compiling for this machine, which takes a few seconds", file=sys.stderr)

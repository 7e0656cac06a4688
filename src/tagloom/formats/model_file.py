"""The one file format for every estimator: a safetensors file with a header and a checksum.

`header` is UTF-8 JSON with the format's version, the kind of estimator and all that is not an
array. `checksum` is a SHA-256 over the name, type, shape and bytes of every other tensor.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import safetensors.numpy

from tagloom.core.arrays import Array, within
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.limits import LARGEST_WEIGHT
from tagloom.formats.text import PathLike, path_of, reporting_os_errors

VERSION = 1
CRFSUITE_MAGIC = b"lCRF"  # opens the one other format that loads

Value = TypeVar("Value")


class Contents(NamedTuple):
    """A model's fields and arrays. The accessors check what they hand out."""

    fields: dict[str, Any]
    arrays: dict[str, Array]

    @classmethod
    def nesting(cls, parts: dict[str, "Contents"]) -> "Contents":
        arrays = {
            f"{name}/{key}": array for name, part in parts.items() for key, array in part[1].items()
        }
        return cls({name: part.fields for name, part in parts.items()}, arrays)

    def nested(self, name: str) -> "Contents":
        own = [key for key in self.arrays if key.startswith(f"{name}/")]
        return Contents(self.field(name, dict), {k[len(name) + 1 :]: self.arrays[k] for k in own})

    def field(self, name: str, kind: type[Value]) -> Value:
        require(type(self.fields.get(name)) is kind, f"its field {name!r} is missing or malformed")
        return self.fields[name]

    def require_model(self, kind: str) -> None:
        held = self.field("kind", str)
        require(held == kind, f"it holds a {excerpt(held)} model, not a {kind}")
        require(self.arrays, "it holds no weights")

    def strings(self, name: str) -> list[str]:
        values = self.field(name, list)
        require(all(type(value) is str for value in values), f"its field {name!r} is malformed")
        return values

    def array(self, name: str, dtype: Any, *, columns: int | None = None) -> Array:
        array, row = self.arrays.get(name), () if columns is None else (columns,)
        if array is None or array.dtype != dtype or array.ndim == 0 or array.shape[1:] != row:
            raise TagloomError(f"its array {name!r} is missing or malformed")
        return array

    def weights(self, name: str, dtype: Any = None, *, columns: int | None = None) -> Array:
        """With no `dtype`, single and double precision both do."""
        if dtype is None:
            is_single = name in self.arrays and self.arrays[name].dtype == np.float32
            dtype = np.float32 if is_single else np.float64
        array = self.array(name, dtype, columns=columns)
        bound = LARGEST_WEIGHT[array.dtype.name]
        require(within(array, -bound, bound), "a weight is too large, or not a number")
        return array


def compact(weights: Array) -> Array:
    """Weights in single precision, if that loses nothing."""
    if within(weights, -LARGEST_WEIGHT["float32"], LARGEST_WEIGHT["float32"]):
        single = weights.astype(np.float32)
        return single if np.array_equal(single, weights) else weights
    return weights


def pack(contents: Contents) -> bytes:
    header = json.dumps({"version": VERSION} | contents.fields, ensure_ascii=False, default=_plain)
    tensors = {name: np.ascontiguousarray(array) for name, array in contents.arrays.items()}
    tensors["header"] = np.frombuffer(header.encode("utf-8", "surrogatepass"), np.uint8)
    tensors["checksum"] = np.frombuffer(_checksum(tensors), np.uint8)
    return safetensors.numpy.save(tensors)


def unpack(data: bytes) -> Contents:
    try:
        tensors = safetensors.numpy.load(data)
        checksum = tensors.pop("checksum").tobytes()
        intact = checksum == _checksum(tensors)
        fields = json.loads(tensors.pop("header").tobytes()) if intact else {}
    except (safetensors.SafetensorError, KeyError, ValueError, RecursionError):
        raise TagloomError("it is cut short, damaged, or not a tagloom model") from None
    require(intact, "it is damaged: the checksum does not match")
    require(isinstance(fields, dict), "its header is malformed")
    contents = Contents(fields, tensors)
    version = contents.field("version", int)
    require(version == VERSION, f"its format is version {version}: upgrade tagloom to read it")
    return contents


def _plain(value: object) -> object:
    """Settings often arrive as NumPy scalars, from a parameter search."""
    if isinstance(value, np.generic):
        return value.item()
    raise TagloomError(f"a setting of type {type(value).__name__} cannot be saved")


def _checksum(tensors: dict[str, Array]) -> bytes:
    digest = hashlib.sha256()
    for name, array in sorted(tensors.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.data)
    return digest.digest()


@contextlib.contextmanager
def opened(path: PathLike, parse: Callable[[bytes], Contents]) -> Iterator[Contents]:
    """A file's contents. A `TagloomError` raised while they are in use gets the file's name."""
    with reporting_os_errors(path):
        data = path_of(path).read_bytes()
    try:
        yield parse(data)
    except TagloomError as error:
        raise TagloomError(f"{path}: cannot load this model: {error}") from None


def write(path: PathLike, data: bytes) -> None:
    """Replace the file at `path` in one step, so that it is always either the old or the new."""
    with reporting_os_errors(path), _draft(path) as (draft, target):
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_writable(path: PathLike) -> None:
    """Fail now if `write` would, for want of a folder or of permission."""
    with reporting_os_errors(path), _draft(path):
        pass


@contextlib.contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """A new, empty file beside the target, no more readable than the target; and the target."""
    target = path_of(path).resolve()
    require(target.is_file() or not target.exists(), f"{path}: not a regular file")
    require(os.access(target, os.W_OK) or not target.exists(), f"{path}: this file is read-only")
    draft = target.with_name(f".tagloom-{os.urandom(8).hex()}.tmp")
    draft.touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666, exist_ok=False)
    try:
        yield draft, target
    finally:
        draft.unlink(missing_ok=True)

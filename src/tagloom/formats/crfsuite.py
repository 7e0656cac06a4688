"""CRFsuite's binary model file. A file is untrusted: every offset and count is checked."""

import struct
from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, offsets_of, within
from tagloom.core.errors import require
from tagloom.core.limits import LARGEST_WEIGHT, MOST_LABELS
from tagloom.features.names import Names
from tagloom.formats import cqdb
from tagloom.formats.model_file import CRFSUITE_MAGIC

STATE, TRANSITION = 0, 1
# The source is an attribute or the previous label, and the target a label.
FEATURE = np.dtype([("type", "<u4"), ("source", "<u4"), ("target", "<u4"), ("weight", "<f8")])

_HEADER, _CHUNK = struct.Struct("<4sI4s9I"), struct.Struct("<4s2I")


class Header(NamedTuple):
    magic: bytes
    size: int
    type: bytes
    version: int
    num_features: int  # always 0
    num_labels: int
    num_attrs: int
    off_features: int
    off_labels: int
    off_attrs: int
    off_labelrefs: int
    off_attrrefs: int


class Model(NamedTuple):
    labels: list[str]
    attributes: Names
    features: Array  # of `FEATURE`, sorted by type, source and target


def header_of(data: bytes) -> Header:
    require(
        len(data) > _HEADER.size and data.startswith(CRFSUITE_MAGIC), "it is not a CRFsuite model"
    )
    header = Header._make(_HEADER.unpack_from(data))
    require((header.type, header.version) == (b"FOMC", 100), "it is of an unknown CRFsuite version")
    require(header.size <= len(data), "it is cut short")
    require(0 < header.num_labels <= MOST_LABELS, f"it must have from 1 to {MOST_LABELS} labels")
    return header


def read(data: bytes) -> Model:
    header = header_of(data)
    whole = np.frombuffer(data, np.uint8, header.size)
    count = _count(whole, header.off_features, b"FEAT", FEATURE.itemsize)
    features = np.frombuffer(data, FEATURE, count, header.off_features + _CHUNK.size)
    labels = cqdb.read(whole[header.off_labels :], header.num_labels).strings()
    attributes = cqdb.read(whole[header.off_attrs :], header.num_attrs)
    bound = LARGEST_WEIGHT["float64"]
    require(
        within(features["type"], STATE, TRANSITION)
        and within(features["target"], 0, len(labels) - 1)
        and within(features["weight"], -bound, bound)
        and len(set(labels)) == len(labels),
        "its features are malformed",
    )
    for kind, offset, magic, n_sources in (
        (TRANSITION, header.off_labelrefs, b"LFRF", len(labels)),
        (STATE, header.off_attrrefs, b"AFRF", header.num_attrs),
    ):
        own = np.flatnonzero(features["type"] == kind)
        require(within(features["source"][own], 0, n_sources - 1), "a feature has no source")
        require(_count(whole, offset, magic, 4) >= n_sources, "a list of features is missing")
        own = own[np.argsort(features["source"][own], kind="stable")]
        _check_lists(whole, offset, own, np.bincount(features["source"][own], minlength=n_sources))
    order = np.lexsort([features[name] for name in ("target", "source", "type")])
    return Model(labels, attributes, features[order])


def _count(whole: Array, offset: int, magic: bytes, item_size: int) -> int:
    """The number of items in a chunk."""
    require(offset + _CHUNK.size <= len(whole), "an offset points outside it")
    found, size, count = _CHUNK.unpack_from(whole.data, offset)
    require(
        found == magic and _CHUNK.size + count * item_size <= size <= len(whole) - offset,
        f"its {magic.decode()} chunk is malformed",
    )
    return count


def _check_lists(whole: Array, offset: int, ids: Array, counts: Array) -> None:
    """CRFsuite finds features through these lists, so they must say what the features do."""
    lists = cqdb.integers_at(whole, offset + _CHUNK.size + 4 * np.arange(len(counts)))
    places = (lists + 4 - 4 * offsets_of(counts)[:-1]).repeat(counts) + 4 * np.arange(len(ids))
    require(
        np.array_equal(cqdb.integers_at(whole, lists), counts)
        and np.array_equal(cqdb.integers_at(whole, places), ids),
        "its lists of features do not match its features",
    )


def write(model: Model) -> bytes:
    labels, attributes, features = model
    n_attributes = len(attributes.starts) - 1
    parts = [
        _CHUNK.pack(b"FEAT", _CHUNK.size + features.nbytes, len(features)) + features.tobytes(),
        cqdb.write(Names.of(labels)),
        cqdb.write(attributes),
    ]
    parts[-1] += bytes(-sum(map(len, parts)) % 4)
    for magic, kind, n_sources in (
        (b"LFRF", TRANSITION, len(labels)),
        (b"AFRF", STATE, n_attributes),
    ):
        ids = np.flatnonzero(features["type"] == kind)
        counts = np.bincount(features["source"][ids], minlength=n_sources)
        n_offsets = n_sources + 2 * (kind == TRANSITION)
        lists = _CHUNK.size + 4 * (n_offsets + offsets_of(counts + 1))
        offsets = np.pad(
            _HEADER.size + sum(map(len, parts)) + lists[:-1], (0, n_offsets - n_sources)
        )
        body = np.concatenate([offsets, np.insert(ids, offsets_of(counts)[:-1], counts)])
        require(within(body, 0, 2**32 - 1), "CRFsuite's format cannot hold a model over 4 GB")
        parts.append(_CHUNK.pack(magic, lists[-1], n_offsets) + body.astype("<u4").tobytes())
    *starts, size = (_HEADER.size + offsets_of(map(len, parts))).tolist()
    header = Header(CRFSUITE_MAGIC, size, b"FOMC", 100, 0, len(labels), n_attributes, *starts)
    return b"".join([_HEADER.pack(*header), *parts])

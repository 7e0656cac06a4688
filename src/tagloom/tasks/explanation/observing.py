"""What a segmenter sees in a text, and what its rules do there, handed over to Python."""

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.rows import Rows
from tagloom.features.characters import (
    BYTES_PER_OBSERVED,
    N_BASIC,
    N_FURTHER,
    SLACK,
    CharacterTables,
    basic_attribute,
    carve_observation,
    further_attributes,
    observe_ngrams,
    observe_words,
)
from tagloom.features.lexicon import EVERY_PART
from tagloom.features.links import mark_links
from tagloom.features.text_rules import mark_joints
from tagloom.features.unicode import Unicode, unicode
from tagloom.features.user_dictionary import DictionaryView, mark_entries
from tagloom.native.jit import kernel


def character_rows(tables: CharacterTables, codes: Array) -> Rows:
    """The attributes of each character. Unlike training's rows, these add nothing to a model."""
    attributes = np.empty((len(codes), N_BASIC + N_FURTHER * tables.full), np.int32)
    _observe(tables, codes, _block_for(codes), attributes)
    offsets = np.arange(len(codes) + 1, dtype=np.uint32) * attributes.shape[1]
    return Rows(offsets, attributes.ravel(), np.empty(0, np.float32))


def text_joints(whole_runs: int, codes: Array) -> Array:
    joints = np.empty(len(codes), np.uint8)
    _mark_text(unicode(), whole_runs, codes, joints)
    return joints


def with_links(codes: Array, joints: Array) -> Array:
    _mark_links(codes, joints := joints.copy())
    return joints


def with_entries(dictionary: DictionaryView, codes: Array, joints: Array) -> Array:
    _mark_entries(dictionary, codes, _block_for(codes), joints := joints.copy())
    return joints


def _block_for(codes: Array) -> Array:
    return np.empty(BYTES_PER_OBSERVED * (len(codes) + SLACK), np.uint8)


@kernel
def _observe(tables: CharacterTables, codes: Array, block: Array, attributes: Array) -> None:
    seen = carve_observation(block, 0, len(codes))
    observe_ngrams(tables, codes, seen)
    observe_words(tables, EVERY_PART, len(codes), seen)
    for t in range(len(codes)):
        for k in range(N_BASIC):
            attributes[t, k] = basic_attribute(seen, t, k)
        if tables.full:
            for k, attribute in enumerate(further_attributes(seen, t)):
                attributes[t, N_BASIC + k] = attribute


@kernel
def _mark_text(tables: Unicode, whole_runs: int, codes: Array, joints: Array) -> None:
    mark_joints(tables, whole_runs, codes, joints)


@kernel
def _mark_links(codes: Array, joints: Array) -> None:
    mark_links(codes, joints)


@kernel
def _mark_entries(dictionary: DictionaryView, codes: Array, block: Array, joints: Array) -> None:
    seen = carve_observation(block, 0, len(codes))
    mark_entries(dictionary, codes, joints, seen.walks, seen.reach)

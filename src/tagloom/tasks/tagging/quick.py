"""From one sequence to its list of labels in one compiled call.

These kernels only chain the steps that a batch takes. They give None for whatever is unusual,
such as a subclass of `dict` or a fault, and leave that to the general route.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain.model import Chain, width_of
from tagloom.chain.scores import Lattice, score_states
from tagloom.chain.viterbi import viterbi
from tagloom.core.arrays import Array
from tagloom.core.rows import Corpus, Rows
from tagloom.features import items, template, words
from tagloom.features.atoms import Tokens
from tagloom.features.names import Names, has_nul
from tagloom.features.source import DONE, NO_ROOM
from tagloom.features.tokens import copy_tokens, measure_tokens
from tagloom.features.vocabulary import look_up
from tagloom.native import cpython
from tagloom.native.bound import bound_kernel, unpin
from tagloom.native.cpython import EXACT_TYPES, LIST, STR
from tagloom.native.jit import inline, subroutine
from tagloom.native.memory import (
    SPARE,
    allocate,
    carve,
    carve_like,
    first_line_of,
    on_stack,
    release,
)
from tagloom.tasks.encoders import Encoder, WordEncoder

Quick = Callable[[Any], list[Any] | None]

LONGEST = 2000  # The general route releases the GIL, which matters for longer sequences.
_BYTES_PER_NAME, _PADDING = 48, 256


class _Model(NamedTuple):
    chain: Chain
    no_rows: Rows
    labels: Array  # for `object_in`; None comes last
    exact: Array


def quick_tagger(encoder: Encoder, chain: Chain, labels: Array) -> Quick | None:
    """`labels` is an array of objects, which the caller must keep."""
    table = cpython.addresses_of([*labels, None])
    model = _Model(chain, Rows.none(chain.weights.dtype), table, EXACT_TYPES)
    if isinstance(encoder, WordEncoder):
        return _tag_words((model, encoder.features.tables(grow=False)))
    if isinstance(encoder.source, items.Items):
        return _tag_items((model, encoder.vocabularies[0].view(), encoder.source.ends_at_nul))
    if encoder.source.takes_cells_as_they_are and not encoder.source.edges.n_names:
        return _tag_rows((model, encoder.vocabularies[0].view(), encoder.source.states))
    return None


@inline
def _length(model: _Model, sequence: object) -> int:
    """-1 for anything that is left to the general route."""
    length = cpython.list_length(sequence) if cpython.type_id(sequence) == model.exact[LIST] else -1
    return length if length <= LONGEST else -1


@bound_kernel
def _tag_words(pinned: Any, sequence: object) -> object:
    model, tables = unpin(pinned)
    length, n_patterns = _length(model, sequence), len(tables.patterns)
    if length <= 0:
        return _or_none(model, cpython.null() if length else cpython.new_list(0))
    n_scratch, labels = words.scratch_size(length, n_patterns), cpython.null()
    spare = on_stack(SPARE)
    (block,) = allocate(length * (20 + 4 * n_patterns) + 4 * n_scratch + _PADDING, spare)
    if len(block):
        starts, at = carve(block, 0, 2 * length + 1, np.int64)
        offsets, at = carve(block, at, length + 1, np.uint32)
        found, at = carve(block, at, length * n_patterns, np.int32)
        scratch, _ = carve(block, at, n_scratch, np.int32)
        if measure_tokens(sequence, model.exact, starts):
            rest = on_stack(1024)
            (text,) = allocate(4 * starts[-1] + 1, rest)
            if len(text):
                tokens, offsets[0] = Tokens(carve(text, 0, starts[-1], np.int32)[0], starts), 0
                copy_tokens(sequence, model.exact, tokens)
                words.write_rows(tables, tokens, 0, False, scratch, offsets, found)
                no_rows = model.no_rows
                labels = _best_labels(model, Rows(offsets, found, no_rows.values, no_rows.window))
            release(text, rest)
    release(block, spare)
    return _or_none(model, labels)


@bound_kernel
def _tag_items(pinned: Any, sequence: object) -> object:
    model, vocabulary, ends_at_nul = unpin(pinned)
    length, labels = _length(model, sequence), cpython.null()
    if length <= 0:
        return _or_none(model, cpython.null() if length else cpython.new_list(0))
    room, status, spare = 128 * length, NO_ROOM, on_stack(SPARE)
    while status == NO_ROOM:
        size = room * (28 + _BYTES_PER_NAME) + 4 * length + 8 * items.SCRATCH + _PADDING
        (block,) = allocate(size, spare)
        if len(block) == 0:
            break
        data, at = carve(block, 0, room * _BYTES_PER_NAME, np.uint8)
        starts, at = carve(block, at, room + 1, np.int64)
        hashes, at = carve(block, at, room, np.int64)
        values, at = carve(block, at, room, np.float64)
        found, at = carve(block, at, room, np.int32)
        offsets, at = carve(block, at, length + 1, np.uint32)
        scratch, _ = carve(block, at, items.SCRATCH, np.intp)
        names = Names(data, starts)
        status, _ = items.read_items(sequence, model.exact, scratch, offsets, names, values)
        if status == DONE and not (ends_at_nul and has_nul(names, offsets[length])):
            look_up(vocabulary, names, False, hashes, found[: offsets[length]])
            labels = _best_labels(model, Rows(offsets, found, values, model.no_rows.window))
        release(block, spare)
        room *= 4
    return _or_none(model, labels)


@bound_kernel
def _tag_rows(pinned: Any, sequence: object) -> object:
    model, vocabulary, program = unpin(pinned)
    length, labels = _length(model, sequence), cpython.null()
    if length <= 0:
        return _or_none(model, cpython.null() if length else cpython.new_list(0))
    n_cells, n_names, spare = (
        length * len(program.columns),
        length * program.n_names,
        on_stack(SPARE),
    )
    room = (n_cells + n_names + 1) * _BYTES_PER_NAME  # Longer names take the general route.
    (block,) = allocate(2 * room + 8 * n_cells + 20 * n_names + 4 * length + _PADDING, spare)
    if len(block):
        text, at = carve(block, 0, room, np.uint8)
        data, at = carve(block, at, room, np.uint8)
        text_starts, at = carve(block, at, n_cells + 1, np.int64)
        starts, at = carve(block, at, n_names + 1, np.int64)
        hashes, at = carve(block, at, n_names, np.int64)
        found, at = carve(block, at, n_names, np.int32)
        offsets, at = carve(block, at, length + 1, np.uint32)
        bounds, at = carve(block, at, 2, np.int64)
        scratch, _ = carve(block, at, 1, np.intp)
        cells, names = template.Pieces(text, text_starts), Names(data, starts)
        bounds[0], bounds[1] = 0, length
        status = template.read_cells(sequence, program.columns, model.exact, STR, scratch, cells)
        if status == DONE and template.expand(program, cells, bounds, names):
            look_up(vocabulary, names, False, hashes, found)
            for t in range(length + 1):
                offsets[t] = t * program.n_names
            no_rows = model.no_rows
            labels = _best_labels(model, Rows(offsets, found, no_rows.values, no_rows.window))
    release(block, spare)
    return _or_none(model, labels)


@subroutine
def _best_labels(model: _Model, rows: Rows) -> object:
    """Null if no path is permitted, or memory has run out."""
    chain, length, labels = model.chain, len(rows.offsets) - 1, cpython.null()
    width, weights = width_of(chain), chain.weights
    spare = on_stack(SPARE)
    (block,) = allocate((2 * length + chain.n_labels) * width * 8 + 4 * length + _PADDING, spare)
    if len(block):
        states, at = carve_like(block, first_line_of(block), length * width, weights)
        edges, at = carve_like(block, at, chain.n_labels * width, weights)
        forward, at = carve_like(block, at, length * width, weights)
        path, at = carve(block, at, length, np.int32)
        corpus = Corpus(carve(block, at, 0, np.int64)[0], rows, model.no_rows)
        score_states(chain, rows, 0, length, states)
        if viterbi(chain, corpus, 0, length, Lattice(states, edges, forward), path):
            labels = cpython.new_list(length)
            for t in range(0 if cpython.is_null(labels) else length):
                cpython.put_item(labels, t, cpython.share(cpython.object_in(model.labels, path[t])))
    release(block, spare)
    return labels


@inline
def _or_none(model: _Model, labels: object) -> object:
    if not cpython.is_null(labels):
        return labels
    cpython.clear_error()
    return cpython.share(cpython.object_in(model.labels, -1))

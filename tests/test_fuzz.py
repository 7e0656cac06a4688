"""Seeded fuzzing, with bounds checks on. TAGLOOM_FUZZ_RUNS sets the inputs for each test."""

import contextlib
import gc
import random
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from support import FUZZ_RUNS, ROOT, chunked, entities
from test_files_as_saved import READERS
from test_model_file import tampered

import tagloom
from tagloom import Tagger, TagloomError, Template
from tagloom.formats.columns import crfsuite_item

PIECES = [*"\t \n\r\0,;\"'/[]#:%*?\\@-._10x", "\u3000", "\ufeff", "\n\n", "字", "9" * 30, "]nt"]


def mutated(text, chooser):
    for _ in range(chooser.randint(1, 5)):
        start = chooser.randrange(len(text) + 1)
        end = start + chooser.choice([0, 0, 1, 3, 20])
        piece = chooser.choice([*PIECES, "", text[chooser.randrange(len(text) + 1) :][:9]])
        text = text[:start] + piece + text[end:]
    return text


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_reader_reads_or_names_the_file(tmp_path, reader):
    (read, text), chooser, path, accepted = READERS[reader], random.Random(0), tmp_path / "input", 0
    for _ in range(FUZZ_RUNS):
        path.write_bytes(mutated(text * 2, chooser).encode())
        try:
            accepted += read(path) is not None
        except TagloomError as error:
            assert "input" in str(error)
    assert accepted


def test_any_template_that_parses_expands():
    text, chooser = (
        'u0:%x[-2,0]/%X[@1,1]\nb:%m[1,0,"^\\u.*\\d?$"]\n*:%t[0,1,"a"]\nb\n',
        random.Random(0),
    )
    X, trained = [[["Ab1", "a"], ["", "\ud800"]], [], [["字" * 99, "b"]]], 0
    for _ in range(FUZZ_RUNS):
        with contextlib.suppress(TagloomError), warnings.catch_warnings(action="ignore"):
            tagger = Tagger(Template(mutated(text, chooser)), algorithm="pa", max_iter=1)
            trained += len(tagger.fit(X, [[0, 1], [], [1]]).predict(X)) == 3
        assert all(map(np.isfinite, crfsuite_item(mutated("a:1\tb\\:c", chooser)).values()))
    assert trained > FUZZ_RUNS / 20


def test_a_tampered_analyzer_is_refused_or_safe(tmp_path):
    refused = 0
    for data in tampered((ROOT / "tests/models/analyzer-v1.tagloom").read_bytes()):
        (tmp_path / "model").write_bytes(data)
        try:
            tokens = tagloom.load(tmp_path / "model").analyze("林小满去杭州 A1").tokens
            assert "".join(token.text for token in tokens) == "林小满去杭州 A1"
        except TagloomError:
            refused += 1
    assert refused > FUZZ_RUNS / 4


class Odd(Exception):
    pass


def odd_objects(shared):
    def fail(*_):
        raise Odd

    def change(*_):
        shared.clear()
        shared.update(dict.fromkeys("abcdefghijk", "v"))
        return 1.0

    loop = {}
    loop["self"] = loop
    subclasses = [
        type("Sub", (base,), methods)(*value)
        for base, *value in [
            (str, "s"),
            (bytes, b"b"),
            (float, 2),
            (int, 3),
            (dict,),
            (list,),
            (tuple,),
        ]
        for methods in (
            {},
            {"__hash__": fail, "__len__": fail},
            {"__float__": fail, "__iter__": fail},
        )
    ]
    changing = type("Changing", (), {"__float__": change})()
    plain = [
        "",
        "a",
        "\ud800",
        "x" * 5000,
        b"\xff",
        10**400,
        1e308,
        -1,
        None,
        (),
        ("a", "b"),
        ("a", 1),
    ]
    return [*subclasses, *plain, changing, loop, shared, np.array(1.0), np.str_("n"), object()]


def test_odd_objects_reach_the_kernels_safely(bundled):
    taggers = Tagger().fit(*chunked(9)), Tagger("pos").fit(*entities(9))
    chooser, shared, answered = random.Random(0), {"k": "v"}, 0
    leaves = odd_objects(shared)
    shared["changing"] = leaves[-6]

    def made(depth):
        parts = [made(depth - 1) for _ in range(chooser.randrange(3))] if depth else []
        keys = chooser.choices(["k", "k" * 600, b"k", "\ud800", 1, leaves[0]], k=len(parts))
        return chooser.choice([chooser.choice(leaves), parts, dict(zip(keys, parts, strict=True))])

    for _ in range(FUZZ_RUNS):
        sequence = [made(2), made(1)]
        for tagger in taggers:
            with contextlib.suppress(TagloomError, Odd):
                answered += len(tagger.predict([sequence])[0]) == 2
        with contextlib.suppress(TagloomError, Odd):
            bundled.cut(chooser.choice(leaves))
    assert answered > FUZZ_RUNS / 20


def test_many_calls_leave_memory_and_references_flat(bundled):
    dicts, words = chunked(1)[0][0], entities(1)[0][0]
    first, second = Tagger().fit(*chunked(9)), Tagger("pos").fit(*entities(9))
    text = "".join(["今天下雨", "，图书馆"])
    watched = [text, dicts, dicts[0], words, *words, *first.classes_, *second.classes_]

    def after(count):
        for _ in range(count):
            bundled.cut(text), bundled.tokenize(text, search=True)
            first.predict([dicts]), second.predict([words])
        gc.collect()
        return list(map(sys.getrefcount, watched)), tracemalloc.get_traced_memory()[0]

    after(10)
    tracemalloc.start()  # It sees the kernels' raw allocations too.
    (references, memory), (later_references, later_memory) = after(10), after(25 * FUZZ_RUNS)
    tracemalloc.stop()
    assert later_references == references and later_memory < memory + 5000


def test_marginals_leave_no_objects_behind():
    tagger, X = Tagger().fit(*chunked(9)), chunked(1)[0]

    def after(count):
        for _ in range(count):
            tagger.predict_marginals(X)
        sys._clear_type_cache()  # It keeps the names that Numba's dispatch looks up.
        gc.collect()
        return list(map(sys.getrefcount, tagger.classes_)), sys.getallocatedblocks()

    after(10)
    (references, blocks), (later_references, later_blocks) = after(10), after(1000)
    assert later_references == references and later_blocks < blocks + 300

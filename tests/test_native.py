import os
import pty
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT

from tagloom.features.pair_index import PairIndex, find
from tagloom.native import simd
from tagloom.native.jit import kernel

FOUR = simd.lanes(4)


@kernel
def exponentials(values, at):
    simd.store(values, at, simd.exp(simd.load(values, at, FOUR)))


@kernel
def find_all(buckets, pairs, out):
    for row in range(len(pairs)):
        out[row] = find(buckets, pairs[row, 0], pairs[row, 1])


@pytest.mark.parametrize(
    ("dtype", "low", "error"), [(np.float32, -79, 3e-7), (np.float64, -699, 1e-14)]
)
def test_exp(dtype, low, error):
    values = np.r_[np.linspace(low, 0, 4002), -np.inf, -1e30].astype(dtype)
    expected = np.exp(values.astype(np.float64))
    for at in range(0, len(values), 4):
        exponentials(values, at)
    np.testing.assert_allclose(values, expected, rtol=error)


@pytest.mark.parametrize("at", [-1, 5])
def test_vectors_are_bounds_checked_in_tests(at):
    with pytest.raises(IndexError):
        exponentials(np.zeros(8), at)


def test_pair_index_equals_a_dict():
    pairs = np.unique(np.random.default_rng(0).integers(-150, 150, (40_000, 2), np.int32), axis=0)
    for known in (
        pairs[::2],
        np.vstack([pairs[pairs.any(axis=1)][1::2], np.zeros((1, 2), np.int32)]),
    ):
        numbers = {tuple(pair): number for number, pair in enumerate(known.tolist(), 1)}
        asked = np.vstack([pairs, np.zeros((1, 2), np.int32)])
        found = np.empty(len(asked), int)
        find_all(PairIndex.of(known).buckets, asked, found)
        assert found.tolist() == [numbers.get(tuple(pair), 0) for pair in asked.tolist()]


def test_cache_follows_a_callee_in_another_file_and_announces_compiling(tmp_path):
    package = tmp_path / "tagloom"
    shutil.copytree(
        ROOT / "src/tagloom/native",
        package / "native",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    (package / "__init__.py").touch()
    header = "from tagloom.native.jit import inline, kernel\n"
    (package / "caller.py").write_text(
        f"{header}from tagloom.callee import inner\n@kernel\ndef outer(): return inner()"
    )

    def run_on_terminal():
        ours, theirs = pty.openpty()
        script = "from tagloom.caller import outer; print(outer())"
        out = subprocess.check_output(
            [sys.executable, "-B", "-c", script], cwd=tmp_path, stderr=theirs
        )
        os.write(theirs, b".")
        notice = b""
        while not notice.endswith(b"."):
            notice += os.read(ours, 1000)
        os.close(ours), os.close(theirs)
        return int(out), notice.count(b"compiling")

    (package / "callee.py").write_text(f"{header}@inline\ndef inner(): return 1")
    assert [run_on_terminal(), run_on_terminal()] == [(1, 1), (1, 0)]
    (package / "callee.py").write_text(f"{header}@inline\ndef inner(): return 2")
    assert run_on_terminal() == (2, 1)


def test_a_generic_cpu_gives_the_same_answers():
    script = """
import tagloom, support
print(tagloom.cut("".join(map("".join, support.SENTENCES)) * 20))
X, y = support.chunked(60)
tagger = tagloom.Tagger(tol=1e-7).fit(X, y)
print(tagger.predict(X), tagger.history_[-1].loss, sep="\\n")
"""
    own, generic = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT / "tests", env=os.environ | cpu
        ).splitlines()
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert own[:2] == generic[:2]
    assert float(own[2]) == pytest.approx(float(generic[2]), rel=1e-4)

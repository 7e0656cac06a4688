"""Cutting speed against rjieba, and start-up against Numba and jieba. One thread."""

import functools
import os
import random
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path

import rjieba
from harness import PEOPLES_DAILY, race, run_sections, seconds, sentences, show

from tagloom import Segmenter

ONE_KERNEL = """
import numba, numpy
@numba.njit(cache=True)
def first(values): return values[0]
first(numpy.zeros(1))
"""


@functools.cache
def paragraphs() -> list[str]:
    """1.8 million characters that neither model below was trained on."""
    return list(map("".join, sentences(PEOPLES_DAILY)))


@functools.cache
def models() -> dict[str, Segmenter]:
    return {
        "bundled": Segmenter.pretrained(),
        "trained on CTB6": Segmenter().fit(sentences("ctb6/train.txt")),
    }


def each(function: Callable[[str], object], texts: list[str]) -> Callable[[], object]:
    return lambda: deque(map(function, texts), maxlen=0)


def speed() -> None:
    long = paragraphs()
    whole, lines = "".join(long), "\n".join(long)
    short = [whole[at : at + 15] for at in range(0, len(whole), 15)]
    rows = []
    for name, model in models().items():
        for work, ours, theirs in [
            ("`cut`, paragraphs", each(model.cut, long), each(rjieba.cut, long)),
            ("`cut`, 15 characters", each(model.cut, short), each(rjieba.cut, short)),
            ("`cut`, one string", each(model.cut, [whole]), each(rjieba.cut, [whole])),
            (
                "`cut_batch`",
                functools.partial(model.cut_batch, long),
                lambda: list(map(rjieba.cut, long)),
            ),
            ("`tokenize`", each(model.tokenize, long), each(rjieba.tokenize, long)),
            (
                "search mode",
                each(lambda t, m=model: m.cut(t, search=True), long),
                each(rjieba.cut_for_search, long),
            ),
            (
                "`cut_lines`",
                each(model.cut_lines, [lines]),
                each(lambda t: " ".join(rjieba.cut(t)), long),
            ),
        ]:
            mine, peer = race(ours, theirs)
            rows.append(
                (
                    name,
                    work,
                    len(whole) / mine / 1e6,
                    len(whole) / peer / 1e6,
                    f"{peer / mine:.2f}x",
                )
            )
    show("Million characters a second", ["model", "call", "tagloom", "rjieba", "ratio"], rows)


def dictionary() -> None:
    import jieba

    with jieba.get_dict_file() as file:
        every = file.read().decode().splitlines()
    pools = {
        "words of two characters or more": [line for line in every if line[1] != " "],
        "single characters too": every,
    }
    plain, rows = Segmenter.pretrained(), []
    Segmenter.pretrained().add_word("预热")
    for name, pool in pools.items():
        edited = Segmenter.pretrained()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "words.txt")
            path.write_text("\n".join(random.Random(0).sample(pool, 100_000)), encoding="utf-8")
            loading = seconds(functools.partial(edited.load_dictionary, path))
        times = race(*(each(model.cut, paragraphs()) for model in (plain, edited)), rounds=15)
        tokens = [sum(map(len, map(model.cut, paragraphs()))) for model in (plain, edited)]
        news = [f"新词{number}号" for number in range(2000)]
        adding = seconds(each(lambda word, s=edited: (s.add_word(word), s.cut(word)), news))
        more = (f"{after / before - 1:+.0%}" for before, after in (times, tokens))
        rows.append((name, loading, *more, round(1e6 * adding / len(news))))
    header = ["entries", "seconds to load", "time to cut", "tokens", "µs for `add_word` and `cut`"]
    show("The bundled model with 100,000 entries drawn from jieba's dictionary", header, rows)


def startup() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.py").write_text(ONE_KERNEL)
        Segmenter().fit(sentences(PEOPLES_DAILY)).save(Path(folder, "model"))

        def process(*arguments: str, **environment: str) -> Callable[[], object]:
            return lambda: subprocess.run(
                [sys.executable, *arguments],
                input="今天下雨".encode(),
                cwd=folder,
                env=os.environ | environment,
                capture_output=True,
                check=True,
            )

        bundled = ("-c", "import tagloom; tagloom.cut('今天下雨')")
        rivals = {
            "Numba and one cached kernel": process("kernel.py"),
            "jieba, with its cache": process("-c", "import jieba; jieba.lcut('今天下雨')"),
            "`tagloom.cut`": process(*bundled),
            "`load` a People's Daily model, `cut`": process(
                "-c", "import tagloom; tagloom.load('model').cut('今天下雨')"
            ),
            "`tagloom segment`": process("-m", "tagloom", "segment"),
        }
        times = dict(zip(rivals, race(*rivals.values()), strict=True))
        cold = process(*bundled, NUMBA_CACHE_DIR=str(Path(folder, "empty")))
        times["`tagloom.cut`, nothing cached"] = seconds(cold)
    numba = next(iter(times.values()))
    rows = [(name, time, f"{time / numba:.2f}x") for name, time in times.items()]
    show("A new process that cuts one sentence", ["", "seconds", "against Numba"], rows)


if __name__ == "__main__":
    run_sections(speed, dictionary, startup)

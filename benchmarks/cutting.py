"""Cutting speed against rjieba, and start-up against jieba."""

import functools
import random
import tempfile
from pathlib import Path

import rjieba
from harness import (
    PEOPLES_DAILY,
    each,
    least_costs,
    process_cost,
    race,
    run_sections,
    seconds,
    sentences,
    show,
    write_text_of,
)

import tagloom
from tagloom import Segmenter

# Each of two processes takes half of the bytes, and writes a file of its own.
RJIEBA_TWICE = """
import os, sys, rjieba
child, size = os.fork(), os.path.getsize(sys.argv[1])
with open(sys.argv[1], "rb") as text, open(f"{sys.argv[1]}.{child > 0}", "w") as out:
    text.seek(size // 2)
    middle = size // 2 + len(text.readline())
    at, stop = (middle, size) if child else (0, middle)
    text.seek(at)
    for line in text:
        out.write(" ".join(rjieba.cut(line.decode())))
        if (at := at + len(line)) >= stop:
            break
if child:
    os.wait()
"""


@functools.cache
def paragraphs() -> list[str]:
    """1.8 million characters that the bundled model was not trained on."""
    return list(map("".join, sentences(PEOPLES_DAILY)))


def fifteens() -> list[str]:
    whole = "".join(paragraphs())
    return [whole[at : at + 15] for at in range(0, len(whole), 15)]


def speed() -> None:
    size, rows = sum(map(len, paragraphs())) / 1e6, []
    for name, texts in (("paragraphs", paragraphs()), ("15 characters", fifteens())):
        rivals = Segmenter.pretrained().cut, tagloom.cut, rjieba.cut
        *ours, peer = race(*(each(cut, texts) for cut in rivals), rounds=15)
        rows.append((name, size / ours[0], size / peer, *(f"{peer / time:.2f}x" for time in ours)))
    header = ["", "tagloom", "rjieba", "`Segmenter.cut`", "`tagloom.cut`"]
    show("Million characters a second, one thread", header, rows)


def files() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_text_of(text := Path(folder, "text"), 200)
        ours, peer = least_costs(
            lambda: process_cost(
                "-m", "tagloom", "segment", text, "--jobs=2", output=Path(folder, "out")
            ),
            lambda: process_cost("-c", RJIEBA_TWICE, text),
            rounds=5,
        )
    rows = [("`tagloom segment`, two threads", *ours), ("rjieba, in each of two processes", *peer)]
    rows = [(name, time, f"{peer.seconds / time:.2f}x", round(peak)) for name, time, peak in rows]
    show("File to file, 200 MB", ["", "seconds", "speed", "peak MB"], rows)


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
        Segmenter().fit(sentences(PEOPLES_DAILY)).save(model := Path(folder, "model"))
        (text := Path(folder, "text")).write_text("今天下雨", encoding="utf-8")
        bundled = "import tagloom; tagloom.cut('今天下雨')"
        rivals = {
            "jieba, with its cache": ("-c", "import jieba; jieba.lcut('今天下雨')"),
            "`tagloom.cut`": ("-c", bundled),
            "`load` a People's Daily model, `cut`": (
                "-c",
                f"import tagloom; tagloom.load({str(model)!r}).cut('今天下雨')",
            ),
            "`tagloom segment`": ("-m", "tagloom", "segment", text),
        }
        runs = (functools.partial(process_cost, *arguments) for arguments in rivals.values())
        costs = dict(zip(rivals, least_costs(*runs, rounds=7), strict=True))
        (costs["`tagloom.cut`, nothing cached"],) = least_costs(
            lambda: process_cost("-c", bundled, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))
        )
    jieba = next(iter(costs.values())).seconds
    rows = [(name, time, f"{jieba / time:.2f}x") for name, (time, _) in costs.items()]
    show("A new process that cuts one sentence", ["", "seconds", "speed"], rows)


if __name__ == "__main__":
    run_sections(speed, files, dictionary, startup)

"""How far each headline job is from a floor: work that any way of doing it has to include."""

import functools
import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np
from cutting import fifteens, paragraphs
from harness import (
    each,
    least_costs,
    process_cost,
    race,
    run_sections,
    sentences,
    show,
    write_text_of,
)
from tagging import AS_CRFSUITE
from tagging_data import TASKS, load

from tagloom import Segmenter, Tagger


def scan(n_integers: int) -> float:
    """Seconds to read this many 4-byte integers once."""
    integers = np.ones(n_integers, np.int32)
    return race(integers.max)[0]


def floors() -> None:
    rows = []

    def add(job: str, floor: str, ours: float, least: float) -> None:
        rows.append((job, floor, f"{ours:.3f}", f"{least:.3f}", f"{ours / least:.1f}x"))

    segmenter = Segmenter.pretrained()
    for name, texts in (("paragraphs", paragraphs()), ("15 characters", fifteens())):
        spaced = list(map(" ".join, segmenter.cut_batch(texts)))
        times = race(each(segmenter.cut, texts), each(str.split, spaced))
        add(f"`cut`, {name}", "making the strings, by `str.split`", *times)

    with tempfile.TemporaryDirectory() as folder:
        write_text_of(text := Path(folder, "text"), 200)
        segment, start_up, numba = least_costs(
            lambda: process_cost("-m", "tagloom", "segment", text, output=Path(folder, "out")),
            lambda: process_cost("-c", "import tagloom; tagloom.cut('今天下雨')"),
            lambda: process_cost("-c", "import numba"),
        )
        (copying,) = race(lambda: shutil.copyfile(text, Path(folder, "copy")), rounds=3)
    floor = numba.seconds + copying
    add("`tagloom segment`, 200 MB", "importing Numba, copying the file", segment.seconds, floor)
    add("a new process that cuts", "importing Numba", start_up.seconds, numba.seconds)

    corpus = sentences("ctb6/train.txt")
    n_characters = sum(map(len, itertools.chain(*corpus)))
    for name, model, integers in (
        ("`basic`", Segmenter("basic", algorithm="averaged", max_iter=10, n_jobs=1), 4),
        ("default", Segmenter(n_jobs=1), 9),
    ):
        (ours,) = race(functools.partial(model.fit, corpus), rounds=3)
        floor = len(model.history_) * scan(integers * n_characters)
        add(f"segmenter `fit`, {name}, CTB6", "reading the rows in each pass", ours, floor)

    (X, y), (held_out, _) = map(load, TASKS["CoNLL-2000"])
    items = list(itertools.chain(*held_out))
    for name, settings in (("L2", {}), ("L1", {"c1": 0.1, "c2": 0.1, "max_iter": 35})):
        tagger = Tagger(**AS_CRFSUITE | settings)
        (ours,) = race(functools.partial(tagger.fit, X, y), rounds=2)
        floor = len(tagger.history_) * scan(sum(map(len, itertools.chain(*X))))
        add(f"CRF `fit`, {name}, CoNLL-2000", "reading the rows in each pass", ours, floor)
    times = race(lambda: tagger.set_params(n_jobs=1).predict(held_out), each(dict.copy, items))
    add("`predict`, CoNLL-2000", "touching each value, by `dict.copy`", *times)
    show("Seconds", ["job", "floor", "tagloom", "the floor", "distance"], rows)


if __name__ == "__main__":
    run_sections(floors)

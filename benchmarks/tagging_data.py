"""The two tagging tasks, as feature dicts that every library gets alike."""

from typing import Any

from harness import CORPORA

Rows = list[list[str]]
Item = dict[str, Any]

# The 19 templates of the CoNLL-2000 example in CRFsuite and CRF++: a column, and its offsets.
WINDOWS = [
    *((0, (at,)) for at in range(-2, 3)),
    *((0, (at, at + 1)) for at in (-1, 0)),
    *((1, (at,)) for at in range(-2, 3)),
    *((1, (at, at + 1)) for at in range(-2, 2)),
    *((1, (at, at + 1, at + 2)) for at in range(-2, 1)),
]
NAMES = ["|".join(f"{'wp'[column]}[{at}]" for at in offsets) for column, offsets in WINDOWS]
TEMPLATE = "B\n" + "".join(
    f"U{k:02}:" + "/".join(f"%x[{at},{column}]" for at in offsets) + "\n"
    for k, (column, offsets) in enumerate(WINDOWS)
)

TASKS = {
    "CoNLL-2000": ("conll2000/train.txt", "conll2000/test.txt"),
    "CoNLL-2002 Spanish": ("conll2002/esp.train", "conll2002/esp.testb"),
}


def read_rows(name: str) -> list[Rows]:
    blocks = (CORPORA / name).read_text(encoding="utf-8").split("\n\n")
    return [
        [line.split() for line in block.splitlines() if line] for block in blocks if block.strip()
    ]


def chunk_features(rows: Rows, t: int) -> Item:
    item: Item = {
        name: "|".join(rows[t + at][column] for at in offsets)
        for name, (column, offsets) in zip(NAMES, WINDOWS, strict=True)
        if t + offsets[0] >= 0 and t + offsets[-1] < len(rows)
    }
    return item | _ends(rows, t)


def entity_features(rows: Rows, t: int) -> Item:
    """The kind of features that sklearn-crfsuite's tutorial uses on this corpus."""
    word = rows[t][0]
    item: Item = {"bias": 1.0, "end3": word[-3:], "end2": word[-2:], "digit": word.isdigit()}
    for at, (lower, title, upper, tag, coarse) in _NEIGHBOURS.items():
        if 0 <= t + at < len(rows):
            word, pos, _ = rows[t + at]
            item |= {
                lower: word.lower(),
                title: word.istitle(),
                upper: word.isupper(),
                tag: pos,
                coarse: pos[:2],
            }
    return item | _ends(rows, t)


_NEIGHBOURS = {
    at: [f"{at}:{name}" for name in ("lower", "title", "upper", "pos", "pos2")] for at in (-1, 0, 1)
}


def _ends(rows: Rows, t: int) -> Item:
    return {name: True for name, at in (("first", 0), ("last", len(rows) - 1)) if t == at}


def load(name: str) -> tuple[list[list[Item]], list[list[str]]]:
    features = chunk_features if name.startswith("conll2000") else entity_features
    sentences = read_rows(name)
    X = [[features(rows, t) for t in range(len(rows))] for rows in sentences]
    return X, [[row[-1] for row in rows] for rows in sentences]

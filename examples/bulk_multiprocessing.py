"""Tag many lines with a pool of processes. Each process loads the models once.

python examples/bulk_multiprocessing.py [FILE]
"""

import multiprocessing
import sys
from pathlib import Path

import tagloom

analyzer: tagloom.Analyzer


def load() -> None:
    global analyzer
    analyzer = tagloom.Analyzer.pretrained()  # or tagloom.load("my.model")


def label(line: str) -> str:
    return str(analyzer.analyze(line))


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("chinese.txt")
    with path.open(encoding="utf-8-sig") as lines, multiprocessing.Pool(2, load) as pool:
        for labelled in pool.imap(label, lines, chunksize=1000):  # in the order of the input
            print(labelled)

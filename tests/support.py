"""Small data and helpers that several test files use."""

import os
import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORPORA = Path(os.environ.get("TAGLOOM_CORPORA", ROOT.parent / "shared" / "corpora"))
FUZZ_RUNS = int(os.environ.get("TAGLOOM_FUZZ_RUNS", 300))
needs_corpora = pytest.mark.skipif(not CORPORA.is_dir(), reason="the public corpora are not here")

SENTENCES = [
    line.split()
    for line in """
    今天 下雨 ， 我们 在 家里 看 书 。
    明天 天气 晴朗 ， 我们 去 公园 散步 。
    他 在 图书馆 看 了 三 本 书 。
    图书馆 明天 不 开门 。
    学生 们 喜欢 在 公园 里 跑步 。
    老师 今天 买 了 12 个 苹果 。
    我 喜欢 吃 苹果 和 香蕉 。
    运动员 每天 早上 跑步 。
    这 家 商店 的 香蕉 很 便宜 。
    她 用 Python 写 程序 。
    天气 预报 说 后天 下雪 。
    我们 的 老师 喜欢 看 电影 。
    """.strip().splitlines()
]

AS_CRFSUITE = {"scheme": None, "start_state": False, "all_possible_transitions": False}

PHRASES = {
    "PER": ["Ada", "Bo Lind", "Ada May Lind", "May"],
    "LOC": ["Oslo", "New Lind", "Port May"],
    "": ["met", "in", "left", "and", "may", "sang", "#"],
}


def entities(count, seed=0):
    """Sentences of made-up words, and their IOB2 labels."""
    chooser, X, y = random.Random(seed), [], []
    for _ in range(count):
        X.append([])
        y.append([])
        for _ in range(chooser.randint(1, 3)):
            for kind in (chooser.choice(["PER", "LOC"]), ""):
                words = chooser.choice(PHRASES[kind]).split()
                X[-1] += words
                y[-1] += [f"B-{kind}", *[f"I-{kind}"] * (len(words) - 1)] if kind else ["O"]
    return X, y


def chunked(count, seed=0):
    """The same as feature dicts."""
    X, y = entities(count, seed)
    return [
        [
            {"word": word, "before": before, "size": len(word) / 4, "title": word.istitle()}
            for before, word in zip(["", *words], words, strict=False)
        ]
        for words in X
    ], y


def cuts(tokens):
    """The offsets at which tokens end."""
    return set(accumulate(map(len, tokens)))


def write(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def command(*arguments):
    return [sys.executable, "-m", "tagloom", *map(str, arguments)]


def run(*arguments, stdin="", status=0, **environment):
    """Run the command line. Gives standard output and standard error."""
    done = subprocess.run(
        command(*arguments), input=stdin.encode(), capture_output=True, env=os.environ | environment
    )
    out, err = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, err
    assert "Traceback" not in err
    return out, err

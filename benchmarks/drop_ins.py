"""Single calls through the drop-ins, against the libraries that they stand in for. One thread.

`tagging.py` times `fit` and `predict` through the drop-in for sklearn-crfsuite.
"""

import jieba
import jieba.posseg
import pycrfsuite
import usaddress
from cutting import paragraphs
from harness import each, race, run_sections, show

from tagloom.compat import jieba as our_jieba
from tagloom.compat import pycrfsuite as our_crfsuite
from tagloom.compat.jieba import posseg as our_posseg


def calls() -> None:
    jieba.setLogLevel("ERROR")
    taggers = [library.Tagger() for library in (our_crfsuite, pycrfsuite)]
    for tagger in taggers:
        tagger.open(usaddress.MODEL_PATH)
    addresses = [usaddress.tokens2features(f"{k} Alder St Dover OH".split()) for k in range(2000)]
    long = paragraphs()[:1000]
    short = [text[at : at + 15] for text in long for at in range(0, len(text), 15)]
    rows = []
    for name, inputs, functions in [
        ("`Tagger.tag`, a five-token address", addresses, [tagger.tag for tagger in taggers]),
        ("`lcut`, paragraphs", long, (our_jieba.lcut, jieba.lcut)),
        ("`lcut`, 15 characters", short, (our_jieba.lcut, jieba.lcut)),
        ("`lcut_for_search`, paragraphs", long, (our_jieba.lcut_for_search, jieba.lcut_for_search)),
        ("`posseg.lcut`, paragraphs", long, (our_posseg.lcut, jieba.posseg.lcut)),
        ("`posseg.lcut`, 15 characters", short, (our_posseg.lcut, jieba.posseg.lcut)),
    ]:
        ours, theirs = race(*(each(function, inputs) for function in functions), rounds=5)
        rows.append(
            (name, *(1e6 * t / len(inputs) for t in (ours, theirs)), f"{theirs / ours:.1f}x")
        )
    show("Microseconds a call", ["call", "drop-in", "the real one", "ratio"], rows)


if __name__ == "__main__":
    run_sections(calls)

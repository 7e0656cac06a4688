"""The rows of `breadth.py` that start a process.

On a tiny input a command is all start-up, and its peer is jieba's. On a large one the peer is the
short script that a user of the fastest library would write.
"""

import pickle
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from breadth_data import TEMPLATE, Case, Data
from harness import process_cost

_COPIES = 5  # of the large inputs to label, so that the work outweighs start-up

_LINES = (
    "import sys; lines = (line.rstrip('\\n') for line in open(sys.argv[1], encoding='utf-8'))\n"
)
_SENTENCES = """
import sys, pycrfsuite
def window(words):
    padded = ['<', *words, '>']
    return [['w' + b, 'l' + a, 'r' + c, f'L{a}/{b}', f'R{b}/{c}']
            for a, b, c in zip(padded, words, padded[2:])]
blocks = open(sys.argv[1], encoding='utf-8').read().strip().split('\\n\\n')
sentences = (tuple(zip(*map(str.split, block.split('\\n')))) for block in blocks)
"""
_TAGGER = _SENTENCES + "tagger = pycrfsuite.Tagger(); tagger.open('crf')\n"
_RJIEBA = _LINES + "import rjieba\n"
_PEERS = {
    "segment": _RJIEBA + "for line in lines: print(' '.join(rjieba.cut(line)))",
    "search": _RJIEBA + "for line in lines: print(' '.join(rjieba.cut_for_search(line)))",
    "json": _RJIEBA
    + "import json\nfor line in lines: print(json.dumps(rjieba.cut(line), ensure_ascii=False))",
    "dictionary": _RJIEBA
    + "for word in open('entries', encoding='utf-8'): rjieba.add_word(word[:-1], None, None)\n"
    + "for line in lines: print(' '.join(rjieba.cut(line)))",
    "analyze": _RJIEBA + "for line in lines: print(' '.join(map('/'.join, rjieba.tag(line))))",
    "tag": _TAGGER
    + """for words, gold in sentences:
    rows = zip(words, gold, tagger.tag(window(words)))
    print('\\n'.join(map('\\t'.join, rows)) + '\\n')""",
    "marginals": _TAGGER
    + """for words, gold in sentences:
    rows = enumerate(zip(words, gold, tagger.tag(window(words))))
    print(''.join(f'{w}\\t{g}\\t{y}/{tagger.marginal(y, t):.6f}\\n' for t, (w, g, y) in rows))""",
    "evaluate": _TAGGER
    + """from seqeval.metrics import classification_report
pairs = [(gold, tagger.tag(window(words))) for words, gold in sentences]
sides = ([[y.replace('M-', 'I-') for y in x] for x in side] for side in zip(*pairs))
print(classification_report(*sides))
""",
    "train tagger": _SENTENCES
    + """trainer = pycrfsuite.Trainer('lbfgs', {'max_iterations': 20}, verbose=False)
for words, gold in sentences: trainer.append(window(words), gold)
trainer.train('crf')""",
    "train segmenter": _LINES
    + """import pycrfsuite
trainer = pycrfsuite.Trainer('ap', {'max_iterations': 20}, verbose=False)
for words in map(str.split, lines):
    c = '__' + ''.join(words) + '__'
    items = [['a' + c[t + 1], 'b' + c[t + 2], 'c' + c[t + 3], 'd' + c[t : t + 2],
              'e' + c[t + 1 : t + 3], 'f' + c[t + 2 : t + 4], 'g' + c[t + 3 : t + 5]]
             for t in range(len(c) - 4)]
    trainer.append(items, ''.join('B' + 'M' * (len(w) - 2) + 'E' if w[1:] else 'S' for w in words))
trainer.train('out')""",
    "classify": _LINES
    + """import pickle
texts = list(lines)
classes = pickle.load(open('pipeline', 'rb')).predict(texts)
for pair in zip(texts, classes): print(*pair, sep='\\t')""",
    "train classifier": _LINES
    + """import pickle
pipeline = pickle.load(open('pipeline', 'rb')).fit(*zip(*(line.split('\\t') for line in lines)))
pickle.dump(pipeline, open('out', 'wb'))""",
}


def _write(name: str, lines: Iterable[str], copies: int = 1) -> None:
    Path(name).write_text("".join(line + "\n" for line in lines) * copies, encoding="utf-8")


def _prepare(data: Data) -> None:
    copies, pairs = (
        _COPIES if data.is_large else 1,
        zip(data.characters, data.entities, strict=True),
    )
    blocks = ["".join(map("{}\t{}\n".format, *pair)) for pair in pairs]
    _write("text", data.texts, copies)
    _write("segmented", map(" ".join, data.segmented))
    _write("entries", {word for words in data.segmented for word in words if len(word) > 2})
    _write("columns", blocks)
    _write("to-tag", blocks[data.to_label], copies)
    _write("titles.tsv", map("{}\t{}".format, data.titles, data.classes))
    _write("titles", data.titles[data.to_label], copies)
    _write("template", [TEMPLATE])
    data.template_tagger.save("tagger")
    data.classifiers[0].save("classifier")
    Path("pipeline").write_bytes(pickle.dumps(data.classifiers[1]))
    process_cost("-c", _PEERS["train tagger"], "columns")


def cases(data: Data) -> Iterator[Case]:
    _prepare(data)
    jieba = partial(process_cost, "-c", "import jieba; jieba.lcut('今天下雨')")
    ours = partial(process_cost, "-c", "import tagloom; tagloom.cut('今天下雨')")
    yield Case("start-up", "one call", "jieba", ours, jieba)
    chunker = "--template template --no-all-possible-states --max-iter 20"
    for command, file, script, peer in [
        ("segment", "text", "segment", "rjieba"),
        ("segment --search", "text", "search", "rjieba"),
        ("segment --json", "text", "json", "rjieba"),
        ("segment --dictionary entries", "text", "dictionary", "rjieba"),
        ("analyze", "text", "analyze", "rjieba, with no entities"),
        ("tag -m tagger", "to-tag", "tag", "python-crfsuite"),
        ("tag -m tagger --marginals", "to-tag", "marginals", "python-crfsuite"),
        ("tag -m tagger --nbest 5", "to-tag", "tag", "(python-crfsuite's best)"),
        ("classify -m classifier", "titles", "classify", "scikit-learn"),
        ("evaluate -m tagger", "to-tag", "evaluate", "python-crfsuite, seqeval"),
        ("train segmenter -o out", "segmented", "train segmenter", "CRFsuite ap"),
        (f"train tagger -o out {chunker}", "columns", "train tagger", "CRFsuite lbfgs"),
        ("train classifier -o out", "titles.tsv", "train classifier", "scikit-learn"),
    ]:
        ours = partial(process_cost, "-m", "tagloom", *command.split(), file)
        theirs = partial(process_cost, "-c", _PEERS[script], file) if data.is_large else jieba
        name = " ".join(
            w for w in command.split(" -o")[0].replace("-m ", "-m=").split() if "=" not in w
        )
        yield Case(f"`{name}`", "command", peer, ours, theirs)

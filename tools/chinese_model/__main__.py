"""Rebuild the bundled Chinese models and word list: `python tools/chinese_model CORPORA`."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import sources
import standard
import tagging
from variation import Variation

from tagloom import Segmenter
from tagloom.core import DATA

VARIANTS = 3
FEWEST_USES = 4  # of a word in the gazetteers. Rarer entries double their size and add nothing.


def build(corpora: Path, output: Path) -> None:
    dictionary, folds = sources.dictionary(), sources.folds()
    treebank, words = standard.merged_treebank(corpora, "train", dictionary)

    variation = Variation(treebank, dictionary, words)
    # Variants stay beside their source, so that they fall in the same part of the jackknife.
    sentences = []
    for sentence in treebank:
        sentences.append([token.word for token in sentence])
        sentences += [variation.of(sentence) for _ in range(VARIANTS)]
    segmenter = Segmenter(lexicon=standard.lexicon(words), fold=folds).fit(sentences)
    segmenter.save(output / "chinese.tagloom")

    gazetteers = defaultdict(list)
    for word, entry in dictionary.items():
        if entry.frequency >= FEWEST_USES:
            gazetteers[entry.tag].append(word)
    lists = {tag: " ".join(entries) for tag, entries in gazetteers.items()}
    (output / "chinese-words.json").write_bytes(json.dumps(lists, ensure_ascii=False).encode())

    data = tagging.varied(tagging.columns(treebank, dictionary), variation)
    script = {a: b for a, b in folds.items() if not a.isascii()}
    for name, tagger in zip(
        ("pos", "entities"), tagging.train(data, gazetteers, script), strict=True
    ):
        tagger.save(output / f"chinese-{name}.tagloom")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds ud-chinese/ and uner-chinese/")
    parser.add_argument("--output", type=Path, default=DATA, help="a folder")
    arguments = parser.parse_args()
    build(arguments.corpora, arguments.output)

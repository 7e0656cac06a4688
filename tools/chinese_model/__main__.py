"""Rebuild the bundled Chinese segmenter: `python tools/chinese_model CORPORA`."""

import argparse
from pathlib import Path

import sources
import standard
from variation import Variation

from tagloom import Segmenter

TARGET = Path(__file__).parents[2] / "src" / "tagloom" / "data" / "chinese.tagloom"
VARIANTS = 3


def build(corpora: Path) -> Segmenter:
    treebank, dictionary = sources.treebank(corpora), sources.dictionary()
    words = standard.pruned(dictionary, {token.word for tokens in treebank for token in tokens})
    treebank = [standard.resegmented(sentence, words) for sentence in treebank]
    variation = Variation(treebank, dictionary, words)
    # Variants stay beside their source, so that they fall in the same part of the jackknife.
    sentences = []
    for sentence in treebank:
        sentences.append([token.word for token in sentence])
        sentences += [variation.of(sentence) for _ in range(VARIANTS)]
    return Segmenter(lexicon=standard.lexicon(words), fold=sources.folds()).fit(sentences)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds ud-chinese/ and uner-chinese/")
    parser.add_argument("--output", type=Path, default=TARGET)
    arguments = parser.parse_args()
    build(arguments.corpora).save(arguments.output)

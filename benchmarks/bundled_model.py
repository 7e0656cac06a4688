"""The bundled model's accuracy against jieba, and what adapting it to a field gains."""

import random
import sys
import warnings

import jieba
from harness import CORPORA, PEOPLES_DAILY, PKU, ROOT, run_sections, sentences, show

from tagloom import Analyzer, Segmenter, read_tagged
from tagloom.metrics import label_scores, span_scores
from tagloom.metrics.words import word_scores
from tagloom.tasks.analysis.corpus import paired

TESTS = {
    "PKU": PKU,
    "MSR": "sighan2005/msr_test_gold.utf8",
    "CTB6": "ctb6/test.txt",
    "UD": "ud-chinese/test.conllu",
    "UD, traditional": "ud-chinese/test-traditional.conllu",
}
DEVELOPMENT = {
    "People's Daily": PEOPLES_DAILY,
    "CTB6": "ctb6/dev.txt",
    "UD": "ud-chinese/dev.conllu",
}


def compare(title: str, corpora: dict[str, list[list[str]]]) -> None:
    jieba.setLogLevel("ERROR")
    segmenter, rows = Segmenter.pretrained(), []
    for name, gold in corpora.items():
        ours, theirs = (
            100 * word_scores(gold, [cut("".join(words)) for words in gold]).f1
            for cut in (segmenter.cut, jieba.lcut)
        )
        rows.append((name, ours, theirs, f"{ours - theirs:+.2f}"))
    show(title, ["", "tagloom", "jieba", "gain"], rows)


def development() -> None:
    corpora = {name: sentences(path) for name, path in DEVELOPMENT.items()}
    corpora["People's Daily"] = corpora["People's Daily"][::10]
    compare("Word F1 on the sets that settings are chosen on", corpora)


def accuracy() -> None:
    compare("Word F1 on the test sets", {name: sentences(path) for name, path in TESTS.items()})


def adaptation() -> None:
    warnings.simplefilter("ignore")  # A few gold cuts go against the text rules.
    rows = []
    for name, train in {"CTB6": "ctb6/train.txt", "PKU": PEOPLES_DAILY}.items():
        pool, test = sentences(train), sentences(TESTS[name])
        for count in (100, 300, 1000):
            some = random.Random(0).sample(pool, count)
            models = (
                Segmenter.pretrained(),
                Segmenter.pretrained().set_params(warm_start=True).fit(some),
                Segmenter.pretrained().partial_fit(some),
                Segmenter().fit(some),
            )
            rows.append((name, count, *(100 * model.score(test) for model in models)))
    header = ["test", "lines", "as bundled", "`warm_start`", "`partial_fit`", "from nothing"]
    show("Word F1 after learning from a few lines of the matching training set", header, rows)


def analysis() -> None:
    sys.path.insert(0, str(ROOT / "tools" / "chinese_model"))
    import sources
    import standard
    import tagging

    analyzer, dictionary, rows = Analyzer.pretrained(), sources.dictionary(), []
    for part in ("dev", "test"):
        treebank = standard.merged_treebank(CORPORA, part, dictionary)[0]
        words, tags, labels = tagging.columns(treebank, dictionary)
        guesses = analyzer.pos_tagger_.predict(words)
        found = analyzer.entity_tagger_.predict(paired(words, guesses))
        scores = label_scores(tags, guesses).accuracy, span_scores(labels, found).f1
        rows.append((f"UD {part}, merged words given", *(100 * score for score in scores)))
    # Another field and standard. Its tags agree with jieba's in their first letter, mostly.
    news = read_tagged(CORPORA / PEOPLES_DAILY)[::10]
    gold = [[tag[0].lower().replace("w", "x") for tag in line.tags] for line in news]
    coarse = [[tag[0] for tag in analyzer.tag(line.words)] for line in news]
    scores = label_scores(gold, coarse).accuracy, analyzer.evaluate(news).entities.f1
    rows.append(("People's Daily", *(100 * score for score in scores)))
    show("The bundled analyzer", ["", "POS accuracy", "entity F1"], rows)


if __name__ == "__main__":
    run_sections(development, accuracy, adaptation, analysis)

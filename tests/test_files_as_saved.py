"""Every reader gives a file as people save it the result of the clean one."""

import gzip

import numpy as np
import pandas as pd
import pytest
from support import CORPORA, SENTENCES, chunked, entities, needs_corpora, run, write

import tagloom
from tagloom import Analyzer, Classifier, Segmenter, Tagger, TagloomError, Template
from tagloom.cli.train.tagger import read_template
from tagloom.formats.dictionary import read_dictionary

CONLLU = "# text = a\n1-2\tab" + "\t_" * 8 + "\n1\t#\t_\t:" + "\t_" * 6 + "\n\n"
READERS = {
    "words": (lambda path: list(tagloom.read_words(path)), "今天 下雨\n明天 晴 ：\n"),
    "tagged": (tagloom.read_tagged, "1/2/m [北京/ns 大学/n]nt\n#/w :/w\n"),
    "columns": (tagloom.read_columns, "-DOCSTART- -X- O\n\n# # B-NP\n: : O\n\nit PRP B-NP\n"),
    "conllu": (tagloom.read_columns, CONLLU * 2),
    "table": (tagloom.read_samples, 'name,label\n"王,丽",女\n李强,男\n'),
    "dictionary": (read_dictionary, "星河湾 5 ns\nBlue Fox\n"),
    "template": (lambda path: read_template(path, "utf-8").text.split(), "U0:%x[0,0]\nB\n"),
}
WAYS = {
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "bare CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n \t\n" + text.replace("\n\n", "\n \n\u3000\n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("reader", READERS)
def test_line_ends_and_blank_lines(tmp_path, reader, way):
    read, text = READERS[reader]
    expected = read(write(tmp_path / "clean", text))
    assert expected and read(write(tmp_path / "文件 1", WAYS[way](text))) == expected


@pytest.mark.parametrize("reader", READERS)
def test_gzip_and_bad_bytes(tmp_path, reader):
    (read, text), packed = READERS[reader], tmp_path / "file.gz"
    packed.write_bytes(gzip.compress(text.encode()))
    assert read(packed) == read(write(tmp_path / "clean", text))
    for data, message in [
        (gzip.compress(text.encode())[:-9], "file.gz: this gzip file is damaged"),
        (text.encode(), "file.gz: Not a gzipped file"),
        (gzip.compress(text.encode() + b"\xb2\xe2"), r"file.gz, line \d+: .*--encoding"),
    ]:
        packed.write_bytes(data)
        with pytest.raises(TagloomError, match=message):
            read(packed)


def test_hash_and_colon_are_tokens_and_labels(tmp_path):
    X, y = tagloom.read_columns(write(tmp_path / "file", "# #\n: :\n\n# :\n"))
    assert (X, y) == ([[["#"], [":"]], [["#"]]], [["#", ":"], [":"]])


@needs_corpora
def test_the_gbk_edition_scores_the_same():
    gold = CORPORA / "sighan2005" / "pku_test_gold"
    model = ("-m", tagloom.core.DATA / "chinese.tagloom")
    assert "--encoding" in run("evaluate", f"{gold}.gbk", *model, status=1)[1]
    assert run("evaluate", f"{gold}.gbk", *model, "--encoding", "gbk") == run(
        "evaluate", f"{gold}.utf8", *model
    )


def test_a_corpus_of_the_wrong_kind_is_never_trained_on(tmp_path):
    raw = write(tmp_path / "raw", "今天下雨，我们在家里看书。\n明天天气晴朗。\n")
    spaced = write(tmp_path / "spaced", "".join(" ".join(words) + "\n" for words in SENTENCES))
    tagged = write(tmp_path / "tagged", "今天/t 下雨/v\n")
    for kind, *arguments in [
        *((kind, raw) for kind in ("segmenter", "tagger", "classifier", "analyzer")),
        *((kind, spaced) for kind in ("tagger", "classifier", "analyzer")),
        ("classifier", tagged),
    ]:
        assert (
            arguments[0].name in run("train", kind, *arguments, "-o", tmp_path / "m", status=1)[1]
        )
    assert not (tmp_path / "m").exists()


def objects(items):
    return pd.Series(list(items), index=range(7, 7 + len(items)), dtype=object)


@pytest.mark.parametrize("form", [iter, tuple, objects, lambda items: objects(items).to_numpy()])
def test_any_collection_does(form):
    def nested(sequences):
        return form([form(sequence) for sequence in sequences])

    (words, labels), dicts = entities(20), chunked(20)[0]
    for features, X in ((None, dicts), ("ner", words), (Template("U:%x[0,0]\nB"), words)):
        expected = Tagger(features).fit(X, labels).predict(X)
        assert Tagger(features).fit(nested(X), nested(labels)).predict(nested(X)) == expected
    texts, topics = list(map(" ".join, words)), [sequence[0] for sequence in labels]
    answers = Classifier("text").fit(form(texts), form(topics)).predict(form(texts))
    assert np.array_equal(answers, Classifier("text").fit(texts, topics).predict(texts))
    assert Segmenter().fit(nested(SENTENCES)).score(nested(SENTENCES)) == 1
    pairs = [[(word, "n") for word in sentence] for sentence in SENTENCES]
    assert Analyzer().fit(nested(pairs)).score(nested(pairs)) == 1


def test_a_string_is_not_a_list_of_words():
    tagger = Tagger("pos").fit([["a", "b"]], [["x", "y"]])
    for action in (
        lambda: tagger.predict("ab"),
        lambda: tagger.predict(["ab"]),
        lambda: tagger.fit([["a", "b"]], ["xy"]),
        lambda: Tagger("pos", gazetteers={"city": "Oslo"}).fit([["a"]], [["x"]]),
        lambda: Analyzer.pretrained().tag("今天"),
        lambda: Analyzer.pretrained().analyze_batch("今天"),
        lambda: Analyzer().fit("今天/t"),
    ):
        with pytest.raises(TagloomError, match="expected"):
            action()

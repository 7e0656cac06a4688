import pytest
from support import CORPORA, needs_corpora, write

from tagloom import TagloomError, read_words
from tagloom.formats.words import read_tagged
from tagloom.metrics.words import word_scores

WORDS = [["今天", "下雨"], ["#", "明天", "晴"]]
CONLLU = """# text = 今天下雨
1-2\t今天下雨\t_\t_\t_\t_\t_\t_\t_\t_
1\t今天\t_\tNOUN\t_\t_\t_\t_\t_\t_
2\t下雨\t_\tVERB\t_\t_\t_\t_\t_\t_
2.1\t了\t_\tAUX\t_\t_\t_\t_\t_\t_

1\t#\t_\tSYM\t_\t_\t_\t_\t_\t_
2\t明天\t_\tNOUN\t_\t_\t_\t_\t_\t_
3\t晴\t_\tADJ\t_\t_\t_\t_\t_\t_
"""


@pytest.mark.parametrize(
    "text",
    [
        "今天 下雨\n# 明天 晴\n",
        " 今天\t下雨 \n \n#\u3000明天  晴\n",
        "今天/t 下雨/v\n#/w 明天/t 晴/a\n",
        CONLLU,
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_every_format_as_people_save_it(tmp_path, text, newline, encoding):
    bom = "\ufeff" * (encoding == "utf-8")
    path = write(tmp_path / "corpus", bom + text.replace("\n", newline).rstrip(), encoding)
    assert list(read_words(path, encoding=encoding)) == WORDS


def test_e4_slashes_and_brackets(tmp_path):
    path = write(
        tmp_path / "c", "见/v [7]号/n 1/2/m //w [/w\n[中央/n 电视台/n]nt ]/w [北京/ns 大学/n]/nt"
    )
    first, second = read_tagged(path)
    assert second.groups == [(0, 2, "nt"), (3, 5, "nt")]
    assert (first.words, first.tags) == (["见", "[7]号", "1/2", "/", "["], list("vnmww"))
    assert (second.words, second.tags) == ("中央 电视台 ] 北京 大学".split(), "n n w ns n".split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("今天/t 下雨/v\n\n明天/t 晴\n", "line 3: expected word/TAG, not '晴'"),
        (CONLLU + "4\t天\n", "line 10: expected an ID"),
        ("今天下雨。\n明天晴。\n", "line 1: this text does not look segmented"),
        ("今 B\n天 E\n\n晴 S\n", "looks like columns"),
        ("今天_NT 下雨_VV\n", "looks like word_TAG"),
        ("今天/ 下雨/ 了\n", "slashes between its words"),
        ('["今天", "下雨"]\n', "looks like JSON or CSV"),
        ("\n \n", "no words"),
    ],
)
def test_faults_name_the_line(tmp_path, text, message):
    with pytest.raises(TagloomError, match=f"corpus.*{message}"):
        list(read_words(write(tmp_path / "corpus", text)))


def test_undecodable_bytes_are_placed_even_far_into_a_file(tmp_path):
    (tmp_path / "corpus").write_bytes("今天 下雨\n".encode() * 50_000 + "明天 晴".encode("gbk"))
    with pytest.raises(TagloomError, match="line 50001: this is not utf-8 text.*--encoding"):
        list(read_words(tmp_path / "corpus"))


@needs_corpora
def test_the_gbk_edition_of_a_corpus_reads_the_same():
    gold = CORPORA / "sighan2005/pku_test_gold"
    editions = (read_words(gold.with_suffix(f".{name}"), encoding=name) for name in ("gbk", "utf8"))
    assert word_scores(*editions).f1 == 1


def test_words_are_scored_as_spans():
    gold = [["天", "天天", "好"], ["下雨", "了"]]
    scores = word_scores(
        gold, [["天天", "天", " ", "好"], ["下", "雨", "了"]], {"好", "天", "下雨"}
    )
    assert (scores.precision, scores.recall, scores.f1) == (2 / 6, 2 / 5, 4 / 11)
    assert (scores.oov_rate, scores.oov_recall, scores.iv_recall) == (2 / 5, 1 / 2, 1 / 3)
    assert word_scores(gold, gold).oov_rate is None
    with pytest.raises(TagloomError, match="sentence 1"):
        word_scores(gold, [gold[0], ["下雪", "了"]])

import inspect
import io
import pickle

import jieba as real
import jieba.posseg
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from support import write

import tagloom
from tagloom.compat import jieba as ours
from tagloom.compat.jieba import posseg

TEXT = "他来到图书馆  看书\r\n好"


@pytest.fixture(scope="module", autouse=True)
def cache_elsewhere(tmp_path_factory):
    real.dt.tmp_dir = tmp_path_factory.mktemp("jieba")


@pytest.mark.parametrize("text", [TEXT, TEXT.encode(), TEXT.encode("gbk"), ""])
def test_where_the_words_agree_so_does_all_else(text):
    for name in ("cut", "cut_for_search"):
        assert inspect.isgenerator(getattr(ours, name)(text))
        assert list(getattr(ours, name)(text)) == getattr(ours, f"l{name}")(text)
        assert getattr(ours, f"l{name}")(text) == getattr(real, f"l{name}")(text)
    for mode in ("default", "search") * isinstance(text, str):
        assert list(ours.tokenize(text, mode)) == list(real.tokenize(text, mode))


def test_search_mode_has_jiebas_order():
    mine, theirs = ours.Tokenizer(), real.dt
    for tokenizer in (mine, theirs):
        tokenizer.add_word("国家图书馆学会")
    assert mine.lcut_for_search("国家图书馆学会") == theirs.lcut_for_search("国家图书馆学会")


@given(st.text("北京大学生前来应聘a1 。", max_size=12))
def test_cut_all_loses_no_character(text):
    words = ours.lcut(text, cut_all=True)
    assert set("".join(words)) == set(text) and all(word and word in text for word in words)


def test_cut_all_gives_overlapping_words():
    assert ours.lcut("去大学生家", cut_all=True) == ["去", "大学", "大学生", "学生", "家"]
    assert ours.lcut("清华大学", cut_all=True) == real.lcut("清华大学", cut_all=True)


def test_edits(tmp_path):
    tokenizer = ours.Tokenizer()
    tokenizer.load_userdict(write(tmp_path / "words", "\ufeff来到图 3 nz\n"))
    tokenizer.load_userdict(io.BytesIO(b"Blue Fox 9\n"))
    tokenizer.del_word("看书")
    assert tokenizer.suggest_freq("好他") > 0 == tokenizer.suggest_freq(("今", "天"), tune=True)
    expected = ["来到图", "Blue Fox", "看", "书", "，", "今", "天"]
    assert pickle.loads(pickle.dumps(tokenizer)).lcut("".join(expected)) == expected
    assert posseg.POSTokenizer(tokenizer).lcut("来到图") == [posseg.pair("来到图", "nz")]
    assert "来到图" not in ours.lcut(TEXT)
    with pytest.raises(ValueError, match="decode it first"):
        list(ours.tokenize(b"bytes"))


def test_s11_posseg_has_the_same_words_and_jiebas_flags():
    pairs = posseg.lcut(TEXT)
    assert [word for word, _ in pairs] == ours.lcut(TEXT) and list(posseg.cut(TEXT)) == pairs
    assert (str(pairs[0]), repr(pairs[0]), pairs[3].flag) == ("他/r", "pair('他', 'r')", "x")
    known = {*jieba.posseg.dt.word_tag_tab.values(), "x", "eng"}
    assert known.issuperset(tagloom.Analyzer.pretrained().pos_tagger_.classes_)


def test_the_spacy_tokenizer_saves_with_its_pipeline(tmp_path, small):
    small.save(tmp_path / "model")
    settings = {"@tokenizers": "tagloom.Tokenizer.v1", "model": str(tmp_path / "model")}
    nlp = spacy.blank("xx", config={"nlp": {"tokenizer": settings}})
    nlp.tokenizer.segmenter.add_word("岚语舟")
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "model").unlink()
    twin = spacy.blank("xx", config={"nlp": {"tokenizer": settings}}).from_bytes(nlp.to_bytes())
    for pipeline in (spacy.load(tmp_path / "pipeline"), twin, pickle.loads(pickle.dumps(nlp))):
        doc = pipeline(" 岚语舟 今天  下雨\n")
        assert doc.text == " 岚语舟 今天  下雨\n"
        assert [token.text for token in doc] == [" ", "岚语舟", "今天", " ", "下雨", "\n"]

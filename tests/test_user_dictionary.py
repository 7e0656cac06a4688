import itertools
import multiprocessing
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SENTENCES, write

import tagloom
from tagloom import Segmenter, TagloomError
from tagloom.formats.dictionary import read_dictionary

ODD_ENTRIES = ["Blue Fox咖啡", "F#", "g++", "TCP/IP", "[微笑]"]


@pytest.mark.parametrize(
    "template", [None, "{}\n", "{} 5\n", "{} 5 nz\n", "{} nz\r\n", "{}\t5\tNN\n"]
)
def test_s8_entries_hold_anything(bundled, tmp_path, template):
    if template:
        bundled.load_dictionary(
            write(tmp_path / "d", "\ufeff" + "".join(map(template.format, ODD_ENTRIES)))
        )
    else:
        bundled.add_words(ODD_ENTRIES)
    tokens = bundled.cut("在Blue Fox咖啡聊F#和g++与TCP/IP[微笑]")
    assert [token for token in tokens if token in ODD_ENTRIES] == ODD_ENTRIES


@pytest.mark.parametrize("order", list(itertools.permutations(["星", "星河", "星河湾"])))
def test_s9_the_longest_entry_wins_in_any_order(small, order):
    for word in order:
        small.add_word(word)
        small.cut("住在星河湾")
    assert small.cut("住在星河湾")[-1] == "星河湾"


def test_s10_an_entry_does_not_match_inside_a_word_or_number(bundled):
    bundled.add_words(["art", "start", "12", "5元", "做a"])
    assert bundled.cut("这个startup做art") == ["这个", "startup", "做", "art"]
    assert {"3124", "12.5"} <= set(bundled.cut("有3124个，12.5元"))


def test_s11_cut_and_tokenize_agree(bundled):
    bundled.add_word("3-2阵型")
    text = "用3-2阵型胜率41.6%"
    assert bundled.cut(text) == [word for word, _, _ in bundled.tokenize(text)]
    assert {"3-2阵型", "41.6%"} <= set(bundled.cut(text))


WORDS = st.text("天气很好 ", min_size=1, max_size=4).map(str.strip).filter(bool)


@given(
    st.sets(WORDS, max_size=6), st.text("天气很好 ", max_size=20), st.sampled_from([0, 1040, 1050])
)
def test_leftmost_then_longest(entries, text, lead):
    segmenter = Segmenter().fit(SENTENCES)
    text = "的" * lead + text  # Entries are sought a window at a time.
    before = segmenter.tokenize(text)
    segmenter.add_words(entries)
    expected, at = [], 0
    while at < len(text):
        word = max((w for w in entries if text.startswith(w, at)), key=len, default="")
        expected += [(word, at, at + len(word))] * bool(word)
        at += len(word) or 1
    after = segmenter.tokenize(text)
    assert set(expected) <= set(after) if expected else after == before


def test_an_entry_outranks_a_link(bundled):
    bundled.add_word("example")
    assert bundled.cut("www.example.com") == ["www.", "example", ".com"]


def test_edits_belong_to_one_instance_and_are_saved(bundled, tmp_path):
    text = "他说天气很好，运动员都来了"
    before = bundled.cut(text)
    bundled.add_word("气很", tag="x")
    bundled.add_word("\ud83d\ude00")
    bundled.add_word("都来", hint=True)
    bundled.remove_word("运动员")
    bundled.save(tmp_path / "model")
    loaded = tagloom.load(tmp_path / "model")
    assert loaded.cut(text) == bundled.cut(text) != before
    assert loaded._edits.fields() == bundled._edits.fields()
    assert tagloom.cut(text) == Segmenter.pretrained().cut(text) == before


def test_t5_a_segmenter_pickles_into_a_new_process(small):
    small.add_word("岚语舟")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(small.cut, ["我们去岚语舟看书"]) == small.cut("我们去岚语舟看书")


def test_edits_made_before_training_hold_after_it():
    segmenter = Segmenter()
    segmenter.add_word("天下雨")
    assert segmenter.fit(SENTENCES).cut("今天下雨") == ["今", "天下雨"]


def test_a_hint_sways_the_model_but_does_not_bind_it(bundled):
    before = bundled.cut("这台云端盒很好用")
    assert "云端盒" not in before
    bundled.add_words(["云端盒", "的天"], hint=True)
    assert "云端盒" in bundled.cut("这台云端盒很好用")
    assert bundled.cut("今天的天气") == ["今天", "的", "天气"]
    with pytest.raises(TagloomError, match="full"):
        Segmenter("basic").add_word("云端盒", hint=True)


def test_a_removed_word_never_comes_out_whole(bundled):
    text = "大学里的大学生是运动员"
    assert bundled.cut(text) == ["大学", "里", "的", "大学生", "是", "运动员"]
    bundled.add_word("运动员")
    bundled.remove_word("大学")
    bundled.remove_word("运动员")
    assert bundled.cut(text) == ["大", "学", "里", "的", "大学生", "是", "运动", "员"]
    bundled.remove_word("运动")
    assert bundled.cut(text)[-3:] == ["运", "动", "员"]
    bundled.add_word("运动员")
    assert bundled.cut(text)[-1] == "运动员"


def test_search_mode_adds_known_words_inside_long_ones(bundled):
    bundled.add_words(["岚语舟大学城", "岚语", "art", "smart手机"])
    assert bundled.tokenize("去岚语舟大学城", search=True)[:3] == [
        ("去", 0, 1),
        ("岚语", 1, 3),
        ("大学", 4, 6),
    ]
    assert bundled.cut("運動員", search=True)[::2] == ["運動", "運動員"]
    assert {"手机", "art"} & set(bundled.cut("smart手机", search=True)) == {"手机"}
    bundled.remove_word("手机")
    assert "手机" not in bundled.cut("smart手机", search=True)


def test_many_entries_all_come_out(small):
    chooser = random.Random(0)
    words = {
        "".join(chr(chooser.randrange(0x4E00, 0x5200)) for _ in range(4)) for _ in range(50_000)
    }
    small.add_words(words)
    assert small.cut("".join(words)) == list(words)


@pytest.mark.parametrize("word", ["", "  ", None, ["词"], "长" * 501])
def test_bad_words_are_refused(small, word):
    for edit in (small.add_word, small.remove_word, lambda word: small.add_words(["今天下", word])):
        with pytest.raises(TagloomError):
            edit(word)
    assert small.cut("今天下雨") == ["今天", "下雨"]


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("云计算", ("云计算", None, None)),
        ("  云计算   5\u3000n ", ("云计算", 5, "n")),
        ("云计算 custom", ("云计算", None, "custom")),
        ("云计算 5 NN", ("云计算", 5, "NN")),
        ("machine learning", ("machine learning", None, None)),
        ("Hello Kitty nz", ("Hello Kitty", None, "nz")),
        ("iPhone 15 Pro", ("iPhone 15 Pro", None, None)),
        ("iPhone 15 3", ("iPhone 15", 3, None)),
        ("iPhone 15\t3", ("iPhone 15", 3, None)),
        ("2024", ("2024", None, None)),
    ],
)
def test_dictionary_lines(tmp_path, line, entry):
    assert list(read_dictionary(write(tmp_path / "d", f"\n{line}"))) == [entry]


def test_an_ambiguous_file_is_refused_until_its_format_is_named(bundled, tmp_path):
    path = write(tmp_path / "d", "岚语舟\niPhone 15\n")
    with pytest.raises(TagloomError, match="d, line 2: 'iPhone 15' may be"):
        bundled.load_dictionary(path)
    assert list(read_dictionary(path, "jieba"))[1] == ("iPhone", 15, None)
    bundled.load_dictionary(path, format="words")
    assert "iPhone 15" in bundled.cut("买iPhone 15吗")


def test_a_count_of_zero_removes_as_in_jieba(bundled, tmp_path):
    bundled.load_dictionary(write(tmp_path / "d", "运动员 0\n"))
    assert bundled.cut("运动员") == ["运动", "员"]

"""What holds for any text, and the faults that users of other segmenters report."""

import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SENTENCES, cuts

import tagloom
from tagloom import Segmenter, TagloomError

TRICKY = "天气很好研究生命1２.,%aZéж@:/w \t\r\n\u3000\0\ud83d\ude00"
TRICKY += "\u0301\u200d\ufe0f\u20e3👩🏽🇸🇬ᄀ각क्षำ\u0600"
PIECES = [*TRICKY, "http://", "www.", ".com", "中华人民共和国"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=()), max_size=30).map(
    "".join
)


@pytest.fixture(scope="module", params=["bundled", "edited", "basic"])
def segmenter(request):
    if request.param == "basic":
        return Segmenter("basic").fit(SENTENCES)
    segmenter = Segmenter.pretrained()
    if request.param == "edited":
        segmenter.add_words(["a", "1 a", "好\0", "👩", "\ud83d天", "\u0301a", "很好研"])
        for word in ("天气", "研究", "生命", "aZ", "👩🏽"):
            segmenter.remove_word(word)
    return segmenter


@settings(max_examples=1000)
@given(TEXTS)
def test_nothing_is_lost_and_offsets_are_true(segmenter, text):
    tokens = segmenter.cut(text)
    assert "".join(tokens) == text and all(tokens)
    assert cuts(tokens) <= cuts(regex.findall(r"\X", text))
    spans, found = segmenter.tokenize(text), segmenter.tokenize(text, search=True)
    assert [word for word, _, _ in spans] == tokens
    assert [end for _, _, end in spans] == sorted(cuts(tokens))
    assert all(text[start:end] == word for word, start, end in spans + found)
    assert set(spans) <= set(found) and len(set(found)) == len(found)


@given(st.lists(TEXTS.map(lambda text: text.replace("\n", "")), max_size=4))
def test_every_interface_gives_the_same_words(segmenter, lines):
    tokens = [segmenter.cut(line) for line in lines]
    assert segmenter.cut_batch(iter(lines)) == tokens
    spaced = [" ".join(filter(None, map(str.lstrip, words))) + "\n" for words in tokens]
    assert segmenter.cut_lines("".join(line + "\n" for line in lines)) == "".join(spaced)


@settings(max_examples=1000)
@given(TEXTS)
def test_the_only_joints_glued_without_rules_are_inside_grapheme_clusters(splitter, text):
    text = regex.sub("[.:@]", "", text)
    assert splitter.cut(text) == regex.findall(r"\X", text)


@pytest.fixture(scope="module")
def splitter():
    """A model that cuts wherever it may."""
    segmenter = Segmenter("basic").fit([list("ab12%天")] * 5)
    segmenter._model.weights[:] = 0
    segmenter._model.weights[3:20:4] = 1
    return segmenter


@pytest.fixture(scope="module")
def splitter_with_rules(splitter):
    segmenter = pickle.loads(pickle.dumps(splitter))
    segmenter._model.whole_runs = 7
    return segmenter


@pytest.mark.parametrize(
    "expected",
    [
        "去|Zürich|喝|cafe\u0301s|和|молоко|与|αβγ",
        "涨|12.75%|到|１２．５％",
        "共|1,234,567|元|1|,|2|,|3456|和|1|，|234",
        "完|3|.|第|.|5",
        "见|https://a.cn/b?c=1&d=%20#e|。",
        "(|http://a.org/x_(y)|)|,|www.a-b.de|.|好",
        "寄|li.na+x@mail.example.de|.|或|@|某|a|@|b",
        "上|Baidu.COM|搜|a.com:80/x|和|a|.|company",
    ],
)
def test_text_rules(splitter_with_rules, expected):
    assert splitter_with_rules.cut(expected.replace("|", "")) == expected.split("|")


def test_s1_whitespace_is_kept_and_parts_numbers(segmenter):
    text = " 型号7 2.5升\u3000现货\t\r\n"
    tokens = segmenter.cut(text)
    assert "".join(tokens) == text
    assert [token for token in tokens if token.isspace()] == [" ", " ", "\u3000", "\t", "\r\n"]
    assert not any("7" in word and "2" in word for word in segmenter.cut_lines(text).split())


def test_s2_folding_does_not_leak(segmenter):
    text = "ＧＰＵ賣了５㎏、\u200c\ue123好"
    assert "".join(segmenter.cut(text)) == text == "".join(segmenter.cut_lines(text).split())


def test_s3_empty_and_blank_text(segmenter):
    assert segmenter.cut("") == segmenter.tokenize("") == segmenter.cut_batch([]) == []
    assert segmenter.cut(" \n ") == [" ", "\n", " "]
    assert [len(tokens) > 0 for tokens in segmenter.cut_batch(["你好", "", "再见"])] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize("unit", ["天气", "a", "1,", "a.", "a@", "a://)", "a.com:", "\u0301", "🇸"])
def test_s4_long_repeats(segmenter, unit):
    text = unit * 200_000  # Quadratic work would not end.
    assert "".join(segmenter.cut(text)) == text
    assert len(segmenter.cut(text, search=True)) <= 2 * len(text)


def test_s5_emoji_stay_whole(segmenter):
    text = "赞\U0001f469\u200d\U0001f4bb\U0001f44d\U0001f3fd\U0001f1f8\U0001f1ec1\ufe0f\u20e3"
    assert cuts(segmenter.cut(text)) <= {1, 4, 6, 8, len(text)}


def test_s6_alphabetic_words_stay_whole():
    assert (
        tagloom.cut("去Zürich喝cafe\u0301和молоко") == "去 Zürich 喝 cafe\u0301 和 молоко".split()
    )


def test_s7_decimals_and_latin_words_stay_whole():
    assert tagloom.cut("Kelvin说涨了12.75%") == ["Kelvin", "说", "涨", "了", "12.75%"]


@pytest.mark.parametrize("text", [None, 3, "天".encode(), ["天"]])
def test_only_text_is_cut(small, text):
    for cut in (
        small.cut,
        small.tokenize,
        small.cut_lines,
        lambda text: small.cut_batch(["天", text]),
    ):
        with pytest.raises(TagloomError, match="must be a str"):
            cut(text)
    with pytest.raises(TypeError):  # The kernel is safe by itself too.
        small._new_predictor().cut(text)


def test_a_string_is_not_a_batch(small):
    with pytest.raises(TagloomError, match="list of strings"):
        small.cut_batch("今天下雨")


def test_no_reference_leaks(bundled):
    text = "".join(["中华人民共和国", "成立了"] * 100)
    whole = "".join(["天", "气"])  # One token: the result holds the very same object.

    def work():
        for sample in (text, whole):
            bundled.cut(sample), bundled.tokenize(sample), bundled.cut(sample, search=True)
        return sys.getrefcount(text), sys.getrefcount(whole), sys.getallocatedblocks()

    *counts, blocks = work()
    for _ in range(300):
        *counts_now, blocks_now = work()
    assert counts_now == counts and blocks_now - blocks < 100


def test_threads_share_a_model_that_is_being_edited(bundled):
    text = "研究生命的起源，需要很多年。\n" * 300
    expected = bundled.cut_lines(text), bundled.cut(text)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: (bundled.cut_lines(text), bundled.cut(text)), range(200))
        for number in range(300):
            bundled.add_word(f"甲{number}乙{number}")
            bundled.partial_fit([[chr(0x3400 + number) * 2, chr(0x3800 + number)]])
        assert all(result == expected for result in results)


@given(st.lists(st.text(st.characters(exclude_characters="\n") | st.sampled_from(TRICKY[:12]))))
def test_lines_are_written_as_python_would_encode_them(lines):
    segmenter = tagloom.tasks.loading._bundled("segmenter")
    words = ([word for word in tagloom.cut(line) if not word[0].isspace()] for line in lines)
    expected = "".join(" ".join(line) + "\n" for line in words).encode("utf-8", "surrogatepass")
    assert segmenter.cut_lines_to_utf8("".join(line + "\n" for line in lines)) == expected


def test_shared_strings_are_never_mixed_up(bundled):
    """Far more short words than the table of shared strings has slots, and near misses too."""
    chooser = random.Random(0)
    alphabet = "\0\x01a\u4e00\u4e01\U0010ffff" + "".join(map(chr, range(0x5000, 0x5040)))
    words = {"".join(chooser.choices(alphabet, k=chooser.randint(1, 5))) for _ in range(40_000)}
    bundled.add_words(words)
    text = " ".join(sorted(words) * 2)
    for tokens in (bundled.cut(text), [word for word, _, _ in bundled.tokenize(text)]):
        assert tokens[::2] == sorted(words) * 2

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, run, write

import tagloom
from tagloom import Analyzer, TagloomError
from tagloom.core import DATA

LINES = [
    "林/nr 小满/nr 在/p [杭州/ns 大学/n]nt 教/v 书/n 。/w",
    "新华社/nt 记者/n 去/v 了/u 杭州/ns 。/w",
    "她/r 在/p 苏州/ns 买/v 书/n 。/w",
]


@pytest.fixture
def analyzer():
    return Analyzer.pretrained()


def test_a_corpus_gives_words_tags_and_entities(tmp_path):
    trained = Analyzer().fit(LINES)
    trained.save(tmp_path / "model")
    version_1 = tagloom.load(ROOT / "tests/models/analyzer-v1.tagloom")
    for model in (tagloom.load(tmp_path / "model"), pickle.loads(pickle.dumps(trained)), version_1):
        analysis = model.analyze("林小满在杭州大学教书。")
        assert str(analysis) == LINES[0] and analysis.tokens[1] == ("小满", 1, 3, "nr")
        assert analysis.entities == [("林小满", 0, 3, "PER"), ("杭州大学", 4, 8, "ORG")]
        assert [scores.f1 for scores in model.evaluate(LINES)] == [1, 1, 1]


@given(st.text(st.characters() | st.sampled_from("北京大学的王明 \t\u200c\ud800"), max_size=30))
def test_s2_tokens_are_those_of_cut_and_entities_end_on_them(text):
    analysis = tagloom.analyze(text)
    assert [token.text for token in analysis.tokens] == tagloom.cut(text)
    assert all(text[a:b] == part and tag for part, a, b, tag in analysis.tokens + analysis.entities)
    ends = {0, *(token.end for token in analysis.tokens)}
    assert all({start, end} <= ends for _, start, end, _ in analysis.entities)


def test_the_bundled_models(analyzer):
    for text in ("王小明在深圳学习汉语。", "王小明在深圳學習漢語。"):
        analysis = analyzer.analyze(text)
        assert [token.pos for token in analysis.tokens] == ["nr", "p", "ns", "v", "nz", "x"]
        assert [entity.label for entity in analysis.entities] == ["PER", "LOC"]
    assert "_" not in analyzer.pos_tagger_.classes_
    assert sum(path.stat().st_size for path in DATA.glob("chinese-*")) < 10_000_000


def test_s11_entries_and_their_tags_are_respected(analyzer, tmp_path):
    analyzer.load_dictionary(write(tmp_path / "words", "3-2阵型 5 n\n云杉 5 nr\n深圳 5 brand\n"))
    text = "云杉在深圳用3-2阵型 胜率41.6%"
    analysis = analyzer.analyze(text)
    tags = {token.text: token.pos for token in analysis.tokens}
    assert list(tags) == analyzer.cut(text) and analysis.entities == [("云杉", 0, 2, "PER")]
    assert [tags[word] for word in ("云杉", "深圳", "3-2阵型", " ")] == ["nr", "brand", "n", "x"]


def test_one_line_is_learnt_at_once_and_saved(analyzer, tmp_path):
    line, text = "岚舟/nr 将/d 出任/v [星湾/ns 书院/n]nt 山长/title", "岚舟将出任星湾书院山长"
    assert str(analyzer.analyze(text)) != line
    other = analyzer.analyze("王小明在深圳学习汉语。")
    analyzer.partial_fit(line).save(tmp_path / "model")
    for model in (analyzer, tagloom.load(tmp_path / "model")):
        assert str(model.analyze(text)) == line and model.analyze("王小明在深圳学习汉语。") == other


def test_entities_stop_at_whitespace(analyzer):
    for gap in ("\n", "\t", " "):
        assert [e.text for e in analyzer.analyze(f"王小明{gap}李建国").entities] == [
            "王小明",
            "李建国",
        ]


def test_an_underscore_is_an_unknown_tag():
    assert Analyzer().fit(["我/r 爱/_ 杭州/ns"]).pos_tagger_.classes_ == ["r", "ns"]


def test_a_bad_line_is_placed(analyzer):
    with pytest.raises(TagloomError, match="sentence 1: expected word/TAG, not '美国'"):
        analyzer.partial_fit(["好/a", "美国 总统/n"])


def test_train_analyze_evaluate(tmp_path):
    corpus, model = write(tmp_path / "corpus", "\n".join(LINES)), tmp_path / "model"
    _, log = run("train", "analyzer", corpus, "-o", model, "--dev", corpus)
    assert "\nparts of speech\n" in log and "\nentities\n" in log
    assert run("analyze", "-m", model, stdin="林小满在杭州大学教书。\n\n")[0] == LINES[0] + "\n\n"
    assert json.loads(run("evaluate", corpus, "-m", model, "--json")[0])["entities"]["f1"] == 1
    answers = write(tmp_path / "answers", "\n".join(LINES).replace("/v", "/n"))
    scores = json.loads(run("evaluate", corpus, "--predicted", answers, "--json")[0])
    assert scores["words"]["f1"] == 1 and scores["f1"] == pytest.approx(17 / 20)
    answer = json.loads(run("analyze", "--json", stdin="去 北京")[0])
    assert answer["entities"] == [{"text": "北京", "start": 2, "end": 4, "label": "LOC"}]

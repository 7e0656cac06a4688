import random

import numpy as np
import pytest
from support import CORPORA, SENTENCES, cuts, needs_corpora, write

from tagloom import NotFittedError, Segmenter, TagloomError, read_words
from tagloom.chain.bmes import labels_of
from tagloom.chain.viterbi import best_paths
from tagloom.learn.problem import Settings
from tagloom.learn.training import ALGORITHMS
from tagloom.tasks.segmentation.gold import Gold
from tagloom.tasks.segmentation.lesson import correction_problem, local_problem

HAN = sorted({c for words in SENTENCES for c in "".join(words) if c >= "一" and c.isalpha()})


def spelt_out(rows):
    return rows.attributes[rows.offsets[:-1, None] + rows.window[:, 0]] + rows.window[:, 1]


@pytest.mark.parametrize("features", ["basic", "full"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_trainer_learns_its_corpus(algorithm, features):
    segmenter = Segmenter(features, algorithm=algorithm).fit(SENTENCES * 10)
    assert segmenter.score(SENTENCES) == 1


def test_basic_features_are_the_seven_templates():
    """Equal attributes at the same places as feature strings have them, and nowhere else."""
    segmenter = Segmenter("basic").fit(SENTENCES)
    rows = correction_problem(segmenter._model, Gold.of(SENTENCES, "")).examples.corpus.states
    names = []
    for words in SENTENCES:
        c = [None, None, *"".join(words), None, None]
        for t in range(2, len(c) - 2):
            names += [(k, c[t + k]) for k in (-1, 0, 1)]
            names += [(k, c[t + k], c[t + k + 1]) for k in (-2, -1, 0, 1)]
    both = set(zip(names, spelt_out(rows).ravel().tolist(), strict=True))
    assert len(both) == len(set(names)) == len(set(spelt_out(rows).ravel().tolist()))


@pytest.mark.parametrize("features", ["basic", "full"])
@pytest.mark.parametrize("length", [1, 2, 17, 1023, 1024, 1025, 5000])
def test_fast_decoder_equals_the_general_one(features, length):
    segmenter = Segmenter(features, algorithm="perceptron").fit(SENTENCES)  # whole-number weights
    pieces = HAN + [word for words in SENTENCES for word in words if word[0] in HAN]
    text = "".join(random.Random(length).choices(pieces, k=length))[:length]
    tokens = segmenter.cut(text)
    model = segmenter._model
    gold = Gold.of([list(text)], "")  # Single characters add nothing that the lexicon matches.
    corpus = correction_problem(model, gold).examples.corpus
    general = best_paths(model.chain(), corpus)
    assert (
        general.tolist()
        == labels_of(np.isin(np.arange(1, length + 1), list(cuts(tokens)))).tolist()
    )


def test_a_part_of_the_corpus_does_not_see_its_own_words():
    corpus = [[chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n), "天气"] for n in range(20)] * 2
    gold = Gold.of(corpus, "")
    reach = {}
    for jackknife in (True, False):
        model = Segmenter().fit([["别", "的"]])._model
        problem = (
            local_problem(model, corpus, Settings("margin"))
            if jackknife
            else correction_problem(model, gold)
        )
        rows = problem.examples.corpus.states
        reach[jackknife] = spelt_out(rows).reshape(40, 4, -1)[:, :, 9]
    assert len(np.unique(reach[True][:, :2])) == 1  # no word begins or ends here
    assert (reach[True][:, :2] != reach[False][:, :2]).all()
    assert (reach[True][:, 2:] == reach[False][:, 2:]).all()


def test_the_seed_alone_decides_the_model(tmp_path):
    def saved(**settings):
        Segmenter(**settings).fit(SENTENCES).set_params(random_state=0).save(tmp_path / "m")
        return (tmp_path / "m").read_bytes()

    assert saved(random_state=1) == saved(random_state=1) != saved(random_state=2)


def test_widths_and_chosen_characters_are_folded_but_come_out_as_typed():
    segmenter = Segmenter(fold={"書": "书", "圖": "图", "館": "馆"}).fit(SENTENCES * 3)
    assert segmenter.cut("他在圖書館看了三本書。") == "他 在 圖書館 看 了 三 本 書 。".split()
    assert segmenter.evaluate([["１２", "个", "Ｐｙｔｈｏｎ"]]).oov_rate == 0


def test_an_outside_lexicon_teaches_unseen_words(tmp_path):
    chooser = random.Random(0)
    words = sorted({"".join(chooser.choices(HAN, k=chooser.choice([2, 3]))) for _ in range(1500)})
    train, test = (
        [chooser.choices(part, k=6) for _ in range(200)] for part in (words[::2], words[1::2])
    )
    path = write(tmp_path / "words.txt", "".join(f"{word} 50 n\n" for word in words))
    assert Segmenter().fit(train).score(test) < 0.7
    for lexicon in (words, dict.fromkeys(words, 50), path):
        assert Segmenter(lexicon=lexicon).fit(train).score(test) > 0.9


@pytest.mark.parametrize(
    ("stems", "particles"),
    [
        ("東京 学校 コーヒー テレビ 電車 先生 パン 会社", "は が を に で の"),
        ("แมว กิน ข้าว น้ำ โรงเรียน ไป เด็ก หนังสือ", "ที่ และ ใน กับ ของ จะ"),
    ],
    ids=["japanese", "thai"],
)
def test_other_scripts_need_no_settings(stems, particles):
    chooser = random.Random(0)
    corpus = [
        [chooser.choice(words.split()) for _ in range(4) for words in (stems, particles)]
        for _ in range(600)
    ]
    assert Segmenter().fit(corpus[:500]).score(corpus[500:]) > 0.99


def test_runs_are_cut_only_if_the_corpus_regularly_cuts_them():
    english = [["the", "cat", "sat"], ["a", "cat", "ran"], ["the", "dog", "ran"]] * 5
    assert Segmenter().fit(english).cut("thedogsat") == ["the", "dog", "sat"]
    digits = [["第", *str(number), "号"] for number in range(100, 140)]
    assert Segmenter().fit(digits).cut("第125号abc")[:5] == ["第", "1", "2", "5", "号"]
    rarely = [*SENTENCES * 20, *[["Py", "thon"]] * 4]
    assert Segmenter().fit(rarely).cut("Python") == ["Python"]


def test_development_scores_are_reported_and_can_stop_training():
    epochs = []
    segmenter = Segmenter(max_iter=200, early_stopping=True, n_iter_no_change=3)
    segmenter.fit(SENTENCES[:9], dev=SENTENCES[9:], callback=epochs.append)
    assert epochs == segmenter.history_ and len(epochs) < 200
    assert list(epochs[0].dev) == ["precision", "recall", "f1"]
    assert segmenter.score(SENTENCES[9:]) == max(epoch.dev["f1"] for epoch in epochs)


def test_a_correction_is_learnt_at_once_and_survives_saving(bundled, tmp_path):
    words = ["他", "把", "那", "盘", "胡辣鱼头", "端", "上", "桌子"]
    assert bundled.cut("".join(words)) != words
    bundled.partial_fit([words]).save(tmp_path / "model")
    for segmenter in (bundled, Segmenter.load(tmp_path / "model")):
        assert segmenter.cut("".join(words)) == words
        assert "胡辣鱼头" in segmenter.cut("我们点了一份胡辣鱼头。")
    assert Segmenter.pretrained().cut("".join(words)) != words


def test_corrections_can_outgrow_the_tables_and_contradict_each_other(small):
    chooser = random.Random(0)
    news = [[chr(chooser.randrange(0x5000, 0x9000)) * 2 for _ in range(30)] for _ in range(100)]
    with pytest.warns(UserWarning, match="could not be learnt"):
        small.partial_fit(news).partial_fit([["甲乙"], ["甲", "乙"]])
    assert small.score(news) == 1 == small.score(SENTENCES)


def test_warm_start_keeps_what_was_learnt():
    segmenter = Segmenter(warm_start=True).fit(SENTENCES * 3).fit([["量子", "纠缠", "实验"]] * 3)
    assert segmenter.cut("量子纠缠实验") == ["量子", "纠缠", "实验"]
    assert segmenter.score(SENTENCES) > 0.9


def test_any_iterables_do(small):
    given = (
        np.array(words) if n % 2 else iter(words) for n, words in enumerate([[], *SENTENCES * 3])
    )
    assert np.array_equal(Segmenter().fit(given)._model.weights, small._model.weights)


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([], "no words"),
        ([[]], "no words"),
        ("今天 下雨", "expected a list of sentences"),
        (["今天 下雨"], "sentence 0: expected a list of words"),
        ([["今天"], ["下", None]], "sentence 1, position 1"),
    ],
)
def test_bad_sentences_are_named_and_change_nothing(small, sentences, message):
    for learn in (small.fit, small.partial_fit):
        with pytest.raises(TagloomError, match=message):
            learn(sentences)
    assert small.score(SENTENCES) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"features": "rich"},
        {"algorithm": "svm"},
        {"max_iter": 0},
        {"max_iter": 2.5},
        {"margin": float("nan")},
        {"random_state": -1},
        {"fold": {"ab": "c"}},
        {"lexicon": ["词", 3]},
        {"lexicon": ["词"], "features": "basic"},
        {"early_stopping": True},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(TagloomError, match=f"{next(iter(settings)).split('_')[0]}|word"):
        Segmenter(**settings).fit(SENTENCES)


def test_an_untrained_segmenter_says_so(tmp_path):
    for use in (lambda s: s.cut("天"), lambda s: s.save(tmp_path / "model")):
        with pytest.raises(NotFittedError):
            use(Segmenter())
    assert not list(tmp_path.iterdir())


@needs_corpora
def test_accuracy_on_ctb6_and_what_corrections_cost():
    train, dev, test = (
        list(read_words(CORPORA / f"ctb6/{part}.txt")) for part in ("train", "dev", "test")
    )
    segmenter = Segmenter().fit(train)
    before = segmenter.score(test)
    assert before >= 0.962
    wrong = [words for words in dev if segmenter.cut("".join(words)) != words]
    for words in random.Random(0).sample(wrong, 20):
        assert segmenter.partial_fit([words]).cut("".join(words)) == words
    assert segmenter.score(test) >= before - 0.001


def test_a_corpus_on_one_line_is_learnt_in_pieces():
    document = [word for words in SENTENCES * 20 for word in words]
    assert Segmenter().fit([document]).score(SENTENCES) == 1

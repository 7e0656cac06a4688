import json

import pytest
from support import entities, run, write

import tagloom
from tagloom import TagloomError, read_columns

X, Y = entities(40)
COLUMNS = "".join(
    "".join(f"{word} {len(word)} {label}\n" for word, label in zip(*pair, strict=True)) + "\n"
    for pair in zip(X, Y, strict=True)
)
CONLLU = """\
# text = We're here
1-2	We're	_	_	_	_	_	_	_	_
1	We	we	PRON	PRP	_	3	nsubj	_	_
2	're	be	AUX	VBP	_	3	cop	_	_
2.1	gone	_	_	_	_	_	_	_	_
3	here	here	ADV	RB	_	0	root	_	SpaceAfter=No

"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    corpus, model = write(folder / "train.txt", COLUMNS), folder / "model"
    template = write(folder / "template", "# Unigram\nU00:%x[0,0]\nU01:%x[-1,0]/%x[0,1]\n\nB\n")
    _, log = run("train", "tagger", corpus, "--template", template, "-o", model, "--dev", corpus)
    assert "F1 100.00" in log and "scheme IOB2" in log
    return corpus, model


def test_tag_adds_a_column_that_evaluate_reads(trained, tmp_path):
    corpus, model = trained
    out, _ = run("tag", corpus, "-m", model)
    rows = map(str.split, COLUMNS.splitlines())
    assert out.splitlines() == ["\t".join(row + row[-1:]) for row in rows]
    answers = write(tmp_path / "answers", out.replace("\tB-LOC\n", "\tB-PER\n", 1))
    scores = json.loads(run("evaluate", corpus, "--predicted", answers, "--json")[0])
    assert scores["rule"] == "conlleval" and 0.95 < scores["f1"] < 1
    report, _ = run("evaluate", corpus, "-m", model, "--rule", "strict", "--confusion")
    assert "rule: strict IOB2" in report and "gold \\ predicted" in report and "100.00" in report


def test_marginals_and_nbest_are_written_as_crfpp_writes_them(trained):
    out, _ = run("tag", "-m", trained[1], "--marginals", "--nbest", 2, stdin="Oslo 4\n")
    (head, row), (second_head, _) = (block.splitlines() for block in out.strip().split("\n\n"))
    assert head.startswith("# 0 0.") and second_head.startswith("# 1 0.")
    assert row == f"Oslo\t4\tB-LOC/{head.split()[-1]}"
    answer = json.loads(run("tag", "-m", trained[1], "--json", stdin="Oslo 4\n")[0])
    assert answer == {"rows": [["Oslo", "4"]], "labels": ["B-LOC"]}


def test_resume_learns_new_labels(trained, tmp_path):
    more = write(tmp_path / "more", "Acme 4 B-ORG\nmet 3 O\n\n" * 9)
    run("train", "tagger", more, "--resume", trained[1], "-o", tmp_path / "model", "-q")
    tagger = tagloom.load(tmp_path / "model")
    assert tagger.predict([[["Acme", "4"]], [["Oslo", "4"]]]) == [["B-ORG"], ["B-LOC"]]


def test_conllu_passes_through_with_its_column_filled(tmp_path):
    corpus, model = write(tmp_path / "train.conllu", CONLLU * 3), tmp_path / "model"
    run("train", "tagger", corpus, "-o", model, "--label-column", "xpos", "-q")
    blank = CONLLU.replace("PRP", "_").replace("VBP", "_").replace("RB", "_")
    assert run("tag", "-m", model, stdin=blank)[0] == CONLLU
    assert json.loads(run("evaluate", corpus, "-m", model, "--json")[0])["accuracy"] == 1


def test_mistakes_get_a_message(trained, tmp_path):
    corpus, model = trained
    leaky, output = write(tmp_path / "leaky", "U:%x[0,2]\n"), ("-o", tmp_path / "model")
    for arguments, message in [
        (("train", "tagger", corpus, "--template", leaky, *output), "which holds the labels"),
        (("train", "tagger", corpus, "--label-column", 7, *output), "there is no column 7"),
        (("tag", write(tmp_path / "words", "Oslo\n"), "-m", model), "words, line 1: there is no"),
        (("segment", "-m", model), "holds a 'tagger' model"),
    ]:
        assert message in run(*arguments, status=1)[1]


def test_e5_document_markers_and_spaces_in_tokens(tmp_path):
    text = "-DOCSTART- -X- -X- O\n\nSan Telmo\tB-LOC\nwins\tO\n"
    X, y = read_columns(write(tmp_path / "data", text))
    assert [row[0] for row in X[0]] == ["San Telmo", "wins"] and y == [["B-LOC", "O"]]
    with pytest.raises(TagloomError, match="data, line 5: 1 columns"):
        read_columns(write(tmp_path / "data", text + "again\n"))


def test_a_first_word_of_1_is_no_index(tmp_path):
    corpus, model = write(tmp_path / "train", "1 CD B-NP\ndog NN I-NP\n"), tmp_path / "model"
    run("train", "tagger", corpus, "--features", "pos", "-o", model, "-q")
    assert ("word = dog", "I-NP") in tagloom.load(model).weights_


def test_answers_in_a_doubtful_column_are_not_scored_against_themselves(trained):
    arguments = ("evaluate", trained[0], "--predicted", trained[0], "--label-column", 1)
    assert "--predicted-column" in run(*arguments, status=1)[1]

"""`explain`, `inspect`, `--report`, progress and completion."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest
from support import ROOT, chunked, command, run, write

from tagloom import Classifier, Segmenter, Tagger, Template, read_words
from tagloom.cli import progress

DATA = ROOT / "examples" / "data"


def on_terminal(arguments, stdout=subprocess.DEVNULL):
    """What a terminal on standard error is sent."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(arguments, stdout=stdout, stderr=theirs, env=environment) as process:
        os.close(theirs)
        sent = b""
        try:
            while data := os.read(ours, 1 << 16):
                sent += data
        except OSError:  # Linux's way to say that the other end has closed
            pass
    os.close(ours)
    assert process.returncode == 0, sent
    return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", sent.decode())


def test_explain_writes_what_the_library_gives(bundled):
    explanation = bundled.explain("GPU和服务", "GPU 和服 务")
    arguments = "explain", "-", "--expected", "GPU 和服 务"
    assert run(*arguments, "--top", 2, stdin="GPU和服务\n") == (explanation.to_text(2), "")
    fields = json.loads(run(*arguments, "--json", stdin="GPU和服务")[0], parse_constant=pytest.fail)
    parts = [part for position in fields["positions"] for part in position["contributions"]]
    assert sum(part["score"] for part in parts) == pytest.approx(fields["score"])
    assert fields["shortfall"] == explanation.shortfall and fields["positions"][0]["margin"] is None


def test_explain_reads_text_as_each_model_needs(tmp_path):
    rows = [[["1/2", "-", "CD"], ["cup", "-", "NN"]]]
    dicts, labels = chunked(5)
    template, entity = Template("U:%x[0,0]/%x[0,2]\nB"), ["O", "B-L", "I-L"]
    cases = [
        (Tagger(template), rows, [[0, 1]], ["1/2/CD cup/NN"], "1 0", [1, 0]),
        (Tagger("ner"), [list("去北京")], [entity], ["去北京", "--characters"], "O O O", "O O O"),
        (Tagger(), dicts, labels, [json.dumps(dicts[0])], " ".join(labels[0]), labels[0]),
        (Classifier(), [[1.0, 0.0], [0.0, 2.0]], [3, 4], ["[1, 0]"], "4", 4),
    ]
    for model, X, y, text, typed, expected in cases:
        model.fit(X, y).save(tmp_path / "m")
        out, _ = run("explain", *text, "-m", tmp_path / "m", "--expected", typed, "--json")
        assert json.loads(out) == model.explain(X[0], expected).as_dict()
    assert "list of 2 numbers" in run("explain", '{"a": 1}', "-m", tmp_path / "m", status=1)[1]
    assert "must be JSON" in run("explain", "one", "-m", tmp_path / "m", status=1)[1]
    assert (
        "needs an analyzer"
        in run("explain", "[]", "-m", tmp_path / "m", "--stage", "pos", status=1)[1]
    )


def test_inspect_shows_all_of_a_model_and_obeys_none_of_it(tmp_path):
    labels = [*(f"L{k}" for k in range(11)), "\x1b[2J[red]"]
    tagger = Tagger(max_iter=25, algorithm="averaged")
    tagger.fit([[[f"w\n{label}"] for label in labels]], [labels]).save(tmp_path / "m")
    out, _ = run("inspect", tmp_path / "m")
    assert "\x1b" not in out and r"w\n\x1b[2J[red]" in out
    assert all(part in out for part in ("tagger", "averaged", "epoch  25", "Transitions", "L10"))
    fields = json.loads(run("inspect", tmp_path / "m", "--json", "--top", 1)[0])
    assert fields["labels"] == labels and len(fields["history"]) == len(tagger.history_)
    assert fields["transitions"] == tagger.transitions_.tolist()
    for name in ("segmenter", "tagger", "preset", "classifier", "analyzer"):
        assert "Strongest features" in run("inspect", ROOT / f"tests/models/{name}-v1.tagloom")[0]


@pytest.mark.parametrize(
    ("kind", "train", "test"),
    [
        ("segmenter", "words.txt", "words-test.txt"),
        ("tagger", "entities.txt", "entities-test.txt"),
        ("classifier", "names.csv", "names-test.csv"),
        ("analyzer", "tagged.txt", "tagged-test.txt"),
    ],
)
def test_reports_have_the_scores_of_evaluate(tmp_path, kind, train, test):
    model, page = tmp_path / "m", tmp_path / "page.html"
    run("train", kind, DATA / train, "--dev", DATA / test, "-o", model, "--report", page, "-q")
    trained = page.read_text(encoding="utf-8")
    figures = json.loads(run("evaluate", DATA / test, "-m", model, "--json", "--report", page)[0])
    for html in (trained, page.read_text(encoding="utf-8")):
        assert f"<b>{100 * figures['f1']:.2f}</b>" in html and "Learning curve" in html
    run("evaluate", DATA / test, "--predicted", DATA / test, "--report", page)
    html = page.read_text(encoding="utf-8")
    assert "<b>100.00</b>" in html and "Learning curve" not in html


def test_a_report_without_dev_says_so_and_changes_no_weight(tmp_path):
    model, page = tmp_path / "m", tmp_path / "page.html"
    corpus = (DATA / "words.txt").read_text(encoding="utf-8")
    run("train", "segmenter", "-", "-o", model, "--report", page, stdin=corpus)
    assert "first 40 training examples" in page.read_text(encoding="utf-8")
    plain = Segmenter().fit(read_words(DATA / "words.txt"))
    assert Segmenter.load(model).summary().strongest == plain.summary().strongest


def test_a_report_is_refused_before_it_can_do_harm(tmp_path):
    corpus, model = write(tmp_path / "corpus.html", "今天 下雨\n"), tmp_path / "m.html"
    (link := tmp_path / "link.html").symlink_to(corpus)
    for report, message in [
        (link, "would overwrite"),
        (model, "would overwrite"),
        (tmp_path / "absent" / "page.html", "No such file"),
        (tmp_path / "more.txt", "must end in .html"),
    ]:
        _, err = run("train", "segmenter", corpus, "-o", model, "--report", report, status=1)
        assert message in err and "epoch" not in err and not model.exists()
    arguments = "evaluate", corpus, "--predicted", corpus, "--report", link
    assert "would overwrite" in run(*arguments, status=1)[1]
    assert corpus.read_text(encoding="utf-8") == "今天 下雨\n"


def test_training_shows_a_bar_on_a_terminal_and_lines_in_a_log(tmp_path):
    arguments = "train", "segmenter", DATA / "words.txt", "-o", tmp_path / "m", "--max-iter", 3
    assert re.fullmatch(r"(epoch +\d  loss [\d,.]+\n){3}", run(*arguments)[1])
    bar = r"epoch 3/3 +[\d,.]+ epochs/s +\d:\d\d:\d\d left"
    assert re.search(bar, on_terminal(command(*arguments)))
    assert on_terminal(command(*arguments, "--quiet")) == ""


def test_long_work_on_a_file_shows_its_rate(tmp_path, monkeypatch, capsys):
    text = write(tmp_path / "text", "今天下雨，我们在家里看书。\n" * 100_000)
    at_once = "from tagloom.cli import main, progress; progress.BAR_AFTER = 0; main.main()"
    arguments = [sys.executable, "-c", at_once, "segment", text]
    run("segment", stdin="好")  # so that there is nothing left to compile
    assert re.search(r"100,000 lines +[\d,]+ lines/s +\S+ left", on_terminal(arguments))
    assert on_terminal([*arguments, "--quiet"]) == ""

    for seconds, logged in (
        (30, ""),
        (0, r"tagloom: \S+: 5 lines .*\n.*: 12 lines +\S+ lines/s\n"),
    ):
        monkeypatch.setattr(progress, "LINE_EVERY", seconds)
        with progress.counting_lines(text, quiet=False) as advance:
            advance(5)
            advance(7)
        assert re.fullmatch(logged, capsys.readouterr().err)


@pytest.mark.parametrize(
    ("typed", "offered"), [("expl", "explain"), ("train tagger --rep", "--report")]
)
def test_the_shell_is_offered_completions(typed, offered):
    words = {"COMP_WORDS": f"tagloom {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert run(_TAGLOOM_COMPLETE="complete_bash", **words)[0].split() == [offered]


def test_cutting_imports_nothing_that_explains():
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    script += "from tagloom.cli.main import main; main()"
    arguments = [sys.executable, "-c", script, "segment", DATA / "text.txt"]
    modules = set(subprocess.check_output(arguments, encoding="utf-8").split())
    assert "tagloom.cli.segment" in modules
    assert not modules & {
        "jinja2",
        "rich",
        "sklearn",
        "tagloom.report",
        "tagloom.tasks.explanation",
    }


def test_words_are_shown_and_not_their_tags(tmp_path):
    rows = [(1, "猫", "NOUN", "N"), (2, "吃", "VERB", "V")]
    text = "".join("{}\t{}\t_\t{}\t{}".format(*row) + "\t_" * 5 + "\n" for row in rows)
    corpus, model = write(tmp_path / "a.conllu", (text + "\n") * 3), tmp_path / "model"
    run("train", "tagger", corpus, "-o", model, "--features", "pos", "--tag-column", "XPOS")
    explanation = Tagger.load(model).explain([("猫", "N"), ("吃", "V")])
    assert [position.item for position in explanation.positions] == ["猫", "吃"]

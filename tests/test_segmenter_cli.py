import json
import os
import pty
import subprocess

import pytest
from support import SENTENCES, command, run, write

import tagloom

CORPUS = "".join(" ".join(words) + "\n" for words in SENTENCES)


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path / "语料 1.txt", CORPUS * 3)


def test_train_segment_evaluate_resume(corpus, tmp_path):
    model = tmp_path / "model"
    out, log = run("train", "segmenter", corpus, "-o", model, "--dev", corpus, "--max-iter", 15)
    assert out == "" and len(log.splitlines()) == 15
    assert log.splitlines()[-1].endswith("dev  P 100.00  R 100.00  F1 100.00") and "loss" in log
    assert run("segment", "-m", model, stdin=CORPUS.replace(" ", ""))[0] == CORPUS
    scores = json.loads(run("evaluate", corpus, "-m", model, "--json")[0])
    assert [scores[key] for key in ("f1", "accuracy", "oov_rate", "oov_recall")] == [1, 1, 0, None]
    more = write(tmp_path / "more", "量子 纠缠 实验\n")
    assert run("train", "segmenter", more, "--resume", model, "-o", model, "-q") == ("", "")
    assert tagloom.load(model).cut("图书馆量子纠缠") == ["图书馆", "量子", "纠缠"]


def test_evaluate_a_file_of_answers(tmp_path):
    gold, known = (
        write(tmp_path / "gold", "今天 下雨\n\n明天 晴\n"),
        write(tmp_path / "known", "今天\n"),
    )
    answers = write(tmp_path / "answers", "今天 下 雨\n明天 晴\n")
    report, _ = run("evaluate", gold, "--predicted", answers, "--vocabulary", known)
    figures = [line.split()[-1] for line in report.splitlines()]
    assert figures == ["60.00", "75.00", "66.67", "75.00", "66.67", "100.00", "4"]
    _, error = run(
        "evaluate", gold, "--predicted", write(answers, "今天 下雨\n明天 阴\n"), status=1
    )
    assert "answers, line 2: '阴'" in error and "gold, line 3 has '晴'" in error


def test_e6_locale_and_encoding(tmp_path):
    path = write(tmp_path / "in.txt", "今天下雨\n\n明天晴\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("segment", path, **ascii_only)[0] == "今天 下雨\n\n明天 晴\n"
    write(path, "今天下雨\n\n明天晴\n", "gbk")
    assert "in.txt, line 1: this is not utf-8" in run("segment", path, status=1)[1]
    assert run("segment", path, "--encoding", "gbk")[0] == "今天 下雨\n\n明天 晴\n"


def test_json_dictionary_and_search(tmp_path):
    words = write(tmp_path / "words", "天下雨\n")
    out, _ = run("segment", "--json", "--dictionary", words, stdin=" 今天下雨\t\r\n\n")
    assert list(map(json.loads, out.splitlines())) == [[" ", "今", "天下雨", "\t"], []]
    assert run("segment", "--search", stdin="图书馆 好")[0].split()[::2] == ["图书", "图书馆"]


def test_threads_keep_the_order(tmp_path):
    text = "".join(f"第{number}个句子在这里\n" for number in range(60_000))
    assert run("segment", write(tmp_path / "in", text), "--jobs", 3)[0].replace(" ", "") == text


def test_a_pipe_is_answered_line_by_line_and_may_close():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command("segment"), bufsize=0, **pipes) as process:
        for _ in range(2):
            process.stdin.write("今天下雨\n".encode())
            assert process.stdout.readline().decode() == "今天 下雨\n"
        process.stdout.close()
        process.stdin.write("今天下雨\n".encode())
        assert process.stderr.read() == b""


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command(*arguments), stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        try:
            while data := os.read(ours, 4096):
                shown += data
        except OSError:  # how Linux reports the end
            pass
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_bar_and_no_control_characters_from_the_text(corpus, tmp_path):
    shown = on_terminal("train", "segmenter", corpus, "-o", tmp_path / "model")
    assert "━" in shown and "epoch" in shown
    shown = on_terminal("segment", write(tmp_path / "in", "好\x1b[2J\x9b好"))
    assert "\x1b" not in shown and "\x9b" not in shown and "\\u001b" in shown


def test_mistakes_get_a_message(corpus, tmp_path):
    train = ("train", "segmenter", corpus, "-o")
    for arguments, message in [
        ((*train, corpus), "would overwrite"),
        ((*train, tmp_path / "no" / "model"), "No such file"),
        ((*train, tmp_path / "model", "--algorithm", "svm"), "algorithm must be one of"),
        (("segment", "-m", corpus), "cannot load this model"),
        (("segment", tmp_path / "absent"), "absent: No such file"),
        (("segment", corpus, "--encoding", "rot13"), "unknown text encoding"),
        (("evaluate", corpus), "either"),
    ]:
        assert message in run(*arguments, status=1)[1]
    assert list(tmp_path.iterdir()) == [corpus]

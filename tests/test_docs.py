"""Run the manual as a reader would: each page from top to bottom, at the top of a clone.

- A Python line that ends in `# [...]` or `# Name(...)` must give that value.
- A `text` block straight after an `sh` block is a part of its output.
- Shell lines that match `NOT_RUN` are left out, but the files that they name must exist.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, run

import tagloom
from tagloom.cli.usage import EXAMPLES

PAGES = sorted(page for folder in (".", "docs", "examples") for page in ROOT.glob(f"{folder}/*.md"))
SCRIPTS = sorted(ROOT.glob("examples/*.py"))
# Installing has tests of its own, and the rest is this very suite or needs the public corpora.
NOT_RUN = re.compile(r"pip install|-m venv|run\.py test|benchmarks/|tools/chinese_model")

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
STATED_VALUE = re.compile(r"^(\S.*?)  # (\[.*|\w+\(.*)$", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The examples and run.py, with a .venv that leads to the Python of these tests."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "run.py", tmp_path)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (scripts := tmp_path / ".venv" / "bin").mkdir(parents=True)
    shutil.copy(ROOT / "pyproject.toml", tmp_path / ".venv" / "runtime.stamp")
    for name, arguments in (("python", ""), ("tagloom", "-m tagloom")):
        (scripts / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"'
        )
        (scripts / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{scripts}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shell(script, home):
    # The last command keeps the shell alive as a parent, which is how completion finds its kind.
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"{script}\ntrue"],
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        env=os.environ | {"HOME": str(home)},
    )
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


def run_python(code, names):
    stated = STATED_VALUE.sub(lambda line: f"assert repr({line[1]}) == {line[2]!r}", code)
    exec(stated, names)


def run_shell(code, shown, home):
    lines = code.splitlines()
    for line in filter(NOT_RUN.search, lines):
        for path in re.findall(r"(?:benchmarks|tools)/\S+", line):
            assert (ROOT / path).exists()
    assert shown in shell("\n".join(line for line in lines if not NOT_RUN.search(line)), home)


def run_spacy_config(code):
    from spacy.util import load_config_from_str, load_model_from_config

    tagloom.Segmenter.pretrained().save("my.model")
    config = load_config_from_str(f'[nlp]\nlang = "zh"\n{code}')
    nlp = load_model_from_config(config, auto_fill=True)
    assert [token.text for token in nlp("今天下雨")] == ["今天", "下雨"]


@each_page
def test_every_block_runs(page, clone):
    names = {}
    for language, code, shown in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            run_python(code, names)
        elif language == "sh":
            run_shell(code, shown, clone)
        elif language == "ini":
            run_spacy_config(code)
        elif not code.startswith("dask scheduler"):  # test_cluster.py starts these servers.
            assert language in ("", "math"), "a block of this kind would never be run"


@each_page
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)[)"]', text):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_every_example_runs_and_is_in_the_course(script, clone):
    assert shell(f"python examples/{script.name}", clone)
    assert f"({script.name})" in (ROOT / "examples" / "README.md").read_text(encoding="utf-8")


def test_the_examples_in_each_commands_help_run(clone):
    shell("\n".join(["cd examples/data", *sum(EXAMPLES.values(), []), "cd ../.."]), clone)
    for command in ("explain", "train tagger"):
        shown = run(*command.split(), "--help", COLUMNS="120")[0]
        assert all(line in shown for line in EXAMPLES[command])


def test_run_py_passes_commands_on(clone):
    assert "深圳" in shell("python run.py segment examples/chinese.txt", clone).split()


def test_the_readme_lists_every_page_and_the_api_every_name():
    readme, api = ((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/api.md"))
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
    assert [name for name in tagloom.__all__ if f"`{name}" not in api] == []


def test_the_chart_shows_the_readmes_figures():
    tool = runpy.run_path(str(ROOT / "tools" / "draw_benchmarks.py"))
    drawn = tool["chart"]((ROOT / "README.md").read_text(encoding="utf-8"))
    assert drawn == tool["CHART"].read_text(encoding="utf-8"), "run tools/draw_benchmarks.py"

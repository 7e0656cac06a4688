"""The package as users get it: built, installed elsewhere, and imported for the first time."""

import os
import subprocess
import sys

import pytest
from support import ROOT, SENTENCES, run, write

PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_trains_and_segments_with_nowhere_to_write(source, tmp_path):
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *ALONE, "--no-compile", "--target", site, package], check=True)
    assert (site / "tagloom/py.typed").exists() and (site / "bin/tagloom").exists()
    (metadata,) = site.glob("tagloom-*.dist-info/METADATA")
    assert "License-Expression: MIT AND CC-BY-SA-4.0" in metadata.read_text(encoding="utf-8")

    # Root ignores permissions, so a file stands in the way of each cache folder instead.
    for module in list(site.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    environment = {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": ""}
    if source == "wheel":
        environment |= {"XDG_CACHE_HOME": os.devnull, "HOME": os.devnull}
    else:
        environment |= {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    where = [sys.executable, "-c", "import tagloom; print(tagloom.__file__)"]
    assert str(site) in subprocess.check_output(where, env=os.environ | environment, text=True)

    corpus = write(tmp_path / "corpus", "\n".join(map(" ".join, SENTENCES * 3)))
    run("train", "segmenter", corpus, "-o", tmp_path / "model", **environment)
    model = ("-m", tmp_path / "model") if source == "wheel" else ()
    assert run("segment", *model, stdin="今天下雨", **environment) == ("今天 下雨\n", "")
    assert not list(site.rglob("*.nbc"))


def test_t8_importing_and_cutting_leave_no_trace(tmp_path):
    script = """
import logging, sys
root = logging.getLogger()
before = root.level, list(root.handlers)
import tagloom
for _ in range(50):
    tagloom.Segmenter.pretrained().cut("今天下雨")
assert (root.level, root.handlers) == before
assert not {"sklearn", "typer", "rich", "regex"} & set(sys.modules)
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())

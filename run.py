"""Run tagloom from a clone. The first call makes .venv and installs what is needed.

python run.py segment FILE       any tagloom command
python run.py test [ARGS]        ruff, mypy, import-linter, then pytest with ARGS
python run.py python SCRIPT      a benchmark or a tool, with the development packages
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")


def set_up(*, development: bool) -> None:
    import tomllib

    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    stamp = HOME / ("development.stamp" if development else "runtime.stamp")
    if stamp.exists() and stamp.read_text(encoding="utf-8") == project:
        return
    print("Installing into .venv ...", file=sys.stderr)
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    extras = tomllib.loads(project)["dependency-groups"]["dev"] if development else []
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", str(ROOT), *extras]
    if subprocess.call(install, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("The installation failed.")
    stamp.write_text(project, encoding="utf-8")


def test(arguments: list[str]) -> int:
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
    for program, *options in [*checks, ["pytest", "--numprocesses=auto", *arguments]]:
        if status := subprocess.call([str(SCRIPTS / program), *options], cwd=ROOT):
            return status
    return 0


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("tagloom needs Python 3.11 or later.")
    command, *rest = arguments or ["--help"]
    set_up(development=command in ("test", "python"))
    if command == "test":
        return test(rest)
    if command == "python":
        return subprocess.call([PYTHON, *rest])
    return subprocess.call([PYTHON, "-m", "tagloom", command, *rest])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

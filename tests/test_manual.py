"""The commands and code that the manual shows really run."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, SCRIPTS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These pages tell one story each, which a test follows from start to end.
WALKS = {
    "students": "tests/publish/test_homework.py",
    "instructors": "tests/submissions/test_one_assignment.py",
}
OTHERS = [page for page in PAGES if page.stem not in WALKS]
SHELL, PYTHON = "sh|bash|shell|console", "python|py"
# This environment already is the one that run.py or `uv run` would build. Running the tests from a
# test would never end, so pytest only has to accept its arguments.
PRELUDE = """set -e
uv() { shift; "$@"; }
python() { if [ "$1" = run.py ]; then shift; "$@"; else command python "$@"; fi; }
pytest() { (cd "$CHECKOUT" && command pytest "$@" --collect-only -q tests/display); }
"""


def blocks(page, languages):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def having(languages):
    return [pytest.param(page, id=page.stem) for page in OTHERS if blocks(page, languages)]


def succeeds(command, folder):
    """The data folder holds the homework's files, and real crimes and offenders."""
    path = os.pathsep.join([str(SCRIPTS), os.environ["PATH"]])
    variables = os.environ | {
        "PATH": path,
        "CHECKOUT": str(ROOT),
        "CASEBRIEF_DATA": str(folder / "data"),
    }
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def folder(tmp_path, real_data):
    (tmp_path / "data").mkdir()
    for file in [*real_data.glob("linkage_*.csv"), *real_data.glob("series/*.csv")]:
        shutil.copy(file, tmp_path / "data")
    return tmp_path


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", having(SHELL))
def test_the_commands(page, folder):
    for script in blocks(page, SHELL):
        succeeds(["bash", "-c", PRELUDE + script], folder)


@pytest.mark.parametrize("page", having(PYTHON))
def test_the_code(page, folder):
    if page.stem == "narratives":
        pytest.importorskip("onnxruntime")
    succeeds([sys.executable, "-c", "\n".join(blocks(page, PYTHON))], folder)


@pytest.mark.parametrize("name", WALKS)
def test_a_walk_has_its_test(name):
    assert f"{name}.md" in (ROOT / WALKS[name]).read_text(encoding="utf-8")


def test_every_link_leads_somewhere():
    for page in [ROOT / "CONTRIBUTING.md", *PAGES]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)

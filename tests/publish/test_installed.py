"""Installed from a wheel and from a git URL, read-only and away from the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support import ROOT, SCRIPTS, pdf_pages, snapshot

UV = os.getenv("UV") or shutil.which("uv")
pytestmark = pytest.mark.skipif(
    not (os.getenv("CI") or (UV and shutil.which("git"))), reason="needs uv and git"
)


def call(*command, cwd, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, with a user's stray files in it."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("analysis", "reports", "data"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "_quarto.yml", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for stray in ("data/linkage_train.csv", "reports/doe_jane_1.csv"):
        (folder / stray).write_text("private")
    call("git", "init", "-q", cwd=folder)
    call("git", "add", "-A", cwd=folder)
    call("git", "-c", "user.name=-", "-c", "user.email=-", "commit", "-qm", "All", cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_render_and_new_work_when_installed(origin, repository, tmp_path):
    if origin == "wheel":
        call(UV, "build", "--wheel", "-o", tmp_path, cwd=repository)
        url = next(tmp_path.glob("*.whl")).as_uri()
    else:
        url = f"git+{repository.as_uri()}@{call('git', 'rev-parse', 'HEAD', cwd=repository)}"
    # The dependencies are this environment's; the installed package comes first on the path.
    site, work = tmp_path / "site-packages", tmp_path / "work"
    install = "pip", "install", "--no-deps", "--python", sys.executable, "--target", site
    call(UV, *install, f"casebrief @ {url}", cwd=tmp_path)
    assert not [path for path in site.rglob("*.csv") if path.name != "keywords.csv"]
    for path in site.rglob("*"):
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = snapshot(site)
    work.mkdir()

    def installed(program, *arguments):
        return call(SCRIPTS / program, *arguments, cwd=work, PYTHONPATH=str(site))

    assert installed("python", "-c", "import analysis; print(analysis.__file__)").startswith(
        str(site)
    )
    if origin == "wheel":  # From git, the installer builds this same wheel.
        installed("casebrief", "render", "linkage", "-P", "repeats:2", "-P", "trees:10", "--to=pdf")
        assert "Homework #4" in pdf_pages(work / "_output" / "linkage.pdf")[0]
    installed("casebrief", "new", "mine", "--exercise")
    project = tomllib.loads((work / "mine" / "pyproject.toml").read_text())["project"]
    assert project["dependencies"][0].startswith("casebrief==")  # A copy, since the URL is local.
    assert "Add your solution" in (work / "mine" / "linkage.qmd").read_text()
    # Root may write anywhere, and then Python and Numba keep their compiled code there.
    assert {k: v for k, v in snapshot(site).items() if "__pycache__" not in k.parts} == before

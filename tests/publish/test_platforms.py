"""What differs between machines, as far as this one can show. `.ci/wine` tries the rest."""

import ast
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from types import SimpleNamespace

import pytest

from analysis.publish.toolchain import pinned_quarto
from analysis.publish.watchdog import scratch
from analysis.runtime.errors import InputError, exit_on_mistakes
from analysis.runtime.outputs import deliver
from analysis.runtime.platforms import why_unsupported
from tests.support import ROOT, SCRIPTS, pdf_text, run, snapshot

# pyproject.toml says who needs these.
NOT_IMPORTED = {
    "ipykernel",
    "itables",
    "jupyter-cache",
    "seaborn",
    "statsmodels",
    "tabulate",
    "tzdata",
}
WAITING = "```{python}\nimport time\nopen('midway', 'w').close()\ntime.sleep(600)\n```\n"


def imported_modules():
    for file in (ROOT / "analysis").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_dependencies_are_what_we_import_and_each_has_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    assert [each for each in declared if not re.match(r"[\w-]+>=\d", each)] == []
    owners = packages_distributions()
    modules = set(imported_modules()) - sys.stdlib_module_names - {"analysis"}
    used = {owners.get(name, [name])[0].lower().replace("_", "-") for name in modules}
    assert used | NOT_IMPORTED == {each.partition(">=")[0] for each in declared}


@pytest.mark.parametrize(
    ("system", "machine", "release", "python", "advice"),
    [
        ("darwin", "x86_64", "22.6.0", (3, 13), "^$"),
        ("darwin", "arm64", "22.6.0", (3, 15), "^$"),
        ("linux", "x86_64", "6.1.0-13-amd64", (3, 15), "^$"),
        ("darwin", "x86_64", "24.1.0", (3, 14), "Intel Mac.*Install Python 3.13"),
        ("darwin", "arm64", "21.6.0", (3, 13), "macOS 13 or later"),
        ("darwin", "arm64", "24.1.0", (3, 9), "3.11 or later, not 3.9"),
    ],
)
def test_a_platform_that_cannot_work_is_told_what_to_do(system, machine, release, python, advice):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", system)
        patch.setattr(sys, "version_info", python)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(platform, "release", lambda: release)
        said = why_unsupported()
    assert re.search(advice, said)


def test_a_part_that_was_left_out_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SystemExit, match=r"pip install \"\.\[cluster]"), exit_on_mistakes():
        __import__("distributed")


def test_quarto_runs_without_its_script(tmp_path):
    """As on Windows. The arguments for Deno must follow the pinned release."""
    (tmp_path / "my file.qmd").write_text("Some words.\n")
    quarto = pinned_quarto().without_script()
    command = [*quarto.command, "render", "my file.qmd", "--to", "typst", "--quiet"]
    subprocess.run(command, cwd=tmp_path, env=quarto.environment, check=True)
    assert "Somewords." in pdf_text(tmp_path / "my file.pdf")


def test_an_open_file_is_named_and_nothing_is_replaced(tmp_path, monkeypatch):
    deliver({"a.html": b"old", "a.pdf": b"old"}, tmp_path)
    before = snapshot(tmp_path)

    def as_on_windows(source, target):
        if "a.pdf" in (source.name, target.name):
            raise PermissionError
        os.rename(source, target)  # noqa: PTH104

    monkeypatch.setattr(Path, "rename", as_on_windows)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match=r"a\.pdf is open in another program"):
        deliver({"a.html": b"new", "a.pdf": b"new"}, tmp_path)
    assert snapshot(tmp_path) == before


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "b.txt").write_text("Łódź,theft\n" * 20, encoding="utf-8")
    arguments = "rules", "b.txt", "0.5", "0.5", "--baskets"
    assert "Łódź" in run("casebrief", *arguments, cwd=tmp_path, PYTHONIOENCODING="cp1252").stdout


def test_a_full_temporary_folder_is_named_as_the_cause(monkeypatch):
    with pytest.raises(RuntimeError), scratch():
        raise RuntimeError("Kernel died")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(OSError, match=r"(?s)temporary folder .* is full.*Kernel died"), scratch():
        raise RuntimeError("Kernel died")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_prints_no_dump_and_leaves_nothing(tmp_path, tmp_path_factory):
    (tmp_path / "doc.qmd").write_text(WAITING)
    temporary = tmp_path_factory.mktemp("t")
    with subprocess.Popen(
        [SCRIPTS / "casebrief", "render", "doc.qmd", "--to", "pdf"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "midway").exists():
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=60)[1]  # The watchdog holds this pipe to its end.
    assert process.returncode and (tmp_path / "midway").exists()
    assert [line for line in said.splitlines() if line and line[0] != " "] == ["Aborted!"]
    assert not list(temporary.glob("casebrief-*"))

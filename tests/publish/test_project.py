"""A student's own project, under a plain Quarto binary, in a terminal and in Jupyter."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from analysis.linkage import simulate
from analysis.publish.documents import Document
from analysis.publish.toolchain import pinned_quarto
from analysis.publish.watchdog import scratch
from analysis.runtime.ledger import LEDGER
from analysis.runtime.outputs import deliver
from analysis.runtime.qmd import INLINE_CODE
from tests.support import SCRIPTS, html_text, pdf_pages, run, snapshot

OWN_MODEL = """
from sklearn.base import BaseEstimator, ClassifierMixin
def level(): return 0.25
class Mine(ClassifierMixin, BaseEstimator):
    def fit(self, X, y): return self
    def predict_proba(self, X): return np.full((len(X), 2), level())
candidates = {
    "mine": Mine(),
"""
SMALL = """---
title: Small
---

```{python}
#| tags: [parameters]
word = "first"
```

```{python}
import os, beside
from analysis.runtime.report import Report
report = Report(globals())
report.record(word=word, pid=os.getpid(), value=1 / beside.VALUE)
```
"""


@pytest.fixture
def project(tmp_path):
    assert "uv run quarto render linkage.qmd" in run("casebrief", "new", "hw", cwd=tmp_path).stdout
    (tmp_path / "hw" / "small.qmd").write_text(SMALL)
    (tmp_path / "hw" / "beside.py").write_text("VALUE = 1")
    return tmp_path / "hw"


def edit(path, *changes):
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)


def plain_quarto(*arguments):
    """As an editor starts it: with the project's Python, and nothing of our launcher."""
    quarto = pinned_quarto()
    variables = {k: v for k, v in quarto.environment.items() if k != "CASEBRIEF_CWD"}
    return {"args": [quarto.program, *arguments], "env": variables}


def test_new_never_overwrites(project):
    before = snapshot(project)
    assert "already has" in run("casebrief", "new", ".", cwd=project, status=1).stderr
    assert snapshot(project) == before


def test_a_students_name_model_and_pick_under_plain_quarto(project, monkeypatch):
    monkeypatch.delenv("CASEBRIEF_DATA")
    monkeypatch.setenv("CASEBRIEF_CACHE", str(project / ".cache"))
    (project / "data").mkdir()
    for name, table in zip(("train", "test"), simulate(0, rows=1500), strict=True):
        table.to_csv(project / "data" / f"linkage_{name}.csv", index=False)
    edit(
        project / "linkage.qmd",
        ('last_name = ""', 'last_name = "Núñez"'),
        ('first_name = ""', 'first_name = "No"'),
        ("repeats = 25", "repeats = 2"),
        ("trees = 1000", "trees = 10"),
        ("candidates = {\n", OWN_MODEL),
        ("choose(None)", 'choose("mine")'),
    )
    pinned = plain_quarto("render", "linkage.qmd", "--to", "typst")
    pinned["env"] = {k: v for k, v in pinned["env"].items() if k != "CASEBRIEF_DATA"}
    subprocess.run(**pinned, cwd=project, check=True, capture_output=True)
    out = project / "_output"
    assert "No Núñez" in pdf_pages(out / "linkage.pdf")[0]
    assert set(pd.read_csv(out / "nunez_no_1.csv")["p"]) == {0.25}

    results = set(project.glob(".cache/*/[0-9a-f]*.result"))
    edit(project / "linkage.qmd", ("return 0.25", "return 0.125"))
    run("quarto", "render", "linkage.qmd", "--to", "html", cwd=project)
    assert "it was overruled" in html_text(out / "linkage.html")
    assert set(pd.read_csv(out / "nunez_no_1.csv")["p"]) == {0.125}
    # The student's model is never stored, and no other was refitted: what is new holds no array.
    new = set(project.glob(".cache/*/[0-9a-f]*.result")) - results
    assert [entry for entry in new if b"numpy._core" in entry.read_bytes()] == []
    assert any(b"numpy._core" in entry.read_bytes() for entry in results)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_in_a_terminal_no_kernel_outlives_a_render_and_a_failure_keeps_the_outputs(project):
    def in_terminal(*arguments):
        spawn = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)"
        # --quiet is a flag that we don't know, so Quarto itself executes the document.
        command = [SCRIPTS / "quarto", "render", "small.qmd", "--to", "pdf", "--quiet", *arguments]
        options = {"cwd": project, "stdin": subprocess.DEVNULL, "capture_output": True}
        return subprocess.run([sys.executable, "-c", spawn, *command], **options).returncode

    assert in_terminal("-P", "word:007") == 0
    assert json.loads((project / "_output" / "small.json").read_text())["word"] == "007"
    before = snapshot(project / "_output")
    assert {path.name for path in before} == {"small.json", "small.pdf", LEDGER}
    (project / "beside.py").write_text("VALUE = 0.0")
    assert in_terminal() == 1
    assert snapshot(project / "_output") == before


def test_quarto_in_place_loses_no_file_of_an_unlisted_renamed_or_edited_page(project):
    out = project / "_output"
    deliver({"small.html": b"ours"}, out)
    (out / "small.html").write_text("edited")
    run("quarto", "render", "small.qmd", "--to", "html", "--output", "other.html", cwd=project)
    assert (out / "other.html").is_file() and (out / "small.json").is_file()
    assert (out / "previous" / "small.html").read_text() == "edited"

    edit(project / "_quarto.yml", ('"*.qmd"', '"linkage.qmd"'))
    subprocess.run(**plain_quarto("render", "small.qmd", "--to", "html"), cwd=project, check=True)
    assert (project / "small.html").is_file() and (project / "small.json").is_file()


def test_plain_quarto_refuses_a_misspelt_name_but_not_another_reports(project):
    call = plain_quarto("render", "small.qmd", "--to", "html", "-P", "trees:5", "-P", "wrd:x")
    done = subprocess.run(**call, cwd=project, capture_output=True, text=True)
    assert done.returncode == 1 and "no parameter wrd. Did you mean word?" in done.stderr


def test_preview_serves_the_page(project):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    call = plain_quarto("preview", "small.qmd", "--to", "html", "--no-browser", "--port", str(port))
    with scratch() as private:
        server = private.start(
            call["args"], env=call["env"], cwd=project, stderr=subprocess.DEVNULL
        )
        page, deadline = b"", time.monotonic() + 120
        while not page and time.monotonic() < deadline and server.poll() is None:
            try:
                with urllib.request.urlopen(f"http://127.0.0.1:{port}/small.html") as response:
                    page = response.read()
            except OSError:
                time.sleep(0.3)
    server.wait()
    assert b"<title>Small</title>" in page


def test_cells_run_one_by_one_in_jupyter_and_results_show_themselves(project):
    edit(project / "linkage.qmd", ("repeats = 25", "repeats = 2"), ("trees = 1000", "trees = 10"))
    document = Document.open(project / "linkage.qmd")
    sources = [block.code for block in document.blocks if block.kind == "cell"]
    sources += [*INLINE_CODE.findall(document.text), "linear"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, resources={"metadata": {"path": project}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.outputs]
    assert sum("image/svg+xml" in data for data in shown) >= 9
    assert sum("<table" in data.get("text/html", "") for data in shown) >= 8
    assert re.search("chose.*mixture", "".join(str(o) for o in notebook.cells[-1].outputs))
    assert (project / "_output" / "sample_1.csv").exists()

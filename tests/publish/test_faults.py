"""Whatever goes wrong, earlier outputs stay whole, nothing lingers and the next run is right."""

import errno
import json
import os
import random
import shutil
import subprocess
import time

import psutil
import pytest

from analysis.runtime.errors import InputError
from analysis.runtime.outputs import deliver
from tests.support import SCRIPTS, html_text, pdf_text, run, snapshot

DOCUMENT = """---
title: Faults
---

```{python}
#| tags: [parameters]
#| include: false
word = "first"
```

```{python}
#| echo: false
import os, time
from analysis.runtime.report import Report

def check(text):
    return {"bad": lambda: 1 / 0, "dead": lambda: os._exit(1)}.get(text, str)()

report = Report(globals())
report.record(word=word)
time.sleep(0.5)
```

```{python}
#| echo: false

check(word);
```

The word is `{python} word`, `{python} 1 // (word != "inline")`.
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "doc.qmd").write_text(DOCUMENT)
    return tmp_path


def start(folder, word, **variables):
    command = [SCRIPTS / "casebrief", "render", "doc.qmd", "-P", f"word:{word}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, **quiet)


def word_of_the_outputs(folder):
    """All three files must come from one run."""
    out = folder / "_output"
    word = json.loads((out / "doc.json").read_text())["word"]
    assert f"word is {word}," in html_text(out / "doc.html")
    assert f"wordis{word}," in pdf_text(out / "doc.pdf")
    return word


def marked_processes(mark):
    processes = psutil.process_iter(["environ"], ad_value={})
    return [each for each in processes if (each.info["environ"] or {}).get("MARK") == mark]


def test_killed_and_simultaneous_renders_leave_whole_outputs_only(folder, tmp_path_factory):
    began = time.monotonic()
    assert start(folder, "first").wait() == 0
    duration, temporary = time.monotonic() - began, tmp_path_factory.mktemp("t")
    moments = random.Random(0)
    for half in range(2):
        with start(folder, f"run{half}", MARK=str(folder), TMPDIR=str(temporary)) as process:
            time.sleep(duration * (half + moments.random()) / 2)
            process.kill()
        deadline = time.monotonic() + 20
        while marked_processes(str(folder)) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not marked_processes(str(folder))
        assert not list(temporary.glob("casebrief-*"))
        word_of_the_outputs(folder)
    at_once = [start(folder, f"last{number}") for number in range(2)]
    assert [process.wait() for process in at_once] == [0, 0]
    assert word_of_the_outputs(folder).startswith("last")
    assert len(list((folder / "_output").glob("[!.]*"))) == 3


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("bad", "doc.qmd, line 17: ZeroDivisionError: division by zero\n    return {"),
        ("inline", "doc.qmd, line 30: ZeroDivisionError"),
        ("dead", "doc.qmd, line 24: Python stopped here"),
    ],
)
def test_an_error_in_a_users_cell_shows_its_line(word, message, folder):
    done = run("casebrief", "render", "doc.qmd", "-P", f"word:{word}", cwd=folder, status=1)
    assert message in done.stderr
    assert not (folder / "_output").exists()


def test_a_full_disk_leaves_the_earlier_outputs(tmp_path, monkeypatch):
    out = tmp_path / "out"
    deliver({"a": b"old", "b": b"old"}, out)
    before = snapshot(out)

    def fill_up(_source, target):
        target.write_bytes(b"par")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfile", fill_up)
    with pytest.raises(InputError, match="No space left"):
        deliver({"a": b"new", "b": tmp_path / "b"}, out)
    assert snapshot(out) == before

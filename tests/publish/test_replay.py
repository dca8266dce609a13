"""A document's own `cache: true` spares the cells after a prose edit, and nothing else does."""

import json

import pytest

from analysis.publish.call import Call
from analysis.publish.documents import Document
from analysis.publish.notebook import Results, executed_source, steps
from analysis.publish.render import render
from analysis.publish.replay import Replay, files_in_code, stamps
from analysis.runtime.digests import file_digest
from analysis.runtime.staging import Stage
from tests.support import html_text

DOCUMENT = """---
title: Kept
execute: {cache: true}
---

```{python}
#| tags: [parameters]
factor = 1
```

```{python}
#| code-summary: Before
from pathlib import Path
from analysis.runtime.report import Report
report = Report(globals())
with open("runs.log", "a") as log:
    log.write("x")
total = factor * int(Path("count.txt").read_text())
report.write({"total.txt": str(total).encode()})
```

First, `{python} total`.
"""


def opened(folder, text):
    (folder / "kept.qmd").write_text(text)
    return Document.open(folder / "kept.qmd")


def test_a_prose_edit_runs_no_cell_and_loses_no_file(tmp_path):
    def rendered(text, out, factor=1):
        document = opened(tmp_path, text)
        page = render(document, {"factor": factor}, formats=["html"], out=tmp_path / out).files[0]
        assert (tmp_path / out / "total.txt").read_text() == str(7 * factor)
        return html_text(page), len((tmp_path / "runs.log").read_text())

    (tmp_path / "count.txt").write_text("7")
    assert rendered(DOCUMENT, "a")[1] == 1
    text, runs = rendered(DOCUMENT.replace("First,", "## New\n\nSecond,"), "b")
    assert "New Second, 7." in text and runs == 1
    assert rendered(DOCUMENT, "b", factor=2)[1] == 2
    assert rendered(DOCUMENT.replace("execute: {cache: true}\n", ""), "c")[1] == 3


@pytest.mark.parametrize(
    ("old", "new", "is_code"),
    [
        ("First,", "Then,", False),
        ("Kept", "Renamed", False),
        ("Before", "After", False),
        ("```\n\n```{python}", "```\n\nBetween.\n\n```{python}", False),
        ("factor = 1", "factor = 2", True),
        ("`{python} total`", "`{python} total + 1`", True),
        ("code-summary: Before", "eval: false", True),
        ("code-summary: Before", "error: true", True),
        ("code-summary: Before", "tags: [skip-execution]", True),
    ],
)
def test_only_what_reaches_the_kernel_counts_as_code(old, new, is_code, tmp_path):
    before = list(steps(opened(tmp_path, DOCUMENT)))
    assert (list(steps(opened(tmp_path, DOCUMENT.replace(old, new)))) != before) == is_code


def test_values_find_their_places_after_the_prose_is_rearranged(tmp_path):
    document = opened(tmp_path, "Intro\n\n```{python}\n1\n```\n\n`{python} a`\n\n`{python} a`\n")
    results = Results([[{"text": "one"}]], [{"n": 1}, {"n": 2}], {})
    _, code, prose = json.loads(executed_source(document, results).text)["cells"]
    assert code["outputs"] == [{"text": "one"}]
    assert [each["result"]["n"] for each in prose["metadata"]["user_expressions"]] == [1, 2]


@pytest.mark.parametrize("changed", ["count.txt", "input.csv", "helper.py", "runs.log"])
def test_a_replay_ends_with_a_file_that_the_cells_read(changed, tmp_path):
    for name in ("count.txt", "input.csv", "helper.py", "runs.log"):
        (tmp_path / name).write_text("1")
    before, stage = stamps(files_in_code(opened(tmp_path, DOCUMENT))), Stage(tmp_path, tmp_path)
    (tmp_path / "runs.log").write_text("12")  # As its cell does.
    for kind, name in {"inputs": "input.csv", "modules": "helper.py"}.items():
        stage.note(**{kind: {str(tmp_path / name): file_digest(tmp_path / name)}})
    replay = Replay.of(Results([], [], {}), stage, before)
    assert replay.is_current()
    (tmp_path / changed).write_text("123")
    assert replay.is_current() == (changed == "runs.log")


def test_quartos_cache_flags_stay_on_our_route(tmp_path):
    document = opened(tmp_path, DOCUMENT)
    for flag, cache in {"--cache": True, "--no-cache": False, "--cache-refresh": "refresh"}.items():
        call = Call.parse(["render", str(document.path), "--to", "pdf", flag])
        assert call.cache == cache and call.is_plain([document])

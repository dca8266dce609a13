import json

from analysis.publish import jobs
from analysis.publish.batch import run_batch
from analysis.publish.documents import Document
from analysis.publish.render import Rendered
from analysis.runtime.digests import path_digest
from tests.support import run

DOCUMENT = """---
title: Runs
---

```{python}
#| tags: [parameters]
district = ""
divisor = 1
source = ""
```

```{python}
from analysis.runtime.report import Report; import beside
report = Report(globals())
report.record(value=int(report.find_file("source").read_text()) / divisor)
```
"""


def test_a_batch_survives_a_failure_and_redoes_only_what_is_stale(tmp_path):
    (tmp_path / "doc.qmd").write_text(DOCUMENT)
    (tmp_path / "runs.csv").write_text(
        "run;District;divisor;source\na;007;;a.txt\nb;No;2;b.txt\nc;x;0;a.txt"
    )
    (tmp_path / "a.txt").write_text("6")
    (tmp_path / "beside.py").touch()
    (tmp_path / "b.txt").write_text("6")

    def outcomes():
        arguments = "render", "doc.qmd", "--params", "runs.csv", "--to", "pdf"
        lines = run("casebrief", *arguments, cwd=tmp_path, status=1).stdout
        return [lines.partition(f"{name}: ")[2].splitlines()[0] for name in ("/a", "/b", "/c")]

    def figures(name):
        return json.loads((tmp_path / "_output" / name / "doc.json").read_text())

    failure = "FAILED. doc.qmd, line 15: ZeroDivisionError: division by zero"
    assert outcomes() == ["done.", "done.", failure]
    assert [figures(name)["parameters"]["district"] for name in "ab"] == ["007", "No"]
    (tmp_path / "b.txt").write_text("8")
    assert outcomes() == ["up to date", "done.", failure]
    assert (figures("a")["value"], figures("b")["value"]) == (6, 4)
    read = json.loads((tmp_path / "_output/a/.casebrief-run.json").read_text())["inputs"]
    assert read.keys() == {str(tmp_path / "a.txt"), str(tmp_path / "beside.py")}


def test_a_run_is_up_to_date_only_by_what_it_recorded(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.setenv("CASEBRIEF_CWD", str(tmp_path / "work"))
    (tmp_path / "work" / "doc.qmd").write_text(DOCUMENT.replace('source = ""', 'source = "../a"'))
    (tmp_path / "work" / "runs.csv").write_text("run,divisor\nr,2\n")
    (tmp_path / "folder").mkdir()
    recorded, runs = [tmp_path / "folder", tmp_path / "not yet"], []

    def render(values, out, progress):
        runs.append(out / "doc.pdf")
        out.mkdir(parents=True, exist_ok=True)
        runs[-1].write_text("page")
        return Rendered(runs[-1:], [], {str(p): path_digest(p) for p in recorded} or None)

    def reruns():
        before = len(runs)
        run_batch(Document.open("doc.qmd"), render, tmp_path / "work/runs.csv", {}, "out", ())
        return len(runs) > before

    assert reruns() and not reruns()
    for name in ("a", "folder/new.csv", "not yet", "work/out/r/doc.pdf", "work/_variables.yml"):
        (tmp_path / name).write_text("changed")
        assert reruns() and not reruns(), name
    recorded.clear()
    runs[-1].unlink()
    assert reruns() and reruns()


def test_yaml_gives_one_run_and_the_command_line_overrides_it(tmp_path, monkeypatch):
    (tmp_path / "doc.qmd").write_text(DOCUMENT)
    (tmp_path / "one.yml").write_text("district: No\ndivisor: 2\n")
    calls = []
    monkeypatch.setattr(jobs, "render", lambda _, values, **options: calls.append(values))
    document = Document.open(tmp_path / "doc.qmd")
    jobs.run_jobs(document, {"divisor": "3"}, tmp_path / "one.yml", ["pdf"], tmp_path, False)
    assert calls == [{"district": "No", "divisor": "3"}]

"""What our commands promise, whether our engine executes a document or Quarto does."""

import json

import nbformat
import pytest

from analysis.publish import features
from analysis.publish.call import Call
from analysis.publish.documents import Document
from analysis.publish.messages import explain_log, warnings_in
from analysis.publish.project import new_project
from tests.support import html_text, pdf_text, run

CELLS = [
    "import numpy as np, helper\nn = 2 * 500\nsource = 'in.txt'",
    """from analysis.runtime.report import Report
report = Report(globals())
report.record(text=report.find_file("source").read_text())
report.write({f"n{n}.csv": b"p"})""",
    "\n\n# Zero fails.\nhelper.invert(n)",
]
PROSE = r"Got `{python} n * 2`, `{python} np.mean([0, 1])`, `{python} [np.int64(1)]` "
PROSE += r"and `{python} 'D:\\a @b'`."
SHOWN = r"Got 6, 0.5, [1] and D:\a @b."
QMD = "---\ntitle: Routes\n---\n\n```{python}\n#| tags: [parameters]\n"
QMD += "\n```\n\n```{python}\n".join(CELLS) + f"\n```\n\n{PROSE}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "doc.qmd").write_text(QMD)
    (tmp_path / "in.txt").write_text("read")
    (tmp_path / "helper.py").write_text("def invert(n):\n    return 1 / n\n")
    return tmp_path


@pytest.mark.parametrize("route", ["in a copy", "in place"])
def test_quartos_route_keeps_our_promises(route, folder):
    if route == "in a copy":
        (folder / "_environment").write_text("A=1")
        command, out = ["casebrief", "render", "doc.qmd", "--to", "html"], folder / "_output"
    else:
        command, out = ["quarto", "render", "doc.qmd"], folder
    said = run(*command, "-P", "n:3", cwd=folder).stderr
    assert ("to Quarto" if route == "in a copy" else "Output created") in said
    assert SHOWN in html_text(out / "doc.html") and (out / "n3.csv").is_file()
    failure = run(*command, "-P", "n:0", cwd=folder, status=1).stderr
    assert "doc.qmd, line 23: ZeroDivisionError: division by zero (in helper.py, line 2)" in failure
    assert (out / "n3.csv").is_file() and not (out / "n0.csv").exists()


def test_a_notebook_is_a_source_for_both_commands(folder):
    new_project(folder / "hw")
    cells = [nbformat.v4.new_code_cell(code) for code in CELLS]
    cells[0].metadata.tags = ["parameters"]
    cells = [nbformat.v4.new_markdown_cell("# Title"), *cells, nbformat.v4.new_markdown_cell(PROSE)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "hw" / "doc.ipynb")
    for name in ("helper.py", "in.txt"):
        (folder / name).rename(folder / "hw" / name)
    folder, saved = folder / "hw", (folder / "hw" / "doc.ipynb").read_bytes()

    run("quarto", "render", "doc.ipynb", "-P", "n:3", "--to", "pdf", cwd=folder)
    assert "".join(SHOWN.split()) in pdf_text(folder / "_output" / "doc.pdf")
    said = run("casebrief", "render", "doc.ipynb", "-P", "n:4", "--to", "html", cwd=folder).stdout
    assert "previous/doc.pdf, previous/n3.csv" in said
    assert json.loads((folder / "_output" / "doc.json").read_text())["parameters"]["n"] == 4
    now = {path.name for path in (folder / "_output").glob("[!.]*")}
    assert now == {"doc.html", "doc.json", "n4.csv", "previous"}
    failure = run("casebrief", "render", "doc.ipynb", "-P", "n:0", cwd=folder, status=1).stderr
    assert "doc.ipynb, cell 4, line 4: ZeroDivisionError" in failure
    assert (folder / "doc.ipynb").read_bytes() == saved


def test_an_output_that_would_replace_an_input_is_refused_before_the_work(folder):
    (folder / "doc.json").write_text("mine")
    (folder / "helper.py").write_text("open('ran', 'w')")
    arguments = "render", "doc.qmd", "-P", "source:doc.json", "--out", "."
    assert "doc.json is an input" in run("casebrief", *arguments, cwd=folder, status=1).stderr
    assert (folder / "doc.json").read_text() == "mine" and not (folder / "ran").exists()


def test_a_cell_that_ipython_refuses_stops_the_render(folder):
    (folder / "doc.qmd").write_text("```{python}\n#| echo: true\n# Time it.\n%%time\n1\n```\n")
    failure = run("casebrief", "render", "doc.qmd", cwd=folder, status=1).stderr
    assert "doc.qmd, line 4: UsageError" in failure


@pytest.mark.parametrize("options", [[], ["--no-cache"]])
def test_an_error_of_typst_names_the_line_of_the_source(options, folder):
    (folder / "doc.qmd").write_text("---\nformat: pdf\n---\n\n```{=typst}\n#nothing(1)\n```\n")
    arguments = "render", "doc.qmd", *options, *["--to", "pdf"] * len(options)
    failure = run("quarto", *arguments, cwd=folder, status=1).stderr
    assert "doc.qmd, line 6: Typst: unknown variable: nothing" in failure and ".typ:" not in failure


def test_messages_get_the_line_of_the_users_file(folder):
    (folder / "doc.qmd").write_text("Intro\n\n{{< include _a.qmd >}}\n\nAsk *Jo* @porter today.\n")
    (folder / "_a.qmd").write_text("One\nSee @fig-a.\n")
    document = Document.open(folder / "doc.qmd")
    log = "pandoc\nWARNING (/x/main.lua:9) Unable to resolve crossref @fig-a\nWARN: Plain\n"
    assert list(warnings_in(log, document)) == [
        "WARNING: _a.qmd, line 2: Unable to resolve crossref @fig-a",
        "WARNING: Plain",
    ]
    typst = "error: no label\n    ┌─ report.typ:456:9\n    │\n456 │ Ask #emph[Jo] @porter today.\n"
    assert explain_log(typst, document).startswith("doc.qmd, line 5: Typst: no label")
    assert explain_log(typst.replace("report.typ", "doc.bib"), document).startswith(
        "doc.bib, line 456"
    )
    invalid = "ERROR: In file report.qmd\n(line 6, columns 1--3) Not a value"
    assert explain_log(invalid, document) == "ERROR: doc.qmd, line 5 Not a value"


@pytest.mark.parametrize(
    "text",
    [
        "```{python}\n#| echo: no\n```",
        "```{python}\n#| eval: [1]\n```",
        "```{python}\n#| file: a.py\n```",
        "```{python echo=false}\n```",
        "```{ojs}\n1\n```",
        "```{mermaid}\ngraph\n```",
        "{{< embed a.ipynb#fig-a >}}",
        "Text\n\n---\neval: false\n---",
    ],
)
def test_a_feature_that_is_not_on_our_list_goes_to_quarto(text, folder):
    assert not any(features.unhandled_in_source(Document.open(folder / "doc.qmd")))
    (folder / "doc.qmd").write_text(f"{QMD}\n{text}\n")
    assert any(features.unhandled_in_source(Document.open(folder / "doc.qmd")))


@pytest.mark.parametrize(
    ("words", "file", "addition", "is_plain"),
    [
        ("", "doc.qmd", "", True),
        ("doc.qmd --to pdf", "doc.qmd", "", True),
        ("doc.qmd --to docx", "doc.qmd", "", False),
        ("doc.qmd --output a.html", "doc.qmd", "", False),
        ("doc.qmd", "_metadata.yml", "format: docx", False),
        ("doc.qmd", "_quarto.yml", "\nprofile: {default: a}", False),
        ("doc.qmd", "_quarto.yml", "\nkeep-md: true", False),
    ],
)
def test_only_a_plain_call_is_ours(words, file, addition, is_plain, folder, monkeypatch):
    new_project(folder)
    with (folder / file).open("a") as changed:
        changed.write(addition)
    monkeypatch.setenv("CASEBRIEF_CWD", str(folder))
    call = Call.parse(["render", *words.split()])
    assert call.is_plain(call.documents()) == is_plain

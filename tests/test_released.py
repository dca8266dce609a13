"""A project of the first release still renders, with its own theme, and keeps its columns."""

import json
import shutil

import pandas as pd

from tests.support import ROOT, html_text, pdf_pages, run

RELEASED = ROOT / "tests" / "released"


def test_every_report_renders_and_keeps_its_columns(tmp_path):
    project = shutil.copytree(RELEASED / "project", tmp_path / "project")
    (project / "sheet.qmd").rename(tmp_path / "sheet.qmd")
    run(
        "quarto",
        "render",
        "--to",
        "html",
        "-P",
        "repeats:3",
        "-P",
        f"keywords:{RELEASED / 'KeyWords.json'}",
        cwd=project,
    )
    out = project / "_output"
    for document in project.glob("*.qmd"):
        text = html_text(out / f"{document.stem}.html")
        assert len(text) > 3000 and "{python}" not in text and "Unavailable" not in text
    for name, columns in json.loads((RELEASED / "columns.json").read_text()).items():
        assert set(columns) <= set(pd.read_csv(out / name, nrows=0)), name

    stored, written = (json.loads((at / "KeyWords.json").read_text()) for at in (RELEASED, out))
    assert written == stored

    (tmp_path / "sheet.qmd").rename(project / "sheet.qmd")
    (project / "run.yml").write_text("last_name: ''\nrepeats: 3\n")
    run("casebrief", "render", "sheet.qmd", "--params", "run.yml", "--to", "pdf", cwd=project)
    assert "Solution" in "".join(pdf_pages(out / "sheet.pdf"))

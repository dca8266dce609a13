"""docs/instructors.md from handout to import, with its own commands, and `casebrief new`."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import numpy as np
import pandas as pd
import pytest

from analysis.publish.project import new_project
from analysis.runtime.errors import UsageError
from tests.submissions.course import gradebook
from tests.support import ROOT, SCRIPTS, pdf_pages, run

UV = os.getenv("UV") or shutil.which("uv")
# The leaderboards' HTML has a test of its own.
PRELUDE = """set -e
casebrief() {
  if [ "$1" = grade ]; then set -- "$@" --to pdf; fi
  command casebrief "$@"
}
"""


@pytest.mark.skipif(not (UV and shutil.which("bash")), reason="needs uv and bash")
def test_from_handout_to_import(real_data, tmp_path, monkeypatch):
    monkeypatch.delenv("CASEBRIEF_DATA")
    monkeypatch.setenv("PATH", os.pathsep.join([str(SCRIPTS), os.environ["PATH"]]))
    manual = (ROOT / "docs" / "instructors.md").read_text(encoding="utf-8")
    steps = iter(re.findall(r"^```bash\n(.*?)^```", manual, re.DOTALL | re.MULTILINE))

    def follow_the_next_step():
        script = ["bash", "-c", PRELUDE + next(steps)]
        done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    follow_the_next_step()
    houses = pd.read_csv(real_data / "housing" / "realestate-train.csv")
    houses = houses.rename(columns={"price": "y"}).select_dtypes("number")
    train, test = houses[:900], houses[900:]
    (tmp_path / "hw" / "data").mkdir()
    train.to_csv(tmp_path / "hw/data/train.csv", index=False)
    test.drop(columns="y").to_csv(tmp_path / "hw/data/test.csv", index=False)
    test[["y"]].to_csv(tmp_path / "truth.csv", index=False)
    follow_the_next_step()

    # A student, elsewhere, with only the handout. She answers problem 2 alone.
    home, site = shutil.move(tmp_path / "handout", tmp_path / "jane"), tmp_path / "site"
    install = "pip", "install", "--no-deps", "--python", sys.executable, "--target", site
    subprocess.run([UV, *install, "-qr", "requirements.txt"], cwd=home, check=True)
    assert "file:" not in (home / "pyproject.toml").read_text() and not [*site.rglob("*.qmd")]
    before, _, after = (home / "blank.qmd").read_text().rpartition("*Add your solution here.*")
    answer = "write_submission(0.115 * testing['SqFeet'], last_name, first_name, test=testing)"
    (home / "blank.qmd").write_text(f"{before}```{{python}}\n{answer}\n```{after}")
    names = "-P", "last_name:Doe", "-P", "first_name:Jane"
    run("quarto", "render", "blank.qmd", *names, "--to", "pdf", cwd=home, PYTHONPATH=site)
    checked = run("casebrief", "check", "_output/doe_jane.csv", cwd=home, PYTHONPATH=site)
    assert "will be accepted" in checked.stdout

    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
        for file in ("_output/doe_jane.csv", "_output/blank.pdf", "blank.qmd"):
            archive.write(home / file, f"doejane_11_5_{file.removeprefix('_output/')}")
        archive.writestr("roebo_12_6_Roe_Bo.csv", pd.DataFrame({"yhat": [180] * 260}).to_csv())
    book = [("Doe, Jane", 11, "A", ""), ("Roe, Bo", 12, "A", ""), ("Poe, Al", 13, "A", "2.00")]
    gradebook(tmp_path / "gradebook.csv", book)
    follow_the_next_step()

    out = tmp_path / "graded"
    grades = pd.read_csv(out / "grades.csv", index_col="id")
    assert grades.at[11, "mse"] == pytest.approx(np.mean((0.115 * test["SqFeet"] - test["y"]) ** 2))
    assert re.findall(r"(\w+): A Solution is un", grades.at[11, "report_flags"]) == ["1a", "1b"]
    key, *answers = pdf_pages(out / "review" / "2.pdf")
    assert "model.predict" in key and "cross_val_score" not in key
    assert "SqFeet" in "".join(answers) and "doe_jane" not in "".join(answers)
    posted = "".join(pdf_pages(out / "leaderboard-posted.pdf"))
    assert grades.at[11, "alias"] in posted and not re.search("(?i)jane|roe|poe|index", posted)

    marks = pd.read_csv(out / "marks.csv", index_col="id")
    marks.loc[[11, 12], marks.filter(like="points").columns] = [[0, 0, 5], [0, 0, 4]]
    marks.to_csv(out / "marks.csv")
    follow_the_next_step()
    assert pd.read_csv(out / "canvas.csv")["Homework 4 (77)"].tolist() == [10, 5.5, 3.5, 2]
    assert "index column" in (out / "feedback" / "roe_bo_12.html").read_text()
    assert next(steps, None) is None


def test_a_given_source(tmp_path):
    new_project(tmp_path, "blank", source="https://example.org/us/casebrief.git@v1")
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    assert project["dependencies"] == ["casebrief @ git+https://example.org/us/casebrief.git@v1"]
    assert not (tmp_path / "vendor").exists()
    with pytest.raises(UsageError, match="students can reach"):
        new_project(tmp_path / "other", source="file:///home/me/casebrief")

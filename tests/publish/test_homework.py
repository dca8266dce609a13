"""A student's way from the exercise sheet to a PDF and two CSVs, with the usual libraries."""

import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from analysis.publish.solutions import PLACEHOLDER
from analysis.publish.toolchain import find_quarto
from tests.publish.printed import assert_within_margins, missing_from_pdf, pdf_plain
from tests.support import ROOT, SCRIPTS, run

NAME = ["-P", "last_name:Doe", "-P", "first_name:Jane"]
SOLUTIONS = [
    """```{python}
import matplotlib.pyplot as plt, pandas as pd, seaborn as sns, statsmodels.formula.api as smf
from IPython.display import HTML, Markdown, Math

pairs = data.X.assign(y=data.y)
display(pairs.head(), pairs.groupby("y").describe(), pairs.corr().style.background_gradient())
sns.histplot(pairs, x="spatial", hue="y", bins=20)
plt.show()
```""",
    r"""The penalty is $\lambda \|\beta\|_2^2$, so

\begin{align}
\hat\beta &= \argmin_\beta \sum_{i=1}^n (y_i - x_i^\top \beta)^2 \tag{1} \\
{\rm MSE} &= \frac{1}{n} \sum_i \mathbbm{1}(y_i = 1)
\end{align}

```{python}
smf.ols("y ~ spatial + temporal", pairs).fit().summary()
```""",
    """```{python}
from sklearn.linear_model import LogisticRegression

logit = smf.logit("y ~ spatial + temporal + LOC", pairs).fit(disp=0)
display(logit.summary(), Markdown(logit.params.to_markdown()))
model = LogisticRegression(max_iter=1000).fit(np.log1p(data.X), data.y)
model
```""",
    """```{python}
from sklearn.ensemble import RandomForestClassifier

display(RandomForestClassifier(3, random_state=seed).fit(data.X, data.y))
display(HTML("<b>Nine links</b>"), Math(r"G = 1 - \\sum_k p_k^2"))
pd.DataFrame({"id": ["A--1", "B...2"], "note": ["a long note " * 4, "<b> & $x$"]})
```""",
    """```{python}
#| label: fig-roc
#| fig-cap: Training ROC curve of $\\hat p$
from sklearn.metrics import RocCurveDisplay

RocCurveDisplay.from_estimator(model, np.log1p(data.X), data.y)
plt.gcf().set_size_inches(14, 5)
plt.show()
```

See @fig-roc.""",
    "\\vspace{1cm}\n\nI used `{python} repeats` repeats ✓\n\n\\newpage",
    "```{python}\np = model.predict_proba(np.log1p(data.test))[:, 1]\n```",
    "```{python}\nwrite_submission(p, last_name, first_name, test=data.test)\n```",
]


@pytest.fixture
def data(tmp_path, real_data, monkeypatch):
    (tmp_path / "data").mkdir()
    for file in real_data.glob("linkage_*.csv"):
        shutil.copy(file, tmp_path / "data")
    monkeypatch.setenv("CASEBRIEF_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


def fill_in(sheet, solutions):
    """The solutions go into the sheet's last placeholders."""
    text = sheet.read_text(encoding="utf-8")
    for solution in reversed(solutions):
        before, found, after = text.rpartition(PLACEHOLDER)
        assert found
        text = before + solution + after
    sheet.write_text(text, encoding="utf-8")


def reference(data):
    train, test = (pd.read_csv(data / f"linkage_{part}.csv") for part in ("train", "test"))
    model = LogisticRegression(max_iter=1000).fit(np.log1p(train[test.columns]), train["y"])
    return model.predict_proba(np.log1p(test))[:, 1]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_students_page_leads_from_the_sheet_to_a_checked_entry(data, tmp_path):
    page = (ROOT / "docs/students.md").read_text(encoding="utf-8")
    start, finish = re.findall(r"(?ms)^```shell\n(.*?)^```", page)
    cells = re.findall(r"(?ms)^```py\n(.*?)^```", page)

    def follow(commands, folder):
        # This environment already is the one that `uv run` would build.
        script = 'set -e\nuv() { shift; "$@"; }\n' + commands
        variables = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(["bash", "-c", script], cwd=folder, env=variables, check=True)

    assert "--exercise" in start and "casebrief check" in finish
    follow(start, tmp_path)
    fill_in(tmp_path / "homework/linkage.qmd", [f"```{{python}}\n{cell}```" for cell in cells])
    follow(finish, tmp_path / "homework")
    p = pd.read_csv(tmp_path / "homework/_output/doe_jane_1.csv")["p"]
    assert roc_auc_score(reference(data) > 1 / 9, p) > 0.9
    assert "boosting" in pdf_plain(tmp_path / "homework/_output/linkage.pdf")


@pytest.mark.parametrize("command", ["casebrief", "quarto", "a plain Quarto"])
def test_a_homework_in_the_usual_libraries_comes_out_whole(command, data, tmp_path):
    for file in data.iterdir():
        pd.read_csv(file).sample(4000, random_state=0).to_csv(file, index=False)
    run("casebrief", "new", "homework", "--exercise", cwd=tmp_path)
    project, out = tmp_path / "homework", tmp_path / "homework/_output"
    fill_in(project / "linkage.qmd", SOLUTIONS)
    page, pdf = out / "linkage.html", out / "linkage.pdf"
    if command == "a plain Quarto":
        quarto = find_quarto()
        call = [quarto.program, "render", "linkage.qmd", "--to", "typst", *NAME]
        subprocess.run(call, cwd=project, env=quarto.environment, check=True)
    else:
        assert "WARNING" not in run(command, "render", "linkage.qmd", *NAME, cwd=project).stderr
        assert not missing_from_pdf(page, pdf)
        assert not re.search(r"""<script[^>]*src=["']?http|requirejs""", page.read_text("utf-8"))

    assert_within_margins(pdf)
    text = pdf_plain(pdf)
    assert "Ninelinks" in text and "RandomForestClassifier(n_estimators=3," in text
    assert "objectat" not in text and "IPython.core" not in text and "\\beta" not in text
    expected = reference(data)
    np.testing.assert_allclose(pd.read_csv(out / "doe_jane_1.csv")["p"], expected, atol=2e-6)
    assert (pd.read_csv(out / "doe_jane_2.csv")["linkage"] == (expected > 1 / 9)).all()

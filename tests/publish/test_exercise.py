"""A handout holds no answer, however the solutions are written, and keeps every task."""

import nbformat
import pytest
from PIL import Image

from analysis.publish.documents import Document
from analysis.publish.exercise import as_exercise, render_exercise
from analysis.publish.leaks import Secrets, check_file
from analysis.runtime.errors import InputError
from tests.support import html_text, pdf_text, render, squash

OPEN = '::: {.callout-note title="Solution"}'
EMPTY = f"{OPEN}\n*Add your solution here.*\n:::\n"
SOURCE = """---
title: Sheet
---

```{python}
#| tags: [parameters]
size = 3  # Kept.
```

Task one, with `{python} size`.

:::: {title='Solution' .callout-tip collapse="true"}
SECRET one

```{python}
answer = 41  # SECRET
text = '''
:::
'''
```

::: {.callout-warning}
SECRET nested
:::

````
::::
````

{{< include _more.qmd >}}
::::

Task two follows `{python} answer`.

```{python}
answer += 1
later = "SECRET"
```

```{python}
print(later)
```

```{python}
for answer in range(size): print(answer)
```

::: callout-note
## Solution
SECRET two
:::

::: {.callout-note title="Hint"}
A hint stays.
:::
"""
SOLUTIONS = [
    f"1. {OPEN}\n   SECRET\n   :::",
    f"1. Task\n\n   a. Part\n\n      {OPEN}\n      SECRET\n\n      - SECRET\n      :::",
    f"> {OPEN}\n> SECRET\n>\n> SECRET\n> :::",
    f"- > {OPEN}\n  > SECRET\n  > :::",
    f"A line right above.\n{OPEN}\nSECRET\n:::",
    f"::: {{.columns}}\n::: {{.column}}\n{OPEN}\nSECRET\n:::\n:::\n:::",
    f"{OPEN}\nSECRET\n<!--\n:::\n-->\nSECRET\n:::",
    f"{OPEN}\n| a |\n|---|\n| SECRET |\n:::",
    '::: {.callout-note\n    title="Solution"}\nSECRET\n:::',
    '::: {.callout-note title = "Solution"} :::\nSECRET\n:::::',
    "::: {.callout-note}\n\n## **Solution**\nSECRET\n:::",
    "::: callout-tip\nSolution to 2(b)\n---\nSECRET\n:::",
    *(
        f'::: {{.callout-tip title="{title}"}}\nSECRET\n:::'
        for title in (
            "Model solution",
            "Solution: SECRET",
            "✅ _Solutions_",
            "Answer key",
            "Answer 3a",
        )
    ),
    "::: solution\nSECRET\n:::",
    '::: {#sol-one name="SECRET"}\nSECRET\n:::',
    '<div class="solution">\nSECRET\n</div>',
    '::: {.content-visible when-profile="solutions"}\nSECRET\n:::',
    '::: {.content-hidden when-profile="student"}\nSECRET\n:::',
    "The cut is [SECRET [1]]{.solution}.",
    "```{python}\n#| tags: [solution]\nSECRET = 1\n```",
    f"{OPEN}\nSee[^a].\n:::\n\n[^a]: SECRET\nSECRET [b]\n\n    SECRET\n\n[b]: SECRET\n  'SECRET'",
    f"{OPEN}\n![x][Plot 1]\n:::\n\n[plot  1]:\n  SECRET.png",
    f"{EMPTY}\n<!-- SECRET\n\n```{{python}}\nSECRET = 1\n```\n-->\nText <!--- SECRET ---> goes on.",
    f"{EMPTY}\n```{{=html}}\n<p>A form</p><!-- SECRET -->\n```",
]
TASKS = [
    "Write `<!-- a comment -->` or `:::` in code.",
    f"````md\n{OPEN}\n<!-- An example. -->\n:::\n````",
    "A note[^kept] and a [link][Kept].\n\n[^kept]: Stays.\n\n    Still stays.\n\n[kept]: a.html",
    '::: {.callout-tip title="How to submit your solution"}\nBy Friday.\n:::',
    '::: {.callout-important title="Answer all questions"}\nIn order.\n:::',
    "## The least-squares solution\n\nDerive it.",
    "- One\n\n<!-- -->\n\n- Another list",
    "## Solution",
]


def sheet_of(folder, source, **values):
    (folder / "_more.qmd").write_text("SECRET included\n")
    (folder / "work.qmd").write_text(source, encoding="utf-8")
    return as_exercise(Document.open(folder / "work.qmd"), values).text


def test_no_solution_survives_and_the_rest_does(tmp_path):
    text = sheet_of(tmp_path, SOURCE, size=7)
    assert "SECRET" not in text and "later" not in text and "+= 1" not in text
    assert text.count("Add your solution here") == 2
    for kept in ("size = 7  # Kept.", "`{python} size`", "follows ….", "for answer in", "A hint"):
        assert kept in text
    assert sheet_of(tmp_path, text) == text


@pytest.mark.parametrize("solution", SOLUTIONS)
def test_a_solution_goes_however_it_is_written(solution, tmp_path):
    text = sheet_of(tmp_path, f"Before.\n\n{solution}\n\nAfter.\n")
    assert "SECRET" not in text
    assert text.startswith("Before.\n\n") and text.endswith("\n\nAfter.\n")


def test_a_placeholder_stays_in_its_list_or_quote(tmp_path):
    text = sheet_of(tmp_path, f"{SOLUTIONS[3]}\n- Next\n")
    assert text == f"- > {OPEN}\n  > *Add your solution here.*\n  > :::\n- Next\n"


def test_what_only_resembles_a_solution_stays(tmp_path):
    tasks = "\n\n".join(TASKS)
    assert sheet_of(tmp_path, f"{tasks}\n\n{OPEN}\nSECRET[^kept]\n:::\n") == f"{tasks}\n\n{EMPTY}"


def test_a_notebook_gives_a_sheet(tmp_path):
    text, code = nbformat.v4.new_markdown_cell, nbformat.v4.new_code_cell
    cells = [text(f"Task\n\n{OPEN}"), code("SECRET = 1"), text(":::"), code("kept = 2")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "work.ipynb")
    sheet = as_exercise(Document.open(tmp_path / "work.ipynb")).text
    assert squash(sheet) == squash(f"Task {EMPTY} ```{{python}} kept = 2 ```")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Only a task.\n", "has no"),
        (f"{OPEN}\nx\n", "line 1: this Solution never closes"),
        (f"{OPEN}\nx\n\nTask.\n\n{EMPTY}", "line 1: this Solution never closes"),
        (
            f"{EMPTY}\n        {OPEN}\n        x\n        :::\n",
            "line 5: this Solution isn't a block",
        ),
        (f'{EMPTY}\n::: {{.callout-note title="Solution"\nx\n:::\n', "line 5: this Solution isn't"),
        (f"{EMPTY}\n<details><summary>Show solution</summary>\nx\n</details>\n", "line 5"),
        (f"{EMPTY}\n### Model solution\n\nx\n", "line 5: nothing says where"),
        (f"{EMPTY}\n**Solution:** one ninth.\n", "line 5: nothing says where"),
        (
            f"---\ntitle: A\n# cut at one ninth\n---\n\n{OPEN}\nWe *cut* at one ninth.\n:::\n",
            'line 3: the handout would hold "cut at one ninth"',
        ),
        (f"---\ncut: 0.11\n---\n\n{OPEN}\n{{{{< meta cut >}}}}\n:::\n", "line 2: the handout"),
    ],
)
def test_a_document_that_cannot_be_stripped_is_refused(source, message, tmp_path):
    with pytest.raises(InputError, match=message):
        sheet_of(tmp_path, source)


def test_a_list_of_columns_is_no_leak_and_a_sentence_is(tmp_path):
    secret = "Use spatial, temporal, tod, dow, LOC.\nThe cut is one in nine."
    secrets = Secrets.of_pages(secret, public="")
    (tmp_path / "a.svg").write_text("<text>spatial temporal tod dow LOC</text>")
    check_file(tmp_path / "a.svg", "a.svg", secrets)
    (tmp_path / "a.svg").write_text("<svg>\n<text>The <tspan>cut</tspan> is one in</text>")
    with pytest.raises(InputError, match="a.svg, line 2"):
        check_file(tmp_path / "a.svg", "a.svg", secrets)


@pytest.mark.parametrize("suffix", ["html", "pdf"])
def test_nothing_is_written_if_a_cell_prints_a_solution(suffix, tmp_path):
    answer = "The forest wins by a wide margin."
    (tmp_path / "key.txt").write_text(answer)
    cell = "```{python}\nprint(open('key.txt').read())\n```"
    (tmp_path / "work.qmd").write_text(f"{cell}\n\n{OPEN}\n{answer}\n:::\n")
    with pytest.raises(InputError, match=rf"work-exercise.{suffix}, .*the forest wins by a"):
        document = Document.open(tmp_path / "work.qmd")
        render_exercise(document, {}, out=tmp_path / "out", formats=[suffix])
    assert not (tmp_path / "out").exists()


def test_a_handout_has_its_tasks_images_and_the_contest(tmp_path):
    (tmp_path / "course").mkdir()
    for name in ("up.png", "course/task.png", "course/answer.png"):
        Image.new("RGB", (9, 9)).save(tmp_path / name)
    (tmp_path / "course/contest.yml").write_text("files: []\n")
    source = f'![](../up.png) <img src="task.png">\n\n{OPEN}\n![](answer.png)\n:::\n'
    (tmp_path / "course/work.qmd").write_text(source)
    document = Document.open(tmp_path / "course/work.qmd")
    files = render_exercise(document, {}, out=tmp_path, formats=["pdf"]).files
    names = {file.relative_to(tmp_path / "work-exercise").as_posix() for file in files}
    sheet = {"work-exercise.qmd", "work-exercise.pdf"}
    assert names == sheet | {"contest.yml", "task.png", "images/1-up.png"}
    assert all(file.is_file() for file in files)
    assert "](images/1-up.png)" in (tmp_path / "work-exercise/work-exercise.qmd").read_text()


def test_the_homework_sheet_renders_with_no_data(tmp_path):
    folder = render("linkage", tmp_path, {"repeats": 12}, "--exercise") / "linkage-exercise"
    assert sorted(file.suffix for file in folder.glob("[!.]*")) == [".html", ".pdf", ".qmd"]
    pages = html_text(folder / "linkage-exercise.html"), pdf_text(folder / "linkage-exercise.pdf")
    assert all(squash("following 12 times") in squash(page) for page in pages)
    for text in (*pages, (folder / "linkage-exercise.qmd").read_text()):
        assert squash(text).count("Addyoursolutionhere") == 8
        for secret in ("1/9", "Gini", "Additive", "fit_penalized", "Simulated data"):
            assert squash(secret) not in squash(text)

"""What course homework holds reaches the PDF, or the render stops and names its line."""

import re
import shutil
from itertools import pairwise

import pypdfium2
import pytest
from PIL import Image

from tests.publish.printed import (
    assert_within_margins,
    characters,
    html_body,
    missing_from_pdf,
    pdf_plain,
    plain,
)
from tests.support import ROOT, pdf_pages, run

# Each with what a reader should see, written out independently.
FORMULAS = {
    "\\begin{align}\nc &= 8642 p \\\\\n &= 1 - p\n\\end{align}": "c=8642p=1p",
    "so \\begin{equation} E = 77 \\label{e} \\end{equation} by \\eqref{e}": "E=77(1)by(1)",
    "\\begin{eqnarray*} a &=& 31 \\\\ b &=& 32 \\end{eqnarray*}": "a=31b=32",
    r"$$x = 41 \tag{3a}$$": "x=41(3a)",
    r"${\rm AUC} + {\bf w} + \mathbbm{1}(y = 51)$": "AUC+w+1(y=51)",
    r"$${61 \over 62} + {63 \choose 64}$$": "6162+(6364)",
    r"$\text{if $z>71$ and \textbf{so}, 5\% more}$": "ifz>71andso,5%more",
    r"$$u = 81 \\ v = 82$$": "u=81v=82",
    r"$\color{red}{91} + \boxed{92} \hspace{5mm} \small 93 \vspace{1em}$": "91+9293",
    r"$\Var(X) + \E Y + \loss$": "Var(X)+EY+L9",
    r"\(a = 101\) and \[b = 102\] and $ \gamma = 103 $": "a=101andb=102andγ=103",
    "$$\n\\delta = 111\n\n+ 112\n$$": "δ=111+112",
    r"$$f = \begin{cases} 121 & x > 0 \\ 122 & \text{else} \end{cases}$$": "121122x>0else",
    "$$" + " + ".join(f"{n}" for n in range(1000, 1060)) + "$$": "1058+1059",
}
PROSE = {
    r"\textbf{Bold} \emph{slanted} \vspace{1cm} {\Large large} \noindent on": "Boldslantedlargeon",
    "\\begin{center}\\begin{tabular}{ll} left & right \\end{tabular}\\end{center}": "leftright",
    "\\begin{itemize}\n\\item Itemized\n\\end{itemize}": "Itemized",
    r"In C:\Users now": r"InC:\Usersnow",
    "<table><tr><td>**cell**</td><td>beside</td></tr></table>": "cellbeside",
    "```{=html}\n<p>Raw <b>page</b></p>\n```": "Rawpage",
    "It costs $5 to $10, \\[so\\] there.": "Itcosts$5to$10,[so]there.",
    "[Nowhere](#nowhere), @sec-one and @nte-one.": "Nowhere,",
    "::: {#nte-one .callout-note}\n## Numbered\nBody\n:::": "NumberedBody",
    "::: callout\nMind the base rate.\n:::": "Mindthebaserate.",
    "Done ✓ and 😀.": "Done✓and😀.",
    "A pasted \uf0b7 bullet": "Apasted[U+F0B7]bullet",
}
TALL = " ".join(f"tall{n}x" for n in range(1200))
WIDE = [f"TIMERANGE_{n}" for n in range(14)]
PARAGRAPHS = "\n\n".join([*FORMULAS, *PROSE])
DOCUMENT = rf"""---
title: Everything
header-includes:
  - \usepackage{{amsmath}}
  - \newcommand{{\loss}}{{L9}}
---

# One {{#sec-one}}

\DeclareMathOperator{{\Var}}{{Var}}

$$\def\E{{\mathbb{{E}}}}$$

{PARAGRAPHS}

$$\|1\|_{{7}}^{{8}} \quad \frac{{2}}{{3}}^{{6}} \quad \underset{{5}}{{4}}$$

Ids A\-\-1 and B\.\.\.2. ![](../up.png) <img src="misnamed.png" height="3000">

<iframe src="about:blank"></iframe>

::: {{.content-visible when-format="html"}}
<canvas></canvas>
:::

Ask @porter about @fig-missing.

::: {{.callout-note title="Solution"}}
First half.

{{{{< pagebreak >}}}}

Second half.

| Row | {" | ".join(WIDE)} |
{"|---" * 15}|
| Burglary {"| 1234.567891 " * 14}|

| Id | Story |
|---|---|
| 1. | {TALL} |

```python
x={"+".join(f"f({n})" for n in range(60))}
```
:::
"""


def line_of(text, document=DOCUMENT):
    return document[: document.index(text)].count("\n") + 1


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typeset")
    (folder / "work").mkdir()
    Image.new("RGB", (30, 20), "red").save(folder / "up.png")
    Image.new("RGB", (20, 30), "blue").save(folder / "work/misnamed.png", "JPEG")
    (folder / "work/all.qmd").write_text(DOCUMENT, encoding="utf-8-sig", newline="\r\n")
    done = run("casebrief", "render", "work/all.qmd", cwd=folder)
    return folder / "_output/all.html", folder / "_output/all.pdf", done.stderr


@pytest.mark.parametrize("expected", [*FORMULAS.values(), *PROSE.values()])
def test_it_is_typeset_in_the_pdf(expected, rendered):
    assert expected in pdf_plain(rendered[1])


def test_the_pdf_has_what_the_html_has_and_neither_has_source(rendered):
    page, pdf, _ = rendered
    assert missing_from_pdf(page, pdf) <= {"Section"}  # An unnumbered section goes by its title.
    assert re.findall(r"\\[a-zA-Z]+", html_body(page)) == [r"\Users"]
    assert re.findall(r"\\[a-zA-Z]{5}|None|amsmath", pdf_plain(pdf)) == [r"\Users"]
    assert "usepackage" not in page.read_text(encoding="utf-8")
    assert '<mrow style="color: #d7191c">' in html_body(page)
    assert "A--1 and B...2" in " ".join(pdf_pages(pdf))


def test_scripts_stand_where_latex_puts_them(rendered):
    found = [(plain(each[0]), each[2]) for each in characters(rendered[1])]
    start = max(at for at, (character, _) in enumerate(found) if character == "‖")
    box = dict(found[start : start + 8])
    left, bottom, right, top = range(4)
    assert min(box["7"][left], box["8"][left]) >= box["‖"][right]
    assert box["6"][bottom] > box["2"][bottom]  # On the fraction, and not on its denominator.
    assert box["5"][top] < box["4"][bottom] and box["5"][right] < box["4"][right]


def test_tables_and_code_stay_whole_and_readable(rendered):
    pdf = rendered[1]
    assert_within_margins(pdf)
    text = pdf_plain(pdf)
    assert all(word in text for word in TALL.split())
    assert text.count("Burglary") > 1 and text.count("1234.567891") == 14
    found = list(characters(pdf))
    letters = "".join(each[0][:1] for each in found)
    table = found[letters.index("RowTIMERANGE") : letters.index("IdStory")]
    assert min(each[3] for each in table) >= 7
    for (_, _, one, _), (_, _, other, _) in pairwise(table):
        assert other[0] > one[2] - 1 or other[3] < one[1]  # To its right, or on a later line.


def test_a_page_breaks_in_a_solution_and_images_fit(rendered):
    pages = pdf_pages(rendered[1])
    first = next(number for number, page in enumerate(pages) if "First half" in page)
    assert "Second half" in pages[first + 1]
    with pypdfium2.PdfDocument(rendered[1]) as document:
        images = [each for page in document for each in page.get_objects([3])]
        assert [each.get_px_size() for each in images] == [(30, 20), (20, 30)]
        assert all(0 < each.get_bounds()[1] < each.get_bounds()[3] < 792 for each in images)
    assert html_body(rendered[0]).count('src="data:image') == 2


def test_warnings_name_their_lines(rendered):
    lines = {int(number) for number in re.findall(r"all\.qmd, line (\d+)", rendered[2])}
    assert lines == {line_of(text) for text in ("<iframe", "@porter", r"\Users")}
    assert "@fig-missing" in rendered[2]
    assert pdf_plain(rendered[1]).count("Interactivecontentisleftout") == 1


def test_what_would_be_lost_stops_the_render_at_its_line(tmp_path):
    lost = [
        "$\\nosuch{x}$",
        "$\\begin{nothing}x\\end{nothing}$",
        "![A map](nowhere.png)",
        "\\mine{some words}",
    ]
    lost += ["\\begin{tikzpicture}\\draw (0,0);\\end{tikzpicture}", "Unassigned \U000d0000"]
    document = "\n\n".join(lost) + "\n"
    (tmp_path / "lost.qmd").write_text(document, encoding="utf-8")
    done = run("casebrief", "render", "lost.qmd", "--to", "pdf", cwd=tmp_path, status=1)
    lines = {int(number) for number in re.findall(r"lost\.qmd, line (\d+)", done.stderr)}
    assert lines == {line_of(text, document) for text in lost}
    assert not list(tmp_path.glob("_output/*.pdf"))


def test_a_project_with_the_first_releases_theme_loses_nothing(tmp_path):
    shutil.copytree(ROOT / "tests/released/project", tmp_path, dirs_exist_ok=True)
    formula = next(iter(FORMULAS))
    (tmp_path / "old.qmd").write_text(f"{formula}\n\n| Id | Story |\n|-|-|\n| 1 | {TALL} |\n")
    run("quarto", "render", "old.qmd", "--to", "pdf", cwd=tmp_path)
    text = pdf_plain(tmp_path / "_output/old.pdf")
    assert FORMULAS[formula] in text and all(word in text for word in TALL.split())
    assert_within_margins(tmp_path / "_output/old.pdf")

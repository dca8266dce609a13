"""Each cell and execution option gives the same page by our route as by a plain Quarto.

The options are packed into few documents, because each document costs two kernels.
"""

import re
import subprocess

import pytest

from analysis.publish import features
from analysis.publish.render import render
from analysis.publish.toolchain import find_quarto
from tests.support import html_text

PLOT = "plt.plot([1, 2]); plt.show()"
TWO_PLOTS = f"{PLOT}\n{PLOT}"
TABLE = "display(Markdown('| a | b |\\n|---|---|\\n| 1 | 2 |'))"
NOISY = "print('out' + 'put'); warnings.warn('care' + 'ful')"
IMPORTS = """import json, os, warnings
import matplotlib.pyplot as plt
from IPython.display import Markdown
warnings.formatwarning = lambda message, *_: f"UserWarning: {message}"
warnings.simplefilter("always", UserWarning)"""
SET_UP = """print([plt.rcParams[f"figure.{key}"] for key in ("figsize", "dpi")])
print(callable(ojs_define))
print({name: value for name, value in sorted(os.environ.items()) if "QUARTO_FIG" in name})
print([os.path.basename(os.path.abspath(os.environ[f"QUARTO_{name}"]))
       for name in ("PROJECT_DIR", "PROJECT_ROOT", "DOCUMENT_FILE")], os.path.basename(os.getcwd()))
print(json.load(open(os.environ["QUARTO_EXECUTE_INFO"]))["format"]["identifier"]["base-format"])
print(os.getenv("QUARTO_PROFILE"), os.getenv("FROM_FILE"))"""

CELLS = [
    ("eval: false", "1 / 0"),
    ("echo: false", NOISY),
    ("echo: fenced", NOISY),
    ("output: false", NOISY),
    ("output: asis", "print('**bold**')"),
    ("warning: false", NOISY),
    ("warning: true", NOISY),
    ("error: true", "1 / 0"),
    ("include: false", "hidden = 7"),
    ("tags: [mine]; classes: wide; column: margin", "hidden"),
    ("tags: [skip-execution]", "1 / 0"),
    ("tags: [remove-cell]", NOISY),
    ("tags: [remove-input]", NOISY),
    ("panel: sidebar", "1"),
    ("code-fold: true; code-summary: Look; code-overflow: scroll; code-line-numbers: true", "2"),
    ("lst-label: lst-a; lst-cap: A listing", "3"),
    ("label: fig-a; fig-cap: One; fig-scap: Short; fig-alt: Alt; fig-align: right", PLOT),
    ("fig-link: 'https://example.org'; fig-env: figure*; fig-pos: H; fig-column: margin", PLOT),
    ("label: fig-b; fig-cap: Two; fig-subcap: [L, R]; layout-ncol: 2", TWO_PLOTS),
    ("layout-nrow: 2; layout-align: right; layout-valign: top; out-width: 50%", TWO_PLOTS),
    ("layout: [[1, 2]]; fig-cap: [A, B]; fig-cap-location: top; out-height: 1in", TWO_PLOTS),
    ("label: tbl-a; tbl-cap: T; tbl-colwidths: [80, 20]; tbl-cap-location: bottom", TABLE),
    ("label: tbl-b; tbl-cap: U; tbl-subcap: [V, W]; tbl-column: page", f"{TABLE}\n{TABLE}"),
    ("label: tbl-c; tbl-cap: X; cap-location: margin", TABLE),
    ("html-table-processing: none", "Markdown('<table><tr><td>raw</td></tr></table>')"),
    ("echo: true", "%%capture\nprint('swallowed')"),
    ("", 'print(repr("""a\n# | b\n#| c"""))'),
    ("", "first = 1  # <1>\n4\n5"),
]
PROSE = """
1. An annotation.

See @fig-a, @tbl-a and @lst-a in {{< meta title >}}, by {{< var who >}}: `{python} hidden * 2`,
`{python} "a *b*"`, `{python} Markdown("*c*")` and $x = `{python} 0.5`$.

- A cell in a list:

  ```{python}
  if hidden:
      print("indented")
  ```

- A listing in one:
  ```python
  never(run)
  ```
  and more.

```{{python}}
shown(not_run)
```

{{< include _part.qmd >}}
"""


def cell(options, code):
    lines = [f"#| {option}\n" for option in options.split("; ") if option]
    return f"\n```{{python}}\n{''.join(lines)}{code}\n```\n"


def document(front, *cells):
    start = cell("eval: true; include: false", IMPORTS)
    return f"---\ntitle: Options\n{front}\n---\n" + start + "".join(cell(*each) for each in cells)


OURS = {
    "cells.qmd": document("", ("", SET_UP), *CELLS) + PROSE,
    "execute.qmd": document(
        "fig-width: 3\nipynb-shell-interactivity: all\nformat: {html: {fig-height: 2}}\n"
        "execute: {echo: false, warning: true, error: true, fig-dpi: 50, fig-format: png}\n"
        "freeze: false\ncache: false\nplotly-connected: false\nkeep-md: false\njupyter: python3",
        *[("", code) for code in (SET_UP, NOISY, "1 / 0", "4\n5", PLOT)],
        ("echo: true; warning: false", NOISY),
    ),
    "off/folder.qmd": document(
        "include: false",
        ("include: true", "1 / 0"),
        ("eval: true", NOISY),
        ("eval: true; include: true", NOISY),
        ("eval: true; include: true; output: true", NOISY),
    ),
}
QUARTOS = {"disabled.qmd": document("execute: {enabled: false}", ("", "1 / 0"))}
PROFILES = {
    "profiles.qmd": document("", ("", SET_UP))
    + '\n::: {.content-hidden when-profile="sheet"}\nSecret\n:::\n\n{{< meta subtitle >}}\n'
}
CONFIG = "format: {html: {toc: false, html-math-method: mathml}}\ntbl-colwidths: false\n"
CONFIG += "execute: {warning: false, daemon: false}\nsubtitle: Plain\n"
PROJECTS = {
    "plain": {
        "_quarto.yml": CONFIG,
        "_variables.yml": "who: Doe",
        "_part.qmd": cell("", "print('included', hidden)"),
        "off/_metadata.yml": "eval: false\nexecute: {output: false}",
        **OURS,
        **QUARTOS,
    },
    "profiled": {
        "_quarto.yml": CONFIG + "profile: {default: sheet}",
        "_quarto-sheet.yml": "subtitle: Sheet\nexecute: {echo: false}",
        "_environment": "FROM_FILE=yes",
        **PROFILES,
    },
}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """Each project, with a plain Quarto's pages beside its documents."""
    folder, quarto = tmp_path_factory.mktemp("conformance"), find_quarto()
    for project, files in PROJECTS.items():
        for name, text in files.items():
            (folder / project / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / project / name).write_text(text)
        options = {"cwd": folder / project, "env": quarto.environment, "capture_output": True}
        done = subprocess.run([quarto.program, "render"], **options, text=True)
        assert done.returncode == 0, done.stderr
    return folder


def structure(page):
    """Each element's name, classes and size: what the options of layout change."""
    main = page.read_text(encoding="utf-8").partition("<main")[2].partition("</main>")[0]
    kept = r'(?:^\w+| (?:class|width|height|alt|style|data-layout[\w-]*)="[^"]*")'
    return [sorted(re.findall(kept, tag)) for tag in re.findall(r"<(\w[^>]*)>", main)]


@pytest.mark.parametrize("name", [*OURS, *QUARTOS, *PROFILES])
def test_the_page_is_a_plain_quartos(name, projects, tmp_path):
    source, steps = projects / ("profiled" if name in PROFILES else "plain") / name, []
    ours = render(source, formats=["html"], out=tmp_path, progress=steps.append).files[0]
    assert any("to Quarto" in step for step in steps) == (name not in OURS)
    assert html_text(ours) == html_text(source.with_suffix(".html"))
    assert structure(ours) == structure(source.with_suffix(".html"))
    assert "Secret" not in html_text(ours)


def test_the_corpus_has_every_cell_option_that_we_handle():
    assert {
        *re.findall(r"^#\| ([\w-]+):", OURS["cells.qmd"], re.MULTILINE)
    } == features.CELL_OPTIONS

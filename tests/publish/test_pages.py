"""The toolchain's traps: each of these loses content or runs a user's text by default."""

import re

import pypdfium2
import pytest

from tests.support import HOSTILE, html_text, pdf_text, render, squash

DOCUMENT = """---
title: Traps
---

```{python}
#| tags: [parameters]
text = ""
```

```{python}
import numpy as np, pandas as pd
from analysis import display as show
from beside import TEXTS
```

Inline: `{python} show.prose("<{}>", text)`, `{python} show.escape(np.float64(0.5))`,
empty`{python} show.prose("")`ness, and $x^2$.

![A picture](<my pics/dot.png>){fig-alt="A dot"}

::: {.callout-note title="Solution"}
```{python}
#| echo: false
frame = pd.DataFrame({"Row": [f"row{n}end" for n in range(150)], "Value": np.arange(150) / 7})
display(show.Table(frame, "A long table"))
display(show.Table(pd.DataFrame({t: [f"cell {t}"] for t in TEXTS[:4]}), text))
display(show.Table(pd.DataFrame({f"column{n}": [123456.0] for n in range(14)}), "A wide table"))
display(show.bullets(f"item {t}" for t in TEXTS), show.escape("W" * 300 + "tail"))
with show.new_plot(text, text) as plot:
    plot.ax.barh(TEXTS + ["$\\\\bad{$"], range(1, len(TEXTS) + 2), log=True)
plot
```

The very last line.
:::

```{python}
#| eval: false
raise SystemExit("never run")
```

```{python}
#| error: true
1 / 0
```
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    from PIL import Image

    folder = tmp_path_factory.mktemp("traps")
    (folder / "doc" / "my pics").mkdir(parents=True)
    Image.new("RGB", (9, 9), "red").save(folder / "doc" / "my pics" / "dot.png")
    (folder / "doc" / "beside.py").write_text(f"TEXTS = {HOSTILE!r}", encoding="utf-8")
    (folder / "doc" / "a $x$ @b.qmd").write_text(DOCUMENT)
    out = render("doc/a $x$ @b.qmd", folder, {"text": " ".join(HOSTILE)})
    return out / "a $x$ @b.html", out / "a $x$ @b.pdf"


def test_a_users_text_shows_as_typed(pages):
    for text in (squash(html_text(pages[0])), pdf_text(pages[1])):
        assert squash(f"<{' '.join(HOSTILE)}>, 0.500, emptyness") in text
        assert all(squash(f"item {each}") in text for each in HOSTILE)
        assert all(squash(f"cell {each}") in text for each in HOSTILE[:4])
        assert text.count(squash(" ".join(HOSTILE))) == 3  # inline, and in both captions
        assert "ZeroDivisionError" in text and "casebrief4" not in text
    assert "<script>alert" not in pages[0].read_text(encoding="utf-8")


def test_a_long_callout_loses_nothing(pages):
    text = pdf_text(pages[1])
    assert all(f"row{n}end" in text for n in range(150))
    assert "W" * 300 + "tail" in text and squash("The very last line.") in text


def test_no_text_leaves_the_page(pages):
    with pypdfium2.PdfDocument(pages[1]) as document:
        for page in document:
            text = page.get_textpage()
            right = max(text.get_rect(at)[2] for at in range(text.count_rects()))
            assert right < page.get_width() - 50


def test_the_html_needs_no_network(pages):
    page = pages[0].read_text(encoding="utf-8")
    assert not re.search(r"""<(script|link|img)[^>]*(src|href)=["'](?!data:)""", page)
    assert "fonts.googleapis" not in page and "<math" in page
    assert len(re.findall(r'<img [^>]*alt="[^"]', page)) == 2


def test_a_report_without_code_folds_it_in_html_and_leaves_it_out_of_the_pdf(tmp_path):
    cell = "::: cell\n``` {.python .cell-code}\nmodel = fit()\n```\n\nThe finding.\n:::"
    (tmp_path / "brief.qmd").write_text(f"::: without-code\n:::\n\n{cell}\n\n    a listing\n")
    out = render("brief.qmd", tmp_path)
    assert pdf_text(out / "brief.pdf") == squash("The finding. a listing")
    page = (out / "brief.html").read_text(encoding="utf-8")
    assert re.search(r'(?s)<details class="code-fold">.*?fit\(\).*?</details>', page)

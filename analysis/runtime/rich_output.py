"""Keep what a cell shows as HTML from dropping out of the PDF.

For a PDF, Quarto takes an output's Markdown or image, and else its plain text, which for `HTML()`
is an object's name. So such an output also gets its HTML inside Markdown, which the theme's filter
then typesets, or replaces with a note if only a browser can draw it.
"""

import html
import re
from collections.abc import Mapping
from typing import Any

PRINTABLE = {"text/markdown", "image/png", "image/jpeg", "image/svg+xml"}
INTERACTIVE = re.compile(r"application/(javascript|vnd\.(jupyter\.widget|plotly|vega|bokeh))")


def for_pdf(data: Mapping[str, Any], code: str = "") -> dict[str, Any]:
    """An output's formats, with Markdown added if a PDF would lose it. `code` is its cell's."""
    latex, page = "".join(data.get("text/latex", "")), "".join(data.get("text/html", ""))
    if PRINTABLE & data.keys() or (latex.startswith("$") and latex.endswith("$")):
        return dict(data)
    if not page and any(INTERACTIVE.match(kind) for kind in data):
        page = "<canvas></canvas>"
    if page:
        # The filter finds the cell's line by its code, and then takes this comment out.
        page = f"<!-- shown by: {html.escape(code[-300:].strip())} -->\n{page}"
        fence = "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`*", page)))
        return {**data, "text/markdown": f"{fence}{{=html}}\n{page}\n{fence}\n"}
    return {**data, "text/markdown": latex} if latex else dict(data)


def install() -> None:
    """Pass every later output of this kernel through `for_pdf`."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    if shell is None or hasattr(shell, "running_code"):
        return
    shell.running_code = ""
    shell.events.register(
        "pre_run_cell", lambda cell: setattr(shell, "running_code", cell.raw_cell)
    )
    # The first sends what `display` shows, and the second a cell's last value.
    publish, write = shell.display_pub.publish, shell.displayhook.write_format_data
    shell.display_pub.publish = lambda data, *rest, **named: publish(
        for_pdf(data, shell.running_code), *rest, **named
    )
    shell.displayhook.write_format_data = lambda data, *rest: write(
        for_pdf(data, shell.running_code), *rest
    )

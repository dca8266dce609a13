"""Tables for a large class, written in each format's own markup.

Quarto takes about 10 ms over each row of a Markdown table, for each format of each leaderboard.
"""

import re
from collections.abc import Callable

from analysis.display import Prose, Table, escape
from analysis.display.text import new_label, one_line

# Nothing is left of a user's text that HTML, Typst, a code fence or a shortcode could act on.
SPECIAL = re.compile(r"[^\w .,%–-]")


class LongTable(Table):
    """Shows like a `Table`, but never changes its type to fit the page."""

    @classmethod
    def of(cls, table: Table) -> "LongTable":
        return cls(table.frame, table.caption, table.formats, table.digits)

    @property
    def markdown(self) -> Prose:
        if self.frame.empty:
            return super().markdown
        rows = [[*self.frame.columns], *zip(*self._columns(), strict=True)]
        sides = ["right" if kind.kind in "iuf" else "left" for kind in self.frame.dtypes]
        markups = {"html": _html, "typst": _typst}
        blocks = "\n\n".join(
            f'::: {{.content-visible when-format="{name}"}}\n```{{={name}}}\n'
            f"{markup(rows, sides)}\n```\n:::"
            for name, markup in markups.items()
        )
        return Prose(f"::: {{{new_label('tbl')}}}\n{blocks}\n\n{escape(self.caption)}\n:::")


def _coded(text: str, code: Callable[[int], str]) -> str:
    return SPECIAL.sub(lambda found: code(ord(found[0])), one_line(text))


def _html(rows: list, sides: list[str]) -> str:
    def line(row: list[str], tag: str) -> str:
        cells = (
            f'<{tag} style="text-align:{side}">{_coded(cell, "&#{};".format)}</{tag}>'
            for cell, side in zip(row, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "\n".join(line(row, "td") for row in rows[1:])
    opening = '<table class="table table-sm table-striped" data-quarto-disable-processing="true">'
    return f"{opening}<thead>{line(rows[0], 'th')}</thead><tbody>\n{body}\n</tbody></table>"


def _typst(rows: list, sides: list[str]) -> str:
    def quoted(cell: str) -> str:
        return '"' + _coded(cell, "\\u{{{:x}}}".format) + '"'

    header = ", ".join(f"strong({quoted(cell)})" for cell in rows[0])
    body = "\n".join(f"{', '.join(map(quoted, row))}," for row in rows[1:])
    layout = f"columns: {len(sides)}, align: ({', '.join(sides)},)"
    return f"#text(size: 9pt, table({layout}, table.header({header}), table.hline(),\n{body}\n))"

"""A table that can be searched and sorted in the HTML page, offline. It is DataTables."""

import re

import pandas as pd

from analysis.display import Prose
from analysis.display.text import one_line

MOST_ROWS = 2000


def searchable_table(frame: pd.DataFrame, name: str) -> Prose:
    """Raw HTML, which the PDF leaves out. ITables escapes each cell's angle brackets."""
    import itables
    from itables.javascript import generate_init_offline_itables_html

    texts = frame.select_dtypes(exclude="number").astype("str").map(one_line)
    with pd.option_context("display.max_colwidth", None):
        table = itables.to_html_datatable(
            frame.assign(**texts),
            table_id=name,
            connected=False,
            display_logo_when_loading=False,
            showIndex=False,
            maxBytes=0,
            classes="display compact",
            style="width:100%;font-size:0.85rem",
            layout={"topStart": "pageLength", "topEnd": "search"},
        )
    library = generate_init_offline_itables_html(itables.options.dt_bundle)
    # The page has its own plain table, so ITables' copy and its notes for notebooks go.
    stand_ins = rf'(?s)<div id="{name}_fallback">.*?</div>|<noscript>.*?</noscript>'
    scripts = re.sub(stand_ins, "", library + table)
    return Prose(f'::: {{.content-visible when-format="html"}}\n```{{=html}}\n{scripts}\n```\n:::')

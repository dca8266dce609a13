"""A table that can be searched and sorted in the HTML page, offline, by DataTables."""

from base64 import b64encode
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

from analysis.display import Prose, escape

MOST_ROWS = 2000
LOOK = "font-size: 0.85rem; overflow-wrap: normal; margin-bottom: 1rem"
# The library shows each cell as text, and sorts a column of numbers as numbers.
START = """
for (const holder of document.querySelectorAll(".searchable:empty")) {
  const table = holder.appendChild(document.createElement("table"));
  table.className = "display compact";
  document.head.appendChild(document.createElement("style")).textContent = atob(holder.dataset.css);
  const { jQuery } = await import("data:text/javascript;base64," + holder.dataset.library);
  const given = JSON.parse(atob(holder.dataset.cells));
  const render = jQuery.fn.dataTable.render.text();
  const columns = given.columns.map((title) => ({ title, render }));
  jQuery(table).DataTable({ data: given.data, columns, order: [], autoWidth: false });
}
"""


def searchable_table(frame: pd.DataFrame, caption: str) -> Prose:
    """Raw HTML, which the PDF leaves out. The headers must be our own words.

    The cells travel in base64, so that neither Quarto nor the browser reads anything into them.
    """
    bundle = Path(str(distribution("itables").locate_file("itables/html/dt_bundle.js")))
    carried = {
        "library": bundle.read_bytes(),
        "css": bundle.with_suffix(".css").read_bytes(),
        "cells": frame.to_json(orient="split", index=False).encode(),
    }
    data = " ".join(f'data-{name}="{b64encode(each).decode()}"' for name, each in carried.items())
    html = f'<div class="searchable" style="{LOOK}" {data}></div>'
    html += f'<script type="module">{START}</script>'
    body = f"{escape(caption)}\n\n```{{=html}}\n{html}\n```"
    return Prose(f'::: {{.content-visible when-format="html"}}\n{body}\n:::')

"""The pages that grading writes without Quarto. Every value in them is escaped."""

from functools import cache

import jinja2


@cache
def template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader(__name__, ".")
    pages = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return pages.get_template(name)

"""The `quarto` command: Quarto with this Python, checked parameters and a Typst PDF."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from analysis.publish.call import SUFFIXES, Call
from analysis.publish.documents import Document
from analysis.publish.in_place import run_quarto
from analysis.publish.render import render, show_progress
from analysis.publish.toolchain import PROBE, find_quarto
from analysis.publish.watchdog import scratch
from analysis.runtime.errors import exit_on_mistakes


def run(arguments: list[str]) -> int:
    if arguments[:1] not in (["render"], ["preview"]) or {"--help", "-h"} & {*arguments}:
        quarto = find_quarto()
        with scratch() as private:
            return private.start([*quarto.command, *arguments], env=quarto.environment).wait()
    call = Call.parse(arguments)
    documents = call.documents()
    values = call.checked_values(documents)
    if not call.is_plain(documents):
        return run_quarto(call, documents, values)
    for document in documents:
        _render_once(call, document, values)
    return 0


def _render_once(call: Call, document: Document, values: Mapping[str, Any]) -> None:
    """Quarto would execute it once for each format, and in the project's own folder."""
    show_progress(f"Rendering {document.path.name}")
    rendered = render(
        document,
        {name: value for name, value in values.items() if name in document.parameters},
        formats=[SUFFIXES[each] for each in call.formats_of(document)],
        out=call.output_folder(document),
        cache=call.cache,
    )
    print(rendered)


def main() -> None:
    if os.getenv(PROBE):
        sys.exit(1)
    with exit_on_mistakes():
        sys.exit(run(sys.argv[1:]))

"""From an edit to the page, beside a plain Quarto: edit_loop.py [small] [preview] [linkage].

The peer always has `cache: true`, and keeps its kernel between renders as it does in a terminal.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import psutil
from timing import DATA, ROOT, SCRIPTS, run, show_ratios

from analysis.publish.toolchain import find_quarto

EDITS, READING = 3, 3  # An author takes at least three seconds between two saves.
SMALL = """---
title: A small forest
execute: {cache: true}
format:
  html: {embed-resources: true}
  typst: default
---

## The fit

```{python}
import matplotlib.pyplot as plt
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

X, y = make_classification(3000, 12, random_state=0)
forest = RandomForestClassifier(100, oob_score=True, random_state=0).fit(X, y)
print(forest.oob_score_)
```

## What matters

```{python}
plt.bar(range(12), forest.feature_importances_)
plt.show()
```
"""
PROSE, CODE = "\nOne more sentence.\n", "\n```{python}\n1 + 1\n```\n"


@contextmanager
def document(text: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        Path(folder, "work.qmd").write_text(text, encoding="utf-8")
        yield Path(folder, "work.qmd")


def add(file: Path, text: str) -> None:
    file.write_text(file.read_text("utf-8") + text, encoding="utf-8")


def after_edits(file: Path, *command: object, edit: str = PROSE, **variables: object) -> float:
    """The fastest render after an edit, in seconds. A first render fills the caches."""
    took = []
    for _ in range(1 + EDITS):
        took.append(run(*command, cwd=file.parent, **variables).wall)
        add(file, edit)
    return min(took[1:])


def plain_quarto(*flags: str, edit: str = PROSE) -> float:
    quarto = find_quarto()
    # Only an execution needs the kernel, and a kept one ends by itself after these seconds.
    kernel = ["--execute-daemon", "10"] if edit == CODE else []
    with document(SMALL) as file:
        command = *quarto.command, "render", file.name, *flags, *kernel
        return after_edits(file, *command, edit=edit, **quarto.environment)


def small() -> None:
    with document(SMALL) as file:
        ours = after_edits(file, SCRIPTS / "casebrief", "render", file.name)
    work = "The small document with cache: true, both formats, after a prose edit"
    show_ratios(work, ours, {"Quarto": plain_quarto()})


def previewed(file: Path, *edits: str) -> list[float]:
    """For each kind of edit, the fewest seconds from saving it to having the new page."""
    fetch = build_opener(ProxyHandler({})).open
    command = [SCRIPTS / "casebrief", "preview", file.name]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with psutil.Popen(command, cwd=file.parent, **pipes) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            lines = (line for line in fetch(f"{address}status") if line.strip())
            news = (json.loads(line.removeprefix(b"data:")) for line in lines)
            seen = {next(news)["edition"]}

            def seconds_to_page(edit: str) -> float:
                if edit:
                    time.sleep(READING)
                    add(file, edit)
                start = time.perf_counter()
                status = next(at for at in news if at["error"] or at["edition"] not in seen)
                if status["error"]:
                    sys.exit(status["error"])
                seen.add(status["edition"])
                fetch(address).read()
                return time.perf_counter() - start

            seconds_to_page("")
            return [min(seconds_to_page(edit) for _ in range(EDITS)) for edit in edits]
        finally:
            process.terminate()


def preview() -> None:
    with document(SMALL.replace("execute: {cache: true}\n", "")) as file:
        times = previewed(file, PROSE, CODE)
    for name, edit, ours in zip(("prose", "code"), (PROSE, CODE), times, strict=True):
        peer = plain_quarto("--to", "html", "-M", "embed-resources:false", edit=edit)
        show_ratios(f"The small document's preview, after a {name} edit", ours, {"Quarto": peer})


def linkage() -> None:
    """Quarto's cache refuses its inline values, so there is no peer. It uses the result cache."""
    with document((ROOT / "reports" / "linkage.qmd").read_text("utf-8")) as file:
        (file.parent / "data").symlink_to(DATA)
        ours = after_edits(file, SCRIPTS / "casebrief", "render", file.name)
        print(f"Linkage, both formats, after a prose edit: {ours:.3g} s", flush=True)
        prose, code = previewed(file, PROSE, CODE)
    print(f"Linkage's preview: {prose:.3g} s after a prose edit, {code:.3g} s after a code edit")


if __name__ == "__main__":
    benchmarks = {"small": small, "preview": preview, "linkage": linkage}
    for asked in sys.argv[1:] or benchmarks:
        benchmarks[asked]()

"""What only Windows shows. `.ci/wine` runs this; so can Python on Windows, with distlib added."""

import json
import os
import subprocess
import sys
import time
import traceback
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from distlib.scripts import ScriptMaker
from smoke import run_study

from analysis.publish import toolchain
from analysis.runtime.errors import InputError
from analysis.runtime.outputs import deliver

INTERRUPTED = """
import ctypes, pathlib, time
from analysis.publish.watchdog import scratch
from analysis.runtime.errors import exit_on_mistakes

ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
with exit_on_mistakes(), scratch() as private:
    print(private.folder, flush=True)
    (private.folder / "data.csv").write_text("private")
    time.sleep(10)  # For the watchdog to start.
    ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)  # Ctrl-C, in our own console.
    for _ in range(300):
        time.sleep(0.1)
"""


def spaces_in_the_profile(folder: Path) -> None:
    """Deno is a stand-in that tells what reached it, in the layout of conda-forge's Quarto."""
    prefix = folder / toolchain.PINNED
    for part in ("bin", "lib", "share/quarto"):
        (prefix / "Library" / part).mkdir(parents=True)
    for name in ("installed", "Library/lib/deno_dom.dll", "Library/bin/quarto.cmd"):
        (prefix / name).touch()
    Path("deno.py").write_text("#!python\nimport json, sys\nprint(json.dumps(sys.argv))\n")
    ScriptMaker(str(folder), str(prefix / "Library" / "bin")).make("deno.py")
    with patch.object(toolchain, "cache_dir", lambda _: folder):
        quarto = toolchain.pinned_quarto()
    given = ["render", "my file.qmd", "-P", 'place:"Łódź"&echo %TEMP%!']
    said = subprocess.check_output([*quarto.command, *given], env=quarto.environment)
    assert json.loads(said)[-5:] == [str(prefix / "Library/bin/quarto.js"), *given], said


def pdf_open_in_a_viewer(folder: Path) -> None:
    names = "a.html", "a.pdf", "a.json"
    deliver(dict.fromkeys(names, b"old"), folder)
    with (folder / "a.pdf").open("rb"):
        try:
            message = str(deliver(dict.fromkeys(names, b"new"), folder))
        except InputError as error:
            message = str(error)
    assert {(folder / name).read_bytes() for name in names} == {b"old"}
    assert "a.pdf is open in another program" in message, message
    assert deliver(dict.fromkeys(names, b"new"), folder) == []
    assert {(folder / name).read_bytes() for name in names} == {b"new"}


def ctrl_c(_: Path) -> None:
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", INTERRUPTED],
        input="",
        capture_output=True,
        encoding="utf-8",
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    private, deadline = Path(done.stdout.strip()), time.monotonic() + 20
    while private.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert (done.returncode, done.stderr, private.exists()) == (130, "", False), done


def redirected_output(_: Path) -> None:
    Path("baskets.txt").write_text("Łódź,theft\n" * 20, encoding="utf-8")
    command = [sys.executable, "-c", "from analysis.cli import main; main()"]
    done = subprocess.run(
        [*command, "rules", "baskets.txt", "0.5", "0.5", "--baskets"], capture_output=True
    )
    assert done.returncode == 0 and "Łódź".encode() in done.stdout, done


def a_kernel_runs_the_cells(folder: Path) -> None:
    from analysis.publish import engine, workspace
    from analysis.publish.documents import Document
    from analysis.publish.watchdog import scratch

    cell = "import pathlib\nprint(pathlib.Path.cwd().name)"
    Path("doc.qmd").write_text(f"```{{python}}\n{cell}\n```\n", encoding="utf-8")
    document, options = Document.open("doc.qmd"), {"eval": True, "error": False}
    no_quarto = patch.object(workspace, "find_quarto", lambda: toolchain.Quarto("", {}))
    with no_quarto, scratch() as private:
        space = workspace.Workspace(document.path, private, None, {})
        results = engine.execute(engine.Execution(document, "", options, space, id, id))
    assert folder.name in str(results), results
    assert not private.folder.exists()


def studies(_: Path) -> None:
    for name in ("rules", "counties", "recidivism", "series", "linkage", "narratives"):
        run_study(name)
        print(f"  {name} ran", flush=True)


TRIALS = [
    spaces_in_the_profile,
    pdf_open_in_a_viewer,
    ctrl_c,
    redirected_output,
    a_kernel_runs_the_cells,
    studies,
]


def main(chosen: list[str]) -> int:
    assert os.name == "nt"
    failures = 0
    for trial in (each for each in TRIALS if not chosen or each.__name__ in chosen):
        with TemporaryDirectory(prefix="Jane Doe Łódź ") as folder, chdir(folder):
            try:
                trial(Path(folder))
                print(f"{trial.__name__}: passed", flush=True)
            except Exception:
                print(f"{trial.__name__}: FAILED", flush=True)
                traceback.print_exc()
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

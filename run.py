"""Run a command in the project's environment, on a machine that has only Python and pip.

python run.py casebrief render linkage
python run.py pytest -n 2
"""

import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"


def find_uv() -> str:
    if not (TOOLS / "uv").is_dir():
        # --no-user, because a pip that is set to `user = yes` refuses --target.
        install = ["install", "--quiet", "--no-user", "--target", str(TOOLS), "uv"]
        variables = os.environ | {"PIP_REQUIRE_VIRTUALENV": "0"}
        if subprocess.call([sys.executable, "-m", "pip", *install], env=variables):
            sys.exit("Error: pip couldn't install uv, for the reason above.")
    sys.path.insert(0, str(TOOLS))
    from uv import find_uv_bin

    return find_uv_bin()


def main(command: "list[str]") -> int:
    python = os.getenv("UV_PYTHON")
    platforms = runpy.run_path(str(ROOT / "analysis" / "runtime" / "platforms.py"))
    if not python and (advice := platforms["why_unsupported"]()):
        sys.exit(f"Error: {advice}")
    uv = [find_uv(), "run", "--project", str(ROOT), "--python", python or sys.executable]
    if command[:1] in (["casebrief"], ["quarto"]):
        uv += ["--no-dev"]  # A student needs no test tools.
    if any(word.startswith("--scheduler") for word in command):
        uv += ["--extra", "cluster"]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too; wait for it.
    return subprocess.call([*uv, *command])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

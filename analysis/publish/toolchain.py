"""Find the user's Quarto, or install a pinned one into their cache."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock

from analysis.runtime.errors import InputError
from analysis.runtime.paths import PACKAGE, cache_dir, working_dir

OLDEST, PINNED = (1, 8, 26), "1.9.38"
PROBE = "CASEBRIEF_PROBE"  # Our launcher exits at once when it sees this, so none finds another.
QUARTO_FORMATS = {"html": "html", "pdf": "typst"}
TOOLS = {"DENO": "deno", "PANDOC": "pandoc", "TYPST": "typst", "ESBUILD": "esbuild"}
# How the pinned release's own script starts Deno.
DENO_ARGUMENTS = (
    *("run", "--unstable-ffi", "--unstable-kv", "--no-config", "--no-lock", "--no-check"),
    *("--cached-only", "--allow-all"),
    "--v8-flags=--enable-experimental-regexp-engine,--max-old-space-size=8192,--max-heap-size=8192",
)


@dataclass(frozen=True)
class Quarto:
    program: str
    tools: dict[str, str]
    version: str = PINNED
    launch: tuple[str, ...] = ()

    @property
    def command(self) -> list[str]:
        """What starts it, which isn't always its `program`. Quarto's arguments follow."""
        return [*self.launch] or [self.program]

    def without_script(self) -> Self:
        """The pinned Quarto, started with no shell in between.

        On Windows its quarto.cmd splits its own paths at a space, and cmd.exe would run what
        follows an & in a parameter.
        """
        folder = Path(self.program).parent
        variables = {
            "QUARTO_BIN_PATH": str(folder),
            "DENO_DOM_PLUGIN": self.tools["QUARTO_DENO_DOM"],
            "DENO_TLS_CA_STORE": "system,mozilla",
            "DENO_NO_UPDATE_CHECK": "1",
            "NO_COLOR": "TRUE",
        }
        launch = self.tools["QUARTO_DENO"], *DENO_ARGUMENTS, str(folder / "quarto.js")
        return replace(self, tools=self.tools | variables, launch=launch)

    @property
    def environment(self) -> dict[str, str]:
        return _python_environment() | self.tools

    @cached_property
    def share(self) -> Path:
        """The folder of its resources."""
        if known := self.tools.get("QUARTO_SHARE_PATH"):
            return Path(known)
        paths = subprocess.run([self.program, "--paths"], capture_output=True)
        return Path(os.fsdecode(paths.stdout.splitlines()[-1]))


def _python_environment() -> dict[str, str]:
    """The environment in which a document's cells run."""
    inherited = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    kernels = [str(Path(sys.prefix, "share", "jupyter")), os.getenv("JUPYTER_PATH")]
    return inherited | {
        "QUARTO_PYTHON": sys.executable,
        "VIRTUAL_ENV": sys.prefix,  # Quarto prefers the kernel that lies in here.
        "JUPYTER_PATH": os.pathsep.join(filter(None, kernels)),
        "CASEBRIEF_CWD": str(working_dir()),
    }


def kernel_variables(scratch: Path) -> dict[str, str]:
    """These make any kernel, ours or Quarto's, start with `runtime.kernel`."""
    return {
        "PYTHONSTARTUP": str(PACKAGE / "runtime" / "kernel_startup.py"),
        "CASEBRIEF_FAILURE": str(scratch / "failure.json"),
    }


@cache
def find_quarto() -> Quarto:
    return _users_quarto() or pinned_quarto()


def _users_quarto() -> Quarto | None:
    for folder in os.get_exec_path():
        program = shutil.which("quarto", path=folder)
        if program and Path(program).parent.resolve() != Path(sys.executable).parent.resolve():
            environment = os.environ | {PROBE: "1"}
            done = subprocess.run([program, "--version"], env=environment, capture_output=True)
            version = re.match(rb"(\d+)\.(\d+)\.(\d+)", done.stdout)
            if version and tuple(map(int, version.groups())) >= OLDEST:
                return Quarto(program, {}, version[0].decode())
    return None


def pinned_quarto() -> Quarto:
    """conda-forge's build. Nothing activates it, so its tools are named one by one."""
    prefix = cache_dir("quarto") / PINNED
    if not (prefix / "installed").exists():
        with FileLock(prefix.parent / "install.lock"):
            if not (prefix / "installed").exists():
                _install(prefix)
                (prefix / "installed").touch()
    folders = [prefix / "bin", prefix / "Library" / "bin", prefix / "Scripts", prefix]

    def tool(name: str) -> str:
        return shutil.which(name, path=os.pathsep.join(map(str, folders))) or name

    def bundled(pattern: str) -> str:
        return str(
            next(path for root in (prefix, prefix / "Library") for path in root.glob(pattern))
        )

    environment = {f"QUARTO_{key}": tool(name) for key, name in TOOLS.items()} | {
        "QUARTO_DART_SASS": tool("sass"),
        "QUARTO_SHARE_PATH": bundled("share/quarto"),
        "QUARTO_DENO_DOM": bundled("[bl]i[bn]/*deno_dom*"),
    }
    quarto = Quarto(tool("quarto"), environment)
    return quarto.without_script() if os.name == "nt" else quarto


def _install(prefix: Path) -> None:
    print(f"Installing Quarto {PINNED} into {prefix}. This happens once.", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    # Its own process, because py-rattler's threads can crash an interpreter as it exits.
    command = [sys.executable, "-m", "analysis.publish.conda", f"quarto=={PINNED}", str(prefix)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(
            f"Couldn't install Quarto from conda-forge: {done.stderr.strip()[-300:]}\n"
            f"Check the connection, or install Quarto {'.'.join(map(str, OLDEST))} or later "
            "from https://quarto.org."
        )

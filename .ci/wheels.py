"""Check that every platform and Python that we claim has a wheel of all that it would install.

`uv run` picks versions without looking at wheels, so this takes the versions that it picks, and
then asks uv for exactly those, as wheels, on each platform.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
UV = os.getenv("UV") or "uv"
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = {"linux": "Linux", "win32": "Windows", "darwin": "Darwin"}


class Platform(NamedTuple):
    target: str
    system: str
    machine: str
    pythons: tuple[str, ...] = PYTHONS
    macos: int | None = None

    def markers(self, python: str) -> dict[str, str]:
        """uv leaves another platform's `platform_release` empty, so we evaluate the markers."""
        return {
            "os_name": "nt" if self.system == "win32" else "posix",
            "sys_platform": self.system,
            "platform_system": SYSTEMS[self.system],
            "platform_machine": self.machine,
            "platform_release": f"{self.macos + 9}.6.0" if self.macos else "10",
            "python_version": python,
            "python_full_version": f"{python}.0",
        }


PLATFORMS = [
    Platform("x86_64-manylinux_2_28", "linux", "x86_64"),
    Platform("aarch64-manylinux_2_28", "linux", "aarch64"),
    Platform("x86_64-pc-windows-msvc", "win32", "AMD64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64", macos=13),
    Platform("aarch64-apple-darwin", "darwin", "arm64", macos=14),
    Platform("x86_64-apple-darwin", "darwin", "x86_64", PYTHONS[:3], macos=13),
]


def locked_requirements() -> list[Requirement]:
    """What `run.py` would install on any platform, the tests' tools included."""
    with TemporaryDirectory() as folder:
        shutil.copy(ROOT / "pyproject.toml", folder)
        options = ["--no-hashes", "--no-header", "--no-annotate", "--no-emit-project"]
        command = [UV, "export", "--quiet", "--python", sys.executable, "--all-extras", *options]
        subprocess.run([*command, "--output-file", "all.txt"], cwd=folder, check=True)
        return list(map(Requirement, Path(folder, "all.txt").read_text().splitlines()))


def pins_for(platform: Platform, python: str, requirements: list[Requirement]) -> list[str]:
    markers = platform.markers(python)
    wanted = (each for each in requirements if not each.marker or each.marker.evaluate(markers))
    return [f"{each.name}{each.specifier}" for each in wanted]


def missing_wheels(platform: Platform, python: str, pins: list[str]) -> str:
    """uv's complaint, or nothing."""
    command = [UV, "pip", "compile", "-", "--quiet", "--no-deps", "--only-binary", ":all:"]
    command += ["--python", sys.executable, "--python-version", python]
    command += ["--python-platform", platform.target]
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{platform.macos or 13}.0"}
    done = subprocess.run(
        command, input="\n".join(pins), env=variables, cwd=ROOT, capture_output=True, text=True
    )
    return (done.stderr or "uv failed") if done.returncode else ""


def main() -> int:
    requirements, failed = locked_requirements(), False
    for platform in PLATFORMS:
        name = f"{platform.target}, macOS {platform.macos}" if platform.macos else platform.target
        for python in platform.pythons:
            pins = pins_for(platform, python, requirements)
            complaint = missing_wheels(platform, python, pins)
            print(f"{name}, Python {python}: {complaint or f'{len(pins)} wheels'}", flush=True)
            failed |= bool(complaint)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

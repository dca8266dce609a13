"""This installation as a wheel, for a project to carry to another machine."""

import base64
import hashlib
import io
import tomllib
import zipfile
from collections.abc import Callable, Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from analysis.runtime.paths import PACKAGE, SHIPPED

WHEEL = "Wheel-Version: 1.0\nGenerator: casebrief\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Wheel(NamedTuple):
    name: str
    version: str
    content: bytes


def own_wheel(keep: Callable[[Path], bool]) -> Wheel:
    """Its version has a local part, which PyPI forbids, so no stranger's casebrief can match it."""
    files = {name: path.read_bytes() for name, path in sorted(_package_files()) if keep(path)}
    installed = distribution("casebrief")
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()
    version = f"{installed.version.partition('+')[0]}+copy{digest[:8]}"
    metadata = [
        "Metadata-Version: 2.1",
        "Name: casebrief",
        f"Version: {version}",
        f"Requires-Python: {installed.metadata['Requires-Python']}",
        *(f"Provides-Extra: {name}" for name in installed.metadata.get_all("Provides-Extra", ())),
        *(f"Requires-Dist: {requirement}" for requirement in installed.requires or ()),
    ]
    info = f"casebrief-{version}.dist-info"
    files[f"{info}/METADATA"] = "\n".join([*metadata, ""]).encode()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    for name in ("entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_sha256(content)},{len(content)}" for name, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()

    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16  # A plain file that anyone may read.
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return Wheel(f"casebrief-{version}-py3-none-any.whl", version, wheel.getvalue())


def _sha256(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _package_files() -> Iterator[tuple[str, Path]]:
    """Each file by its name in a wheel. Of a checkout, only those that a build would take."""
    chosen = [PACKAGE]
    if not SHIPPED.is_relative_to(PACKAGE):
        settings = tomllib.loads((SHIPPED / "pyproject.toml").read_text(encoding="utf-8"))
        build = settings["tool"]["hatch"]["build"]["targets"]["wheel"]
        patterns = [*build["include"], *build["force-include"]]
        chosen = [path for pattern in patterns for path in SHIPPED.glob(pattern.lstrip("/"))]
    for path in (path for top in chosen for path in (top, *top.rglob("*")) if path.is_file()):
        inside = path.is_relative_to(PACKAGE)
        name = path.relative_to(PACKAGE) if inside else "shipped" / path.relative_to(SHIPPED)
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts):
            yield f"{PACKAGE.name}/{name.as_posix()}", path

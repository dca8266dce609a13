"""Download public files, checking each against its SHA-256."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pooch
from requests import exceptions as failures
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential
from urllib3.exceptions import MaxRetryError

from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import file_digest
from analysis.runtime.paths import SHIPPED, cache_dir, data_folders

REGISTRY = SHIPPED / "data" / "checksums.txt"
ATTEMPTS, PASSING_STATUSES = 4, (408, 425, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Download:
    name: str
    sha256: str
    url: str


def registered(prefix: str) -> list[Download]:
    """The registry's files whose names start with `prefix`."""
    lines = REGISTRY.read_text(encoding="utf-8").splitlines()
    return [Download(*line.split()) for line in lines if line.startswith(prefix)]


def download(files: Iterable[Download], folder: Path, *, ours: bool = False) -> list[Path]:
    """Fetch the files that aren't in the folder yet.

    A file with other content is replaced only if the folder is `ours`, not the user's.
    """
    files = list(files)
    pooch.get_logger().setLevel("ERROR")
    for file in files:
        path = folder / file.name
        if not ours and path.exists() and file_digest(path) != file.sha256:
            raise InputError(f"{path} differs from the published file. Move it, and fetch again.")
        try:
            _retrieve(file, path)
        except (OSError, ValueError) as error:
            cause = _cause(error)
            steps = "".join(f"\n  {each.url}\n    as {folder / each.name}" for each in files)
            raise InputError(f"Couldn't download {file.name} ({cause}). Save{steps}") from None
    return [folder / file.name for file in files]


def _may_pass(error: BaseException) -> bool:
    """A busy server or a broken transfer. With no network at all, a report shouldn't wait."""
    if isinstance(error, failures.HTTPError):
        return error.response is not None and error.response.status_code in PASSING_STATUSES
    if isinstance(error, failures.ConnectionError):
        return not any(isinstance(each, MaxRetryError) for each in error.args)  # Never connected.
    return isinstance(error, failures.ChunkedEncodingError | failures.ReadTimeout)


@retry(
    retry=retry_if_exception(_may_pass),
    stop=stop_after_attempt(ATTEMPTS),
    wait=wait_exponential(),
    reraise=True,
)
def _retrieve(file: Download, path: Path) -> None:
    fetcher = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=30)
    pooch.retrieve(file.url, file.sha256, path.name, path.parent, downloader=fetcher)


def _cause(error: Exception) -> str:
    if isinstance(error, failures.HTTPError) and error.response is not None:
        cause = f"the server answered {error.response.status_code} {error.response.reason}"
    elif isinstance(error, failures.SSLError):
        cause = "no secure connection could be made"
    elif isinstance(error, failures.RequestException):
        cause = "the transfer broke off" if _may_pass(error) else "the server can't be reached"
    elif isinstance(error, OSError):
        cause = error.strerror or str(error)
    else:
        cause = "its checksum doesn't match"
    return f"{cause}, {ATTEMPTS} times" if _may_pass(error) else cause


def fetch_linkage() -> list[Path]:
    return download(registered("linkage_"), data_folders()[0])


def fetch_model() -> list[Path]:
    return download(registered("all-MiniLM-L6-v2/"), cache_dir("models"), ours=True)


FETCHERS = {"linkage": fetch_linkage, "model": fetch_model}

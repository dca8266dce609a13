import gc
import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from analysis.runtime.errors import InputError
from analysis.runtime.fingerprint import file_digest
from analysis.tables import downloads
from analysis.tables.downloads import Download, download, registered

CONTENT = b"a,b\n" + b"1,2\n" * 1000
ASKED = []
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        ASKED.append(self.path)
        recovered = self.path.startswith("/passing") and ASKED.count(self.path) > 2
        fault = "" if recovered else self.path.rpartition("/")[2]
        if fault == "dropped":
            return
        self.send_response({"gone": 404, "busy": 503}.get(fault, 200))
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"cut": CONTENT[:99], "other": CONTENT[::-1]}.get(fault, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def offered():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        digest, address = hashlib.sha256(CONTENT).hexdigest(), f"127.0.0.1:{server.server_port}"
        yield lambda path: [Download("t.csv", digest, f"http://{address}/{path}")]
        server.shutdown()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(downloads._retrieve.retry, "sleep", seconds.append)
    yield seconds
    gc.collect()  # pooch leaves a failed response open; its warning must not reach another test.


@pytest.mark.parametrize("fault", ["busy", "cut", "dropped"])
def test_a_passing_failure_is_retried(fault, offered, waits, tmp_path):
    assert download(offered(f"passing/{fault}"), tmp_path)[0].read_bytes() == CONTENT
    assert waits == [1, 2]


def test_with_no_connection_nothing_waits(waits, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        file = Download("t.csv", "0" * 64, f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        with pytest.raises(InputError, match="can't be reached"):
            download([file], tmp_path)
    assert not waits


@pytest.mark.parametrize(
    ("path", "cause", "requests"),
    [
        ("cut", "broke off, 4 times", 4),
        ("busy", "503 Service Unavailable, 4 times", 4),
        ("other", "checksum", 1),
        ("gone", "404 Not Found", 1),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(
    path, cause, requests, offered, tmp_path
):
    with pytest.raises(InputError, match=rf"(?s){cause}.*http://.*/{path}.*as .*t\.csv"):
        download(offered(path), tmp_path)
    assert ASKED.count(f"/{path}") == requests
    assert not list(tmp_path.iterdir())
    assert download(offered("whole"), tmp_path)[0].read_bytes() == CONTENT


def test_a_users_own_file_is_never_replaced(offered, tmp_path):
    (tmp_path / "t.csv").write_text("mine")
    with pytest.raises(InputError, match="differs from the published file"):
        download(offered("whole"), tmp_path)
    assert (tmp_path / "t.csv").read_text() == "mine"


def test_the_registry_holds_the_real_files_checksums(real_data):
    files = registered("linkage_")
    assert [file.sha256 for file in files] == [file_digest(real_data / f.name) for f in files]
    assert len(files) == 2

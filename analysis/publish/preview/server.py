"""Serve one page and its status, to this computer alone. No address leads to a file."""

import json
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from analysis.runtime.errors import InputError

BANNER = Path(__file__).with_name("banner.html")
BLANK = b'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Draft</title><body></body>'
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Screen:
    """What browsers see: the latest `page`, and a status that its banner shows."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._status: dict[str, Any] = {"step": "", "share": None, "error": "", "warnings": []}
        self.show(BLANK, [])

    def show(self, page: bytes, warnings: list[str]) -> None:
        edition = secrets.token_hex(8)
        banner = BANNER.read_bytes().replace(b"EDITION", edition.encode())
        start, end, rest = page.rpartition(b"</body>")
        self.page = start + banner + end + rest if end else page + banner
        self.tell(edition=edition, step="", error="", warnings=warnings)

    def tell(self, **news: Any) -> None:
        with self._changed:
            self._status = self._status | news
            self._changed.notify_all()

    def next_status(self, seen: object) -> dict[str, Any]:
        """It comes again after a while, which is how a closed tab gets noticed."""
        with self._changed:
            self._changed.wait_for(lambda: self._status is not seen, timeout=15)
            return self._status


class _Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name == "posix"  # On Windows it would share a port that is in use.
    screen: Screen


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def handle(self) -> None:
        with suppress(OSError):  # The browser has left.
            super().handle()

    def do_GET(self) -> None:
        port, path = self.server.server_address[1], self.path.partition("?")[0]
        # Another site can point its own name at this computer, but then sends that name.
        if self.headers.get_all("Host") not in ([f"127.0.0.1:{port}"], [f"localhost:{port}"]):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == "/":
            self._begin("text/html; charset=utf-8")
            self.wfile.write(self.server.screen.page)
        elif path == "/status":
            self._begin("text/event-stream")
            status = None
            while status := self.server.screen.next_status(status):
                self.wfile.write(f"data: {json.dumps(status)}\n\n".encode())
        elif path == "/favicon.ico":
            self._begin("image/x-icon", HTTPStatus.NO_CONTENT)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _begin(self, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": kind, **HEADERS}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the document's news."""


@contextmanager
def serving(screen: Screen, port: int) -> Iterator[str]:
    """Yields the page's address. Port 0 is any free one."""
    try:
        server = _Server(("127.0.0.1", port), _Handler)
    except OSError as error:
        raise InputError(f"Can't use port {port}: {error.strerror}. Leave out --port.") from None
    with server:
        server.screen = screen
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()

"""The page's HTTP server."""

from __future__ import annotations

import logging
import os
import socketserver
import sqlite3
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import msgspec

from edge.errors import HubwatchError
from edge.ground.access import Access
from edge.ground.page_api import PageApi
from edge.logbook.editing import NoteConflict, WouldMerge

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2**19
"""Room for the ids of a card's 10,000 pictures."""
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
PAGE = Path(__file__).parent / "page"
PAGE_FILES = {
    path.relative_to(PAGE).as_posix(): path for path in PAGE.rglob("*") if path.suffix in MEDIA_TYPES
}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
REPORT_HEADERS = {"Content-Security-Policy": "script-src 'none'; frame-ancestors 'none'"}
"""The report's own policy, which allows its styles and pictures, is in its head."""
KEEP = {"Cache-Control": "private, max-age=3600"}


class PageServer(socketserver.ThreadingTCPServer):
    # Not http.server's own, which looks its name up at start, and so hangs where there is no DNS.
    allow_reuse_address = os.name == "posix"  # On Windows it would let two stations share a port.
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, address: tuple[str, int], api: PageApi, access: Access) -> None:
        self.api, self.access = api, access
        self.stopped = False
        try:
            super().__init__(address, _Request)
        except OSError as error:
            raise HubwatchError(
                f"Cannot serve the page on port {address[1]}: {error.strerror}. Choose another with --port."
            ) from error

    def shutdown(self) -> None:
        self.stopped = True  # A browser's open connection would otherwise be served for ever.
        super().shutdown()


class _Request(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def _answer(self, respond: Callable[[str, dict[str, str]], None]) -> None:
        if self.server.stopped:
            self.close_connection = True
            return
        try:
            target = urlsplit(self.path)
            if refusal := self.server.access.refusal(self.command, self.path, self.headers):
                self._refuse(HTTPStatus.FORBIDDEN, refusal)
            else:
                respond(target.path.removeprefix("/"), dict(parse_qsl(target.query)))
        except (ValueError, msgspec.DecodeError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except NoteConflict as conflict:
            theirs = {"note": conflict.defect.note, "revision": conflict.defect.note_revision}
            self._send_json(theirs, HTTPStatus.PRECONDITION_FAILED)
        except WouldMerge as question:
            self._refuse(HTTPStatus.PRECONDITION_REQUIRED, str(question))
        except HubwatchError as error:
            # The page sends an edit again if the disk failed, and not if the logbook refused it.
            may_pass = isinstance(error.__cause__, sqlite3.Error)
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE if may_pass else HTTPStatus.CONFLICT, str(error))
        except (ConnectionError, TimeoutError):
            raise
        except Exception as error:  # Unanswered, the edit would hold up all that wait behind it.
            log.exception("cannot answer %s", target.path)
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, f"The station failed: {error}")

    def _get(self, name: str, query: dict[str, str]) -> None:
        api, access = self.server.api, self.server.access
        if access.token and "token" in query:
            headers = {"Location": "/", "Set-Cookie": access.cookie(self.server.server_address[1])}
            self._send(b"", "text/plain", HTTPStatus.SEE_OTHER, headers)
        elif name == "state":
            self._send_json(api.state(query.get("picture", "")))
        elif name == "report":
            self._send(api.report(), "text/html; charset=utf-8", headers=REPORT_HEADERS)
        elif view := api.view(name, query):
            self._send_json(view)
        elif jpeg := api.jpeg(name, query.get("id", "")):
            self._send(jpeg, "image/jpeg", headers=KEEP)
        elif file := PAGE_FILES.get(name or "index.html"):
            self._send(file.read_bytes(), f"{MEDIA_TYPES[file.suffix]}; charset=utf-8")
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _post(self, name: str, query: dict[str, str]) -> None:
        api, length = self.server.api, int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The limit is {MAX_BODY_BYTES} bytes.")
        elif query.get("logbook", api.logbook.station) != api.logbook.station:
            self._refuse(HTTPStatus.MISDIRECTED_REQUEST, "The station now has another logbook open.")
        elif (done := api.act(name, self.rfile.read(length), query.get("edit"))) is None:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
        else:
            self._send_json(done)

    def _send_json(self, content: object, status: int = HTTPStatus.OK) -> None:
        self._send(msgspec.json.encode(content), "application/json", status)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        # Closing also keeps an unread body from being taken for the next request.
        self._send(reason.encode(), "text/plain; charset=utf-8", status, {"Connection": "close"})

    def _send(
        self, body: bytes, media_type: str, status: int = HTTPStatus.OK, headers: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        framing = {"Content-Type": media_type, "Content-Length": str(len(body))}
        for name, value in (HEADERS | framing | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            log.debug("a browser left in the middle of a request")

    def log_message(self, format: str, *args: object) -> None:
        """Requests come ten times a second, and the first holds the token."""

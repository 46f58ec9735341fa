"""The page's HTTP server."""

from __future__ import annotations

import logging
import socketserver
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from edge.errors import HubwatchError
from edge.ground.access import COOKIE, Access
from edge.ground.station import Station
from edge.logbook.entries import Verdict

log = logging.getLogger(__name__)

POLL_S = 0.08
MAX_BODY_BYTES = 16_384
TOKEN_LIFE_S = 30 * 86_400
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
PAGE_FILES = {f"/{path.name}": path for path in (Path(__file__).parent / "page").iterdir()}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Name = Annotated[str, msgspec.Meta(max_length=80)]


class StartVisit(msgspec.Struct, forbid_unknown_fields=True):
    name: Name

    def apply(self, station: Station) -> None:
        station.start_visit(self.name.strip())


class Rename(msgspec.Struct, forbid_unknown_fields=True):
    visit_id: str
    name: Name

    def apply(self, station: Station) -> None:
        station.rename_visit(self.visit_id, self.name.strip())


class Review(msgspec.Struct, forbid_unknown_fields=True):
    finding_id: str
    note: Annotated[str, msgspec.Meta(max_length=2000)] = ""
    verdict: Verdict | None = None

    def apply(self, station: Station) -> None:
        station.review(self.finding_id, self.verdict, self.note)


ACTIONS: dict[str, type[StartVisit | Rename | Review]] = {
    "/visit": StartVisit,
    "/rename": Rename,
    "/review": Review,
}


class PageServer(socketserver.ThreadingTCPServer):
    # Not http.server's own, which looks its name up at start, and so hangs where there is no DNS.
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, address: tuple[str, int], station: Station, access: Access) -> None:
        self.station, self.access = station, access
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
                respond(target.path, dict(parse_qsl(target.query)))
        except (ValueError, msgspec.DecodeError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except HubwatchError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))

    def _get(self, path: str, query: dict[str, str]) -> None:
        station, token = self.server.station, self.server.access.token
        if token and "token" in query:
            cookie = f"{COOKIE}={token}; HttpOnly; SameSite=Lax; Path=/; Max-Age={TOKEN_LIFE_S}"
            self._send(b"", "text/plain", HTTPStatus.SEE_OTHER, {"Location": "/", "Set-Cookie": cookie})
        elif path == "/state":
            time.sleep(POLL_S)
            state = station.page_state(query.get("picture", ""), query.get("logbook", ""))
            self._send(msgspec.json.encode(state), "application/json")
        elif path == "/evidence" and (jpeg := station.evidence(query.get("id", ""))):
            self._send(jpeg, "image/jpeg")
        elif file := PAGE_FILES.get("/index.html" if path == "/" else path):
            self._send(file.read_bytes(), f"{MEDIA_TYPES[file.suffix]}; charset=utf-8")
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _post(self, path: str, query: dict[str, str]) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if path not in ACTIONS:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such action.")
        elif not 0 <= length <= MAX_BODY_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The limit is {MAX_BODY_BYTES} bytes.")
        else:
            action: Any = msgspec.json.decode(self.rfile.read(length), type=ACTIONS[path])
            action.apply(self.server.station)
            self._send(b"Saved.", "text/plain")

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

"""Reads telemetry in a thread of its own, and never gives up."""

from __future__ import annotations

import codecs
import re
import socket
import threading
import time
from collections.abc import Generator
from contextlib import closing

from edge.errors import HubwatchError
from edge.video.pipes import read_descriptor, read_tcp
from edge.video.reading import Chunk, reason_for
from edge.video.telemetry.history import STALE_S, BadTelemetry, PoseHistory

DEFAULT_TELEMETRY = "tcp://127.0.0.1:5601"
RETRY_S = 0.5
_MAX_LINE_BYTES = 4096
_ADDRESS = re.compile(r"(tcp|udp)://(?:localhost|127\.0\.0\.1):(\d{1,5})/?", re.IGNORECASE | re.ASCII)


def parse_loopback(address: str) -> tuple[str, int] | None:
    """The scheme and port of tcp://127.0.0.1:PORT or udp://127.0.0.1:PORT, and None for any other."""
    match = _ADDRESS.fullmatch(address.strip())
    return (match[1].lower(), int(match[2])) if match and 0 < int(match[2]) < 2**16 else None


class TelemetryReceiver:
    """Making one checks the address and raises HubwatchError. The sender need not be there yet."""

    def __init__(self, address: str) -> None:
        if not (parts := parse_loopback(address)):
            raise HubwatchError(
                "Telemetry has no login, so it comes from this machine alone:"
                f" write tcp://127.0.0.1:PORT or udp://127.0.0.1:PORT. The usual one is {DEFAULT_TELEMETRY}."
            )
        scheme, self._port = parts
        self._is_udp, self.name = scheme == "udp", f"{scheme}://127.0.0.1:{self._port}"
        self.history = PoseHistory()
        self.lines = self.bad_lines = 0
        self.last_fault = ""
        """Why the last bad line was refused."""
        self._silence = "nothing has come"
        self._line_s = self._bad_line_s = -STALE_S
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="telemetry", daemon=True)

    def __enter__(self) -> TelemetryReceiver:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(RETRY_S)

    @property
    def problem(self) -> str | None:
        """Why frames have no position now, in words."""
        if (pose := self.history.pose_at(time.monotonic())) and pose.position:
            return None
        return f"Findings have no position: no usable telemetry from {self.name} ({self.reason})."

    @property
    def reason(self) -> str:
        now_s = time.monotonic()
        if now_s - self._bad_line_s < STALE_S:
            return f"its lines cannot be read: {self.last_fault}"
        return "it gives no GPS fix" if now_s - self._line_s < STALE_S else self._silence

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(self._read_lines()) as lines:
                    for line in lines:
                        self._take(line)
                self._silence = "the sender closed it"
            except OSError as error:
                self._silence = reason_for(error)
            self._stopping.wait(RETRY_S)

    def _read_lines(self) -> Generator[bytes, None, None]:
        rest = b""
        with closing(self._read_udp() if self._is_udp else read_tcp("127.0.0.1", self._port)) as feed:
            for item in feed:
                if self._stopping.is_set():
                    return
                self._silence = "nothing comes"
                if isinstance(item, Chunk):
                    *lines, rest = (rest + item.data + b"\n" * self._is_udp).split(b"\n")
                    yield from lines
                    if len(rest) > _MAX_LINE_BYTES:
                        yield rest
                        rest = b""

    def _read_udp(self) -> Generator[object, None, None]:
        with socket.socket(type=socket.SOCK_DGRAM) as listener:
            listener.bind(("127.0.0.1", self._port))
            while True:  # An empty datagram reads like the end of a stream.
                yield from read_descriptor(listener.fileno())

    def _take(self, line: bytes) -> None:
        if not (line := line.removeprefix(codecs.BOM_UTF8).strip()):
            return
        now_s = time.monotonic()
        try:
            self.history.add(line, now_s)
            self.lines, self._line_s = self.lines + 1, now_s
        except BadTelemetry as error:
            self.bad_lines, self._bad_line_s = self.bad_lines + 1, now_s
            self.last_fault = re.sub(r" \(byte \d+\)", "", str(error))[:200]

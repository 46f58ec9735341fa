"""The aircraft's answers on the second port."""

import math
import time
from typing import NamedTuple

from edge.link.journal import DiskBusy, Journal
from edge.link.looks import KeptLooks
from edge.link.messages import BadMessage, FindingMessage, HealthMessage, PreviewMessage, decode, encode
from edge.link.requests import REQUESTS, Reply, Request, Status
from edge.link.stamper import Stamper

PRESENT_S = 3.0
"""A subscriber that asked this recently is still there."""
LOST_S = 10.0
SLOWEST_BYTES_PER_S = 2000
EXPECTED = b""


class _Asker(NamedTuple):
    asked_s: float
    sent: int = 0
    """The last of this boot's findings that was sent to it."""
    received: int = 0
    """Only its next request shows that: a reply that is unread when the connection closes is lost."""


class Responder:
    def __init__(self, journal: Journal, stamper: Stamper) -> None:
        self._journal, self._stamper = journal, stamper
        self._askers: dict[bytes, _Asker] = {}
        self._next_by_s = math.inf
        self.health: HealthMessage | None = None
        self.preview: PreviewMessage | None = None
        self.looks = KeptLooks()

    def answer(self, asker: bytes, data: bytes) -> bytes:
        try:
            request = decode(data, REQUESTS)
        except BadMessage:
            request = Request("")
        if request.to not in ("", self._stamper.boot):  # For another aircraft at the same station.
            request = Request("")
        self._journal.confirm(request.stored)
        reply = self._reply(request)
        sent = received = self._askers.get(asker, _Asker(0.0)).sent
        if isinstance(reply, FindingMessage) and reply.boot == self._stamper.boot:
            sent = reply.seq
        self._askers = self._present() | {asker: _Asker(time.monotonic(), sent, received)}
        self._askers.pop(EXPECTED, None)
        data = encode(reply)
        self._next_by_s = time.monotonic() + LOST_S + len(data) / SLOWEST_BYTES_PER_S
        return data

    def has_lost_asker(self) -> bool:
        """Says so once when requests have stopped, as behind a tunnel that stays open and passes nothing."""
        if is_lost := time.monotonic() > self._next_by_s:
            self._next_by_s = math.inf
        return is_lost

    def _reply(self, request: Request) -> Reply:
        preview, health, busy = self.preview, self.health, False
        if request.ask == "preview" and preview and preview.seq > request.after:
            return preview
        if request.ask == "finding":
            try:
                if finding := self._journal.after(request.boot, request.after):
                    return finding
            except DiskBusy:
                busy = True
        index, boot = self._journal.index(), self._stamper.boot
        return Status(
            **self._stamper.header(Status, time.monotonic()),
            findings=index if request.ask == "index" else {boot: index.get(boot, 0)},
            preview=preview.seq if preview else 0,
            health=health if request.ask == "status" and health and health.seq > request.after else None,
            busy=busy,
            look=self.looks.newest_seq,
            looks=self.looks.between(request.after, request.before) if request.ask == "looks" else (),
        )

    def _present(self) -> dict[bytes, _Asker]:
        since_s = time.monotonic() - PRESENT_S
        return {asker: seen for asker, seen in self._askers.items() if seen.asked_s > since_s}

    def expect_asker(self) -> None:
        """Someone has subscribed to the feed, and may be about to ask."""
        self._askers = self._askers | {EXPECTED: _Asker(time.monotonic())}

    def owes_findings(self) -> bool:
        made = self._stamper.counts[FindingMessage]
        return any(asker.received < made for asker in self._present().values())

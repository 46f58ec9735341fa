"""What a subscriber asks for next, one at a time: time and health, findings, looks, then previews."""

from itertools import islice

from edge.link.looks import MissedLooks
from edge.link.messages import (
    FindingMessage,
    HealthMessage,
    LookMessage,
    MaskMessage,
    Message,
    PreviewMessage,
)
from edge.link.requests import Cursors, Reply, Request, Status

STATUS_INTERVAL_S = 1.0
BUSY_WAIT_S = 0.02
CALM_S = 2.0
"""No preview is fetched for this long after a mask was dropped."""
STORED_PER_REQUEST = 100


class RequestScheduler:
    def __init__(self, cursors: Cursors, previews: bool) -> None:
        self._previews = previews
        self._fetched = dict(cursors)
        self._stored = dict(cursors)
        self._unsent_confirmations: Cursors = {}
        self._offered: Cursors = {}
        self._findings_due_s = 0.0
        self._start_boot("")

    def _start_boot(self, boot: str) -> None:
        self.boot = boot
        self._indexed = False
        self._looks = MissedLooks()
        self._mask_seq = self._health_seq = self._preview_seq = self._offered_preview = 0
        self._status_due_s = self._preview_due_s = 0.0
        self._round_trip_s = 1.0

    def confirm(self, finding: FindingMessage) -> None:
        seq = max(finding.seq, self._stored.get(finding.boot, 0))
        self._stored[finding.boot] = self._unsent_confirmations[finding.boot] = seq

    def hurry(self) -> None:
        self._status_due_s = 0.0

    def next_request(self, now_s: float) -> Request | None:
        stored = dict(islice(self._unsent_confirmations.items(), STORED_PER_REQUEST))
        if not self._indexed:
            return Request("index")
        if now_s >= self._status_due_s:
            return Request("status", after=self._health_seq, stored=stored)
        # The flight in progress comes before the backlog of earlier ones.
        for boot in (self.boot, *self._offered):
            if self._offered.get(boot, 0) > (have := self._fetched.get(boot, 0)):
                return Request("finding", boot, have, stored) if now_s >= self._findings_due_s else None
        if self._looks.gaps:
            after, before = self._looks.gaps[0]
            return Request("looks", self.boot, after, stored, before)
        if self._previews and self._offered_preview > self._preview_seq and now_s >= self._preview_due_s:
            return Request("preview", after=self._preview_seq, stored=stored)
        return Request("status", after=self._health_seq, stored=stored) if stored else None

    def heard(self, message: Message, now_s: float) -> bool:
        """Take note of a message on the feed, and say whether to pass it on."""
        if message.boot != self.boot:
            self._start_boot(message.boot)
        if isinstance(message, FindingMessage):
            self._offer(message.boot, message.seq)
            return False
        if isinstance(message, HealthMessage):
            return self._is_news(message)
        if isinstance(message, LookMessage):
            return self._looks.heard(message.seq)
        if isinstance(message, MaskMessage):
            if self._mask_seq and message.seq > self._mask_seq + 1:
                self._preview_due_s = max(self._preview_due_s, now_s + CALM_S)
            self._mask_seq, self._offered_preview = message.seq, max(message.preview, self._offered_preview)
        return True

    def answered(self, request: Request, reply: Reply, took_s: float, now_s: float) -> Message | None:
        """Take note of a reply, and give what is to be passed on."""
        for boot, seq in request.stored.items():
            if self._unsent_confirmations.get(boot) == seq:
                del self._unsent_confirmations[boot]
        if isinstance(reply, Status):
            return self._take_status(request, reply, took_s, now_s)
        if isinstance(reply, PreviewMessage):
            # The link rests for as long as the preview held it, and the next request's trip is part of that.
            pause_s = took_s - 2 * self._round_trip_s
            self._preview_due_s = max(self._preview_due_s, now_s + pause_s)
            # A newer one may well be there when the next request arrives, so its offer is not waited for.
            self._preview_seq, self._offered_preview = reply.seq, reply.seq + 1
            return reply
        if reply.boot != request.boot or reply.seq <= self._fetched.get(reply.boot, 0):
            self._offered.pop(request.boot, None)
            return None
        self._fetched[reply.boot] = reply.seq
        if reply.boot == self.boot and all(
            self._fetched.get(boot, 0) >= seq for boot, seq in self._offered.items()
        ):
            self.hurry()  # An aircraft that is stopping waits for a sign that its last finding came.
        return reply

    def pass_over(self, request: Request) -> None:
        """Its reply cannot be read. One such finding must not hold up the rest."""
        if request.ask == "finding":
            self._fetched[request.boot] = request.after + 1
        else:
            self._offered_preview = 0

    def _take_status(self, request: Request, status: Status, took_s: float, now_s: float) -> Message | None:
        if status.boot != self.boot:
            self._start_boot(status.boot)
        if request.ask == "index":
            self._indexed = True
            for boot, seq in status.findings.items():
                self._offer(boot, seq)
            self._unsent_confirmations = {
                boot: self._stored[boot] for boot in status.findings if boot in self._stored
            }
        elif request.ask == "looks":
            if request.boot == self.boot and self._looks.gaps:
                self._looks.fetched(status.looks)
        elif status.busy:
            self._findings_due_s = now_s + BUSY_WAIT_S
        elif request.ask == "finding":
            self._offered.pop(request.boot, None)
        elif request.ask == "status" and self._indexed:
            self._status_due_s = now_s + STATUS_INTERVAL_S
            self._offer(status.boot, status.findings.get(status.boot, 0))
            self._looks.announced(status.look)
        self._offered_preview = 0 if request.ask == "preview" else max(status.preview, self._offered_preview)
        self._round_trip_s = min(self._round_trip_s, took_s)
        return status.health if status.health and self._is_news(status.health) else None

    def _offer(self, boot: str, seq: int) -> None:
        self._offered[boot] = max(seq, self._offered.get(boot, 0))

    def _is_news(self, health: HealthMessage) -> bool:
        """Health comes on the feed and, in case the feed dropped it, with the status."""
        news, self._health_seq = health.seq > self._health_seq, max(health.seq, self._health_seq)
        return news

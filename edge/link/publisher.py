"""The aircraft's end of the link. No call waits for the network."""

from __future__ import annotations

import math
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress

import zmq
from msgspec import UNSET
from msgspec.structs import replace

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.pose import Pose
from edge.link import send_buffer
from edge.link.address import parse_address
from edge.link.channel import RADIO, Channel
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.jpeg import fitted_evidence, preview_jpeg
from edge.link.messages import (
    FindingMessage,
    HealthMessage,
    LookMessage,
    MaskMessage,
    Message,
    Part,
    PreviewMessage,
    encode,
)
from edge.link.outline import MAX_POINTS, sketch_outline, trace_outline
from edge.link.responder import Responder
from edge.link.security import SocketOptions, ZapHandler, aircraft_keys, aircraft_options
from edge.link.stamper import Stamper
from edge.video.telemetry.history import PoseHistory
from edge.vision.finding import Finding, Look, View
from edge.vision.mask import HubMask, Parts

# Whatever is queued on a slow link arrives late, so the queues there are as short as they can be.
RADIO_FEED: SocketOptions = RADIO | {zmq.SNDHWM: 4, zmq.SNDBUF: send_buffer.LEAST_BYTES}
RADIO_REPLIES: SocketOptions = RADIO | {zmq.SNDBUF: send_buffer.LEAST_BYTES}
LOCAL_FEED: SocketOptions = {zmq.SNDHWM: 10_000}
MAX_REQUEST_BYTES = 2**14
CLOSE_S = 1.0
TURN_S = 0.1


class Publisher:
    """Any thread may publish. Each method returns its message as sent, for the flight record."""

    def __init__(self, config: LinkConfig, journal: Journal, poses: PoseHistory | None = None) -> None:
        address, keys = parse_address(config.publish), aircraft_keys(config)
        self._config, self._journal = config, journal
        self._stamper = Stamper(config.aircraft, poses)
        self._responder = Responder(journal, self._stamper)
        self._feed_lock, self._finding_lock = threading.Lock(), threading.Lock()
        self._subscribed = threading.Event()
        self._close_by_s = math.inf
        self._resent_findings: Counter[str] = Counter()
        self.boot = self._stamper.boot
        self.progress_s = time.monotonic()
        """When the thread that answers requests last took a turn."""

        options = aircraft_options(keys) | {zmq.MAXMSGSIZE: MAX_REQUEST_BYTES, zmq.IMMEDIATE: 1}
        feed = options | (LOCAL_FEED if address.local else RADIO_FEED)
        replies = options | {zmq.SNDHWM: 8, zmq.RCVHWM: 8} | ({} if address.local else RADIO_REPLIES)
        bind = not config.connect
        with ExitStack() as undo:
            self._context = zmq.Context()
            undo.callback(self._context.destroy, 0)
            self._zap = ZapHandler(self._context, keys)
            self._requests = Channel(self._context, zmq.ROUTER, address.requests, bind, replies)
            undo.callback(self._requests.close)
            self._feed = Channel(self._context, zmq.XPUB, address.feed, bind, feed)
            undo.pop_all()
        self._thread = threading.Thread(target=self._serve, name="link", daemon=True)
        self._thread.start()

    def __enter__(self) -> Publisher:
        return self

    def __exit__(self, *_: object) -> None:
        """Gives subscribers up to CLOSE_S to take the last findings and masks."""
        self._close_by_s = time.monotonic() + CLOSE_S
        self._thread.join()
        with self._feed_lock:
            for channel in self._feed, self._requests:
                channel.close(self._close_by_s - time.monotonic())
        self._zap.socket.close(0)
        self._context.term()

    def wait_for_subscriber(self, timeout_s: float) -> bool:
        """Whether someone listens. What is published before that is missed, findings apart."""
        deadline_s = time.monotonic() + timeout_s
        while not self._subscribed.wait(0.01) and time.monotonic() < deadline_s:
            self._tend_feed()
        return self._subscribed.is_set()

    def mask(self, frame: Frame, mask: HubMask | None, view: View, parts: Parts | None = None) -> MaskMessage:
        outline = trace_outline(mask) if mask else ()
        traced_parts = UNSET if parts is None else _traced(parts)
        roots = mask.roots if mask else None
        traced_roots = Part("roots", roots.box, sketch_outline(roots)) if roots else None
        preview, smallest_px = self._responder.preview, view.smallest_defect_px
        with self._feed_lock:
            now_s = time.monotonic()
            message = MaskMessage(
                **self._stamper.header(MaskMessage, now_s),
                frame=frame.index,
                width=frame.picture.width,
                height=frame.picture.height,
                age_ms=max(0.0, round((now_s - frame.captured_s) * 1000, 1)),
                hub_box=Box(*map(int, mask.box)) if mask else None,
                track_id=int(mask.track_id) if mask else None,
                score=_plain(mask.score, 3) if mask else None,
                flags=view.flags,
                smallest_defect_px=None if smallest_px is None else round(float(smallest_px), 1),
                outline=outline,
                preview=preview.seq if preview else 0,
                parts=traced_parts,
                roots=traced_roots,
                viewpoint=mask.viewpoint if mask else None,
                pose=frame.pose,
                findings=self._stamper.counts[FindingMessage],
            )
            self._send(message)
        return message

    def health(self, health: HealthMessage) -> HealthMessage:
        self._stamper.check_clock()
        undelivered, fault = self._journal.undelivered, self._journal.fault
        with self._feed_lock:
            self._responder.health = health = replace(
                health,
                **self._stamper.header(HealthMessage, time.monotonic()),
                findings=self._stamper.counts[FindingMessage],
                undelivered_findings=undelivered,
                unsaved_findings=self._journal.unsaved,
                warnings=(*health.warnings, fault) if fault else health.warnings,
            )
            self._send(health)
        return health

    def finding(self, finding: Finding) -> FindingMessage:
        """Save it, waiting half a second at most, and announce it. Subscribers fetch the evidence."""
        return self._announce(
            finding.carried_as(
                FindingMessage,
                score=_plain(finding.score, 3),
                box=Box(*map(int, finding.box)),
                relative_size=_plain(finding.relative_size, 4),
                captured_s=round(finding.captured_s, 4),
            )
        )

    def look(self, look: Look, captured_s: float, pose: Pose | None = None) -> LookMessage:
        """Call it after `finding` for all that the look raised."""
        with self._feed_lock:
            message = LookMessage(
                **self._stamper.header(LookMessage, time.monotonic()),
                look=look,
                captured_s=round(captured_s, 4),
                pose=pose,
                findings=self._stamper.counts[FindingMessage],
            )
            self._send(message)
        return message

    def preview(self, frame: Frame, mask: MaskMessage) -> PreviewMessage:
        """Offer a small picture of the frame that `mask` came from, to subscribers with room for it."""
        jpeg = preview_jpeg(frame.picture, self._config.preview_side)
        with self._feed_lock:
            header = self._stamper.header(PreviewMessage, time.monotonic())
            self._responder.preview = message = PreviewMessage(**header, mask=mask, jpeg=jpeg)
        return message

    def resend(self, message: Message) -> Message:
        """Publish a recorded message as one of this boot, as old as it was when it was first sent."""
        if isinstance(message, HealthMessage):
            return self.health(message)
        captured_s = time.monotonic() - (message.sent_s - message.captured_s)
        if isinstance(message, FindingMessage):
            self._resent_findings[message.boot] += 1
            return self._announce(replace(message, captured_s=captured_s, saved=False))
        with self._feed_lock:
            header = self._stamper.header(type(message), time.monotonic())
            if isinstance(message, PreviewMessage):
                self._responder.preview = replace(message, **header, mask=replace(message.mask, **header))
                return self._responder.preview
            # Findings that the record has lost stay owed, so that no look vouches for a hub without them.
            owed = max(0, message.findings - self._resent_findings[message.boot])
            message = replace(message, **header, findings=self._stamper.counts[FindingMessage] + owed)
            if isinstance(message, LookMessage):
                message = replace(message, captured_s=captured_s)
            else:
                message = replace(message, preview=self._stamper.counts[PreviewMessage])
            self._send(message)
        return message

    def _announce(self, finding: FindingMessage) -> FindingMessage:
        evidence = fitted_evidence(finding.evidence_jpeg)
        with self._finding_lock:
            header = self._stamper.header(FindingMessage, time.monotonic())
            finding = self._journal.add(
                replace(finding, **header, id=f"{self.boot}-{header['seq']}", evidence_jpeg=evidence)
            )
            with self._feed_lock:
                self._send(replace(finding, evidence_jpeg=b""))
        return finding

    def _send(self, message: MaskMessage | HealthMessage | FindingMessage | LookMessage) -> None:
        if isinstance(message, LookMessage):
            self._responder.looks.add(message)
        if not self._feed.socket.closed:
            self._feed.socket.send(encode(message))

    def _tend_feed(self) -> None:
        with self._feed_lock, suppress(zmq.Again):
            self._feed.tend()
            for _ in range(100):
                if self._feed.socket.recv(zmq.NOBLOCK).startswith(b"\x01"):
                    self._responder.expect_asker()
                    self._subscribed.set()

    def _serve(self) -> None:
        while self._close_by_s == math.inf or (
            self._responder.owes_findings() and time.monotonic() < self._close_by_s - 0.2
        ):
            requests, zap = self._requests.socket, self._zap.socket
            ready = zmq.select([requests, zap], [], [], TURN_S)[0]
            if zap in ready:
                self._zap.answer()
            if requests in ready:
                *envelope, data = requests.recv_multipart()
                requests.send_multipart([*envelope, self._responder.answer(envelope[0], data)])
            elif self._config.connect and self._responder.has_lost_asker():
                self._requests.redial()
                with self._feed_lock:
                    self._feed.redial()
            self._requests.tend()
            self._tend_feed()
            self.progress_s = time.monotonic()


def _traced(parts: Parts) -> tuple[Part, ...]:
    """They share one outline's points, so that the message stays within the feed's limit."""
    return tuple(
        Part(name, mask.box, trace_outline(mask, MAX_POINTS // len(parts))) for name, mask in parts.items()
    )


def _plain(number: float, digits: int) -> float:
    """A short number that JSON can hold."""
    return round(float(number), digits) if math.isfinite(number) else 0.0

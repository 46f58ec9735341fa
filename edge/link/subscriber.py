"""The ground's end of the link."""

from __future__ import annotations

import logging
import math
import secrets
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zmq
from msgspec.structs import replace

from edge.link.address import parse_address
from edge.link.agenda import Agenda
from edge.link.channel import RADIO, Channel
from edge.link.inbox import FRESH_S, Inbox, Received
from edge.link.messages import BadMessage, FindingMessage, NewerFormat, UnknownTopic, decode, encode
from edge.link.requests import REPLIES, Cursors, Request, Status
from edge.link.security import SocketOptions, ground_options

__all__ = ["FRESH_S", "Received", "Subscriber"]

log = logging.getLogger(__name__)

MAX_FEED_BYTES = 2**16
MAX_REPLY_BYTES = 2**20
PATIENCE_S = 5.0
PICTURE_PATIENCE_S = 300.0
"""A second copy would only slow a slow link. A lost connection is noticed by itself."""
TURN_S = 0.1


@dataclass
class _Asked:
    request: Request
    token: bytes
    at_s: float
    again_s: float


class Subscriber:
    """One thread calls `receive` and `confirm`; any may read `problem` and `silence_s`."""

    def __init__(
        self,
        address: str,
        *,
        bind: bool = False,
        keys: Path | None = None,
        open: bool = False,
        previews: bool = True,
        cursors: Cursors | None = None,
    ) -> None:
        """`cursors` says, for each boot, the highest `seq` of the findings that you have stored."""
        self._address = where = parse_address(address)
        options = ground_options(where, keys, open) | ({} if where.local else RADIO)
        self._has_keys = keys is not None
        self._agenda, self._inbox = Agenda(cursors or {}, previews), Inbox()
        self._asked: _Asked | None = None
        self._heard_s = -math.inf
        self._could_ask_s = time.monotonic()
        self._newer: NewerFormat | None = None
        self.rejected = 0
        """How many messages could not be read."""
        with ExitStack() as stack:
            context = stack.enter_context(zmq.Context())
            feed: SocketOptions = {**options, zmq.MAXMSGSIZE: MAX_FEED_BYTES, zmq.SUBSCRIBE: b""}
            self._feed = Channel(context, zmq.SUB, where.feed, bind, feed)
            stack.callback(self._feed.close)
            requests = options | {zmq.MAXMSGSIZE: MAX_REPLY_BYTES, zmq.IMMEDIATE: 1, zmq.RCVHWM: 8}
            self._requests = Channel(context, zmq.DEALER, where.requests, bind, requests)
            stack.callback(self._requests.close, 0.1)
            self._resources = stack.pop_all()

    def __enter__(self) -> Subscriber:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def receive(self, timeout_s: float = math.inf) -> Received | None:
        """The next message. Each finding comes once, in order within its boot, with its evidence."""
        deadline_s, received = time.monotonic() + timeout_s, self._inbox.take()
        while not received:
            self._turn(min(TURN_S, max(0.0, deadline_s - time.monotonic())))
            if time.monotonic() >= deadline_s:
                # With nobody left to tell the time, a held message would pass for silence.
                return self._inbox.take(wait_for_clock=bool(self._requests.socket.poll(0, zmq.POLLOUT)))
            received = self._inbox.take()
        return received

    def confirm(self, finding: FindingMessage) -> None:
        """Tell the aircraft that this finding, and its boot's earlier ones, are safely stored."""
        self._agenda.confirm(finding)

    @property
    def silence_s(self) -> float:
        return time.monotonic() - self._heard_s

    @property
    def problem(self) -> str | None:
        """What is wrong, in words, where that is more than a link out of reach."""
        if self._newer:
            return f"The aircraft's messages cannot be read: {self._newer}."
        if self._heard_s > self._could_ask_s + PATIENCE_S:
            return (
                f"Findings cannot be fetched: open {self._address.requests} too, in the firewall or tunnel."
            )
        if self.silence_s < FRESH_S:
            return None
        if self._feed.refused:
            return "Wrong key: the aircraft does not allow this one. Give it the newest aircraft.key."
        if self._feed.failed_handshakes < 3:  # One or two can fail as the link fades.
            return None
        if self._has_keys:
            return "Wrong key: the aircraft has other keys, or none. Use files from one `edge keys` folder."
        return "The other end hangs up, as an aircraft that wants a key does. Pass --keys with ground.key."

    def _turn(self, timeout_s: float) -> None:
        self._ask()
        feed, requests = self._feed, self._requests
        sockets = [feed.socket, requests.socket, feed.monitor, requests.monitor]
        ready = zmq.select(sockets, [], [], timeout_s)[0]
        if feed.socket in ready:
            self._take_feed(feed.socket.recv_multipart()[0])
        if requests.socket in ready:
            self._take_reply(requests.socket.recv_multipart(), feed_is_behind=feed.socket in ready)
        if feed.tend() or requests.socket.poll(0, zmq.POLLOUT):
            self._could_ask_s = time.monotonic()
        if requests.tend():
            self._asked = None

    def _ask(self) -> None:
        now_s, asked = time.monotonic(), self._asked
        if not asked and (request := self._agenda.next_request(now_s)):
            asked = _Asked(request, secrets.token_bytes(4), now_s, again_s=now_s)
        if asked and now_s >= asked.again_s:
            with suppress(zmq.Again):
                # Asked again, it has the same token, so that a reply which was only slow still counts.
                self._requests.socket.send_multipart([asked.token, encode(asked.request)], zmq.NOBLOCK)
                asked.again_s = now_s + (PICTURE_PATIENCE_S if asked.request.for_picture else PATIENCE_S)
                self._asked = asked

    def _take_feed(self, data: bytes) -> None:
        if not (message := self._read(data)):
            return
        now_s = time.monotonic()
        if self._inbox.clock(message.boot).disproved_by(message.sent_s, now_s):
            self._agenda.hurry()
        if self._agenda.heard(message, now_s):
            self._inbox.put(message)

    def _take_reply(self, parts: list[bytes], feed_is_behind: bool) -> None:
        asked = self._asked
        if not asked or parts[0] != asked.token:
            return
        if not (reply := self._read(parts[-1], REPLIES)):
            if not self._newer and asked.request.for_picture:
                self._agenda.pass_over(asked.request)
                self._asked = None
            return
        now_s, self._asked = time.monotonic(), None
        if isinstance(reply, Status):
            self._inbox.clock(reply.boot).replied(asked.at_s, reply.sent_s, now_s)
            for look in reply.looks if asked.request.boot == reply.boot else ():
                self._inbox.put(look)
            if feed_is_behind:  # Health must not overtake what was sent before it.
                reply = replace(reply, health=None)
        if message := self._agenda.answered(asked.request, reply, now_s - asked.at_s, now_s):
            self._inbox.put(message)

    def _read(self, data: bytes, *decoder: Any) -> Any:
        try:
            message = decode(data, *decoder)
        except UnknownTopic:
            return None
        except BadMessage as error:
            self.rejected += 1
            if isinstance(error, NewerFormat):
                self._newer = error
            elif self.rejected.bit_count() == 1:  # Ever more rarely.
                log.warning("passed over a %s (%d so far)", error, self.rejected)
            return None
        self._heard_s, self._newer = time.monotonic(), None
        return message

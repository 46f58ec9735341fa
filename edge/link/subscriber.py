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
from edge.link.callers import Callers
from edge.link.channel import RADIO, Channel
from edge.link.inbox import FRESH_S, Inbox, Received
from edge.link.messages import BadMessage, FindingMessage, NewerFormat, Stamped, UnknownTopic, decode, encode
from edge.link.requests import REPLIES, Cursors, Request, Status
from edge.link.scheduler import RequestScheduler
from edge.link.security import SocketOptions, ground_options

log = logging.getLogger(__name__)

MAX_FEED_BYTES = 2**16
MAX_REPLY_BYTES = 2**20
PATIENCE_S = 5.0
PICTURE_PATIENCE_S = 15.0
MOST_PATIENCE_S = 300.0
TURN_S = 0.1
_LONGEST_TURN_S = 0.5


@dataclass
class _PendingRequest:
    request: Request
    token: bytes
    at_s: float
    patience_s: float
    due_s: float
    """When it is given up, on the subscriber's listening clock."""


class Subscriber:
    """One thread calls `receive` and `confirm`; any may read the properties."""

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
        self._scheduler, self._inbox = RequestScheduler(cursors or {}, previews), Inbox()
        self._pending: _PendingRequest | None = None
        self._heard_s = -math.inf
        self._callers = Callers() if bind else None
        # Patience runs on a clock that stands still while the caller is not calling `receive`.
        self._listened_s, self._turned_s = 0.0, time.monotonic()
        self._fed_s = self._replied_s = self._missed_health_s = -math.inf
        self._feed_changed_s = 0.0
        self._patience_s: dict[str, float] = {}
        """For each kind of request that has timed out since one was last answered."""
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
        self._scheduler.confirm(finding)

    @property
    def silence_s(self) -> float:
        return time.monotonic() - self._heard_s

    @property
    def can_fetch(self) -> bool:
        """The second port has answered, and still does. Findings, previews and ages all need it."""
        return self._replied_s > -math.inf and self._requests.connections > 0 and not self._is_unanswered()

    @property
    def other_aircraft(self) -> tuple[str, ...]:
        """The names of aircraft that call a station that binds, while it serves an earlier one."""
        return self._callers.unserved(time.monotonic()) if self._callers else ()

    @property
    def problem(self) -> str | None:
        """What is wrong, in words, where that is more than a link out of reach. Masks may still come."""
        if self._newer:
            return f"The aircraft's messages cannot be read: {self._newer}."
        if self._is_unanswered():
            return (
                f"Findings cannot be fetched: open {self._address.requests} too, in the firewall or tunnel."
            )
        if self._callers and (second := self._callers.problem(time.monotonic())):
            return second
        if self.silence_s < FRESH_S:
            return None
        if self._feed.refused:
            return "Wrong key: the aircraft does not allow this one. Give it the newest aircraft.key."
        if self._feed.failed_handshakes < 3:  # One or two can fail as the link fades.
            return None
        relay = (
            "" if self._feed.was_greeted else "A relay or tunnel closes each connection. Check its far end."
        )
        if relay and not self._callers:
            return relay
        keys = "The other end hangs up, as an aircraft that wants a key does. Pass --keys with ground.key."
        if self._has_keys:
            keys = "Wrong key: the aircraft has other keys, or none. Use files from one `edge keys` folder."
        return f"{relay} Or else: {keys}" if relay else keys  # The end that binds cannot tell which.

    def _is_unanswered(self) -> bool:
        """The feed has gone on coming for longer than any reply should take."""
        due_s, pending = max(self._replied_s, self._feed_changed_s) + PATIENCE_S, self._pending
        return self._fed_s > (max(due_s, pending.due_s) if pending and pending.request.for_picture else due_s)

    def _turn(self, timeout_s: float) -> None:
        self._ask()
        feed, requests = self._feed, self._requests
        sockets = [feed.socket, requests.socket, feed.monitor, requests.monitor]
        ready = zmq.select(sockets, [], [], timeout_s)[0]
        now_s = time.monotonic()
        self._listened_s += min(now_s - self._turned_s, _LONGEST_TURN_S)
        self._turned_s = now_s
        data = feed.socket.recv_multipart()[0] if feed.socket in ready else None
        reply = requests.socket.recv_multipart() if requests.socket in ready else None
        # Before a message is admitted, the connection that brought it must have been counted.
        if feed.tend():
            self._feed_changed_s = self._listened_s
        requests_changed = requests.tend()
        if data is not None:
            self._take_feed(data)
        if reply:
            self._take_reply(reply, feed_is_behind=data is not None)
        if requests_changed:
            self._pending = None
        self._give_up_if_overdue()

    def _ask(self) -> None:
        now_s, connections = time.monotonic(), self._requests.connections
        if self._pending or not (request := self._scheduler.next_request(now_s)):
            return
        if connections > 1:
            request = replace(request, to=self._scheduler.boot)
        token, usual_s = secrets.token_bytes(4), PICTURE_PATIENCE_S if request.for_picture else PATIENCE_S
        patience_s = self._patience_s.get(request.ask, usual_s)
        with suppress(zmq.Again):
            # ZeroMQ deals messages out to its connections in turn, so this gives each one a copy.
            for _ in range(max(1, connections)):
                self._requests.socket.send_multipart([token, encode(request)], zmq.NOBLOCK)
                self._pending = _PendingRequest(
                    request, token, now_s, patience_s, self._listened_s + patience_s
                )

    def _give_up_if_overdue(self) -> None:
        """A tunnel can keep a connection open and pass nothing, which the kernel's probes never see."""
        now_s, is_dialler = self._listened_s, not self._callers
        if self._pending and now_s > self._pending.due_s:
            # The link may only be slow, so the next attempt gets twice as long.
            self._patience_s[self._pending.request.ask] = min(2 * self._pending.patience_s, MOST_PATIENCE_S)
            self._pending = None
            if is_dialler:
                self._requests.redial()
        quiet_s = max(self._fed_s, self._feed_changed_s)
        # An aircraft that answers, and has made no health meanwhile, may have had nothing to send.
        is_suspect = now_s - self._replied_s > PATIENCE_S or self._missed_health_s > quiet_s + PATIENCE_S
        if is_dialler and self._feed.connections and now_s - quiet_s > PATIENCE_S and is_suspect:
            self._feed.redial()

    def _is_served(self, message: Stamped) -> bool:
        connections = max(self._feed.connections, self._requests.connections)
        if is_served := not self._callers or self._callers.admit(message, connections, time.monotonic()):
            self._heard_s = time.monotonic()
        return is_served

    def _take_feed(self, data: bytes) -> None:
        if not ((message := self._read(data)) and self._is_served(message)):
            return
        now_s, self._fed_s = time.monotonic(), self._listened_s
        if self._inbox.clock(message.boot).disproved_by(message.sent_s, now_s):
            self._scheduler.hurry()
        if self._scheduler.heard(message, now_s):
            self._inbox.put(message)

    def _take_reply(self, parts: list[bytes], feed_is_behind: bool) -> None:
        pending = self._pending
        if not pending or parts[0] != pending.token:
            return
        if not (reply := self._read(parts[-1], REPLIES)):
            if not self._newer and pending.request.for_picture:
                self._scheduler.pass_over(pending.request)
                self._pending = None
            return
        if isinstance(reply, FindingMessage):  # It names the boot that raised it, which may be long over.
            self._heard_s = time.monotonic()
        elif not self._is_served(reply):
            return
        now_s, self._pending, self._replied_s = time.monotonic(), None, self._listened_s
        self._patience_s.pop(pending.request.ask, None)
        if isinstance(reply, Status):
            if reply.health:
                self._missed_health_s = self._listened_s
            self._inbox.clock(reply.boot).replied(pending.at_s, reply.sent_s, now_s)
            for look in reply.looks if pending.request.boot == reply.boot else ():
                self._inbox.put(look)
            if feed_is_behind:  # Health must not overtake what was sent before it.
                reply = replace(reply, health=None)
        if message := self._scheduler.answered(pending.request, reply, now_s - pending.at_s, now_s):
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
        self._newer = None
        return message

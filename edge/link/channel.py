"""A ZeroMQ socket that gives up a dead connection quickly, never stops trying, and says why it fails."""

import time
import uuid
from operator import itemgetter

import zmq
from zmq.utils.monitor import recv_monitor_message

from edge.errors import HubwatchError
from edge.link.address import REQUESTS_OFFSET
from edge.link.security import SocketOptions
from edge.link.send_buffer import SendBuffer

RADIO: SocketOptions = {
    # The kernel's probes, unlike ZeroMQ's heartbeats, don't wait behind a large message.
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 1,
    zmq.TCP_KEEPALIVE_INTVL: 1,
    zmq.TCP_KEEPALIVE_CNT: 2,
    zmq.TCP_MAXRT: 3000,
    # Left alone, TCP waits ever longer between attempts, and misses the end of an outage.
    zmq.CONNECT_TIMEOUT: 800,
}
REDIAL_S = 1.0
HANDSHAKE_S = 5.0
"""A tunnel that has lost its far end may still accept a connection."""

_HANDSHAKE_FAILED = (
    zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)
_OPENED = zmq.EVENT_ACCEPTED | zmq.EVENT_CONNECTED
_WATCHED = (
    _OPENED
    | _HANDSHAKE_FAILED
    | zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_DISCONNECTED
    | zmq.EVENT_CONNECT_RETRIED
)


class Channel:
    """Use it from one thread at a time, and call `tend` often.

    A send buffer that `options` limit is fitted to each connection's round trip.
    """

    def __init__(
        self, context: zmq.Context, kind: int, endpoint: str, bind: bool, options: SocketOptions
    ) -> None:
        self._context, self._kind, self._endpoint, self._bind = context, kind, endpoint, bind
        self._options = {
            zmq.LINGER: 0,
            zmq.RECONNECT_IVL: 50,
            zmq.HANDSHAKE_IVL: round(HANDSHAKE_S * 1000),
            zmq.IPV6: int("[" in endpoint),
        } | options
        self._redial_s: float | None = None
        self.refused = False
        """The other end said that our key is not allowed."""
        self.failed_handshakes = 0
        """Since the last one that succeeded."""
        self.was_greeted = False
        """Since then the other end has spoken, as a relay with nothing behind it never does."""
        self._probe: zmq.Socket | None = None
        self._open()

    def _open(self) -> None:
        self.connections = 0
        """Those that have passed their handshake."""
        self._opened_s: dict[int, float] = {}
        self._buffers: dict[int, SendBuffer] = {}
        self.socket = self._context.socket(self._kind)
        for option, value in self._options.items():
            self.socket.set(option, value)
        self.monitor = self.socket.get_monitor_socket(_WATCHED, f"inproc://{uuid.uuid4().hex}")
        try:
            (self.socket.bind if self._bind else self.socket.connect)(self._endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise HubwatchError(
                f"cannot use {self._endpoint} ({zmq.strerror(error.errno or 0)}): the link takes PORT and"
                f" PORT+{REQUESTS_OFFSET}, and the end that binds needs an address of its own, or 0.0.0.0"
            ) from None

    def tend(self) -> bool:
        """Whether a connection came or went. `socket` and `monitor` may be new afterwards."""
        changed = False
        while self.monitor.poll(0):
            event, descriptor = itemgetter("event", "value")(recv_monitor_message(self.monitor))
            now_s = time.monotonic()
            if event & _OPENED:
                self._opened_s[descriptor] = now_s
                if zmq.SNDBUF in self._options:
                    self._buffers[descriptor] = SendBuffer(descriptor)
            elif event == zmq.EVENT_CONNECT_RETRIED:
                self._redial_s = None
            elif event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                changed, self.refused, self.was_greeted, self.failed_handshakes = True, False, False, 0
                self.connections = min(self.connections + 1, len(self._opened_s))
            elif event == zmq.EVENT_DISCONNECTED:
                # ZeroMQ doesn't say whether this one had passed its handshake.
                self._opened_s.pop(descriptor, None)
                self._buffers.pop(descriptor, None)
                changed |= self.connections > len(self._opened_s)
                self.connections = min(self.connections, len(self._opened_s))
                # After a refused key or an oversized message, it never tries again by itself.
                self._redial_s = None if self._bind else now_s + REDIAL_S
            elif now_s - max(self._opened_s.values(), default=now_s) < HANDSHAKE_S / 2:  # Not mere silence.
                self.failed_handshakes += 1
                self.refused |= event == zmq.EVENT_HANDSHAKE_FAILED_AUTH
                self.was_greeted |= event != zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
        self._listen_for_greeting()
        for buffer in self._buffers.values():
            buffer.tend()
        if self._redial_s and time.monotonic() > self._redial_s:
            self.redial()
        return changed

    def _listen_for_greeting(self) -> None:
        """To ZeroMQ a wrong key and a relay that hangs up look alike, but not to a bare connection."""
        if self._bind or self.was_greeted or not self.failed_handshakes:
            self._close_probe()
        elif not self._probe:
            self._probe = self._context.socket(zmq.STREAM)
            self._probe.set(zmq.IPV6, self._options[zmq.IPV6])
            self._probe.connect(self._endpoint)
        while self._probe and self._probe.poll(0):
            self.was_greeted |= bool(self._probe.recv_multipart()[-1])

    def _close_probe(self) -> None:
        if self._probe:
            self._probe.close(0)
        self._probe = None

    def redial(self) -> None:
        """Give up the connection for a new one. For the end that connects."""
        self._redial_s = None
        self.close()
        self._open()

    def close(self, linger_s: float = 0.0) -> None:
        self._close_probe()
        self.socket.disable_monitor()
        self.monitor.close(0)
        self.socket.close(max(0, round(linger_s * 1000)))

"""The kernel's send buffer holds what is in flight. Too small a one starves a link with a long round trip,
and too large a one fills a slow radio's own queue with masks that arrive stale."""

import math
import os
import socket
import struct
import sys
import time
from contextlib import suppress

LEAST_BYTES = 4096
WANTED_BYTES_PER_S = 64_000
QUEUE_S = 0.1
"""How long data may wait in the radio before the buffer shrinks."""
_FIT_EVERY_S = 0.25
_TCP_INFO_ROUND_TRIP_US = struct.Struct("68xI")


class SendBuffer:
    """Of one TCP connection, which starts at LEAST_BYTES."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self.size = descriptor, LEAST_BYTES
        self._quickest_s, self._due_s = math.inf, 0.0

    def tend(self) -> None:
        if sys.platform != "linux" or (now_s := time.monotonic()) < self._due_s:
            return
        self._due_s = now_s + _FIT_EVERY_S
        with suppress(OSError), socket.socket(fileno=os.dup(self._descriptor)) as tcp:  # It may have closed.
            info = tcp.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO_ROUND_TRIP_US.size)
            before = self.size
            self.fit(_TCP_INFO_ROUND_TRIP_US.unpack(info)[0] / 1e6)
            if self.size != before:
                tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, self.size)

    def fit(self, round_trip_s: float) -> None:
        if round_trip_s:
            self._quickest_s = min(self._quickest_s, round_trip_s)
            size = self.size * (self._quickest_s + QUEUE_S) / round_trip_s
            self.size = round(max(LEAST_BYTES, min(size, WANTED_BYTES_PER_S * self._quickest_s)))

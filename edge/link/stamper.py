"""The header of each message."""

import secrets
import time
from collections import Counter
from typing import Any, Protocol

from edge.link.clock import utc_is_trusted
from edge.link.messages import Stamped


class GpsClock(Protocol):
    utc_lead_s: float | None
    """UTC less the monotonic clock, once GPS has told it."""


class Stamper:
    """Messages of one topic must be stamped by one thread at a time."""

    def __init__(self, aircraft: str, gps_clock: GpsClock | None = None) -> None:
        self._aircraft, self._gps_clock = aircraft, gps_clock
        self.boot = secrets.token_hex(6)
        self.counts: Counter[type[Stamped]] = Counter()
        self.check_clock()

    def check_clock(self) -> None:
        # An offset, so that a jump of the clock between two checks reaches no message.
        gps_lead_s = self._gps_clock.utc_lead_s if self._gps_clock else None
        self._utc_lead_s = time.time() - time.monotonic() if utc_is_trusted() else gps_lead_s

    def header(self, topic: type[Stamped], now_s: float) -> dict[str, Any]:
        self.counts[topic] += 1
        lead_s = self._utc_lead_s
        return {
            "aircraft": self._aircraft,
            "boot": self.boot,
            "seq": self.counts[topic],
            "sent_s": round(now_s, 4),
            "utc_s": None if lead_s is None else round(now_s + lead_s, 3),
        }

"""The header of each message."""

import secrets
import time
from collections import Counter
from typing import Any

from edge.link.clock import utc_is_trusted
from edge.link.messages import Stamped
from edge.video.telemetry.history import PoseHistory


class Stamper:
    """Messages of one topic must be stamped by one thread at a time. `poses` gives GPS's time."""

    def __init__(self, aircraft: str, poses: PoseHistory | None = None) -> None:
        self._aircraft, self._poses = aircraft, poses
        self.boot = secrets.token_hex(6)
        self.counts: Counter[type[Stamped]] = Counter()
        self.check_clock()

    def check_clock(self) -> None:
        # An offset, so that a jump of the clock between two checks reaches no message.
        gps_lead_s = self._poses.utc_lead_s if self._poses else None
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

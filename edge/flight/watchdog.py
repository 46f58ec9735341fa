"""Notices a stage that has stopped making progress."""

import faulthandler
import time
from collections.abc import Callable
from dataclasses import dataclass

from edge.errors import HubwatchError
from edge.flight.notify import notify

LONGEST_TICK_S = 2.0
"""A longer gap between checks means that the whole process was suspended, which is no stage's fault."""
FROZEN_FACTOR = 3


@dataclass
class _Watch:
    progress: Callable[[], object]
    patience_s: float
    last_seen: object = None
    idle_s: float = 0.0


class Watchdog:
    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._watches: dict[str, _Watch] = {}
        self._checked_s = time.monotonic()

    def watch(self, stage: str, progress: Callable[[], object], patience_s: float | None = None) -> None:
        """`progress` must keep returning something new. Watching a stage again replaces its watch."""
        self._watches[stage] = _Watch(progress, patience_s or self._patience_s)

    def forget(self, stage: str) -> None:
        """It has ended, and others may still have work to finish."""
        del self._watches[stage]

    def check(self) -> None:
        """Raise if a stage is stuck; otherwise feed systemd's watchdog."""
        earlier_s, self._checked_s = self._checked_s, time.monotonic()
        for stage, watch in list(self._watches.items()):
            seen = watch.progress()
            tick_s = min(self._checked_s - earlier_s, LONGEST_TICK_S)
            watch.idle_s = watch.idle_s + tick_s if seen == watch.last_seen else 0.0
            watch.last_seen = seen
            if watch.idle_s > watch.patience_s:
                faulthandler.dump_traceback()
                raise HubwatchError(f"The {stage} stage has been stuck for {watch.idle_s:.0f} s.")
        notify("WATCHDOG=1")
        # Native code that hangs while holding the interpreter's lock stops this method too. This timer
        # needs no lock, so the process ends even in a container, where systemd's watchdog can't reach.
        faulthandler.dump_traceback_later(self._patience_s * FROZEN_FACTOR, exit=True)

    def close(self) -> None:
        faulthandler.cancel_dump_traceback_later()

"""Plays a flight record to the page. The logbook holds all of it from the start, so seeking loses nothing."""

from __future__ import annotations

import threading
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.errors import HubwatchError
from edge.flight.record.reader import (
    CLOCK_TOPICS,
    Stamp,
    Timed,
    find_segments,
    read_record,
    read_stamps,
    replay_times,
)
from edge.ground.live import Banner, Live
from edge.ground.readiness import figures
from edge.ground.station import FlightState, Flying
from edge.link.messages import FindingMessage, Message
from edge.logbook.book import Logbook
from edge.logbook.storing.schema import Edit

RUN_UP_S = 3.0
"""This much is played unseen before a sought moment, so that it has its picture and health."""
LONGEST_STEP_S = 0.5
"""With no page open to ask, the replay waits."""
FINISHED = Banner("done", "Replay finished", "Findings can still be reviewed, and inspections renamed.")


class Playback(msgspec.Struct, kw_only=True):
    position_s: float = 0.0
    duration_s: float = 0.0
    speed: float = 1.0
    paused: bool = False
    findings_s: list[float] = []


class _Moment(NamedTuple):
    position_s: float
    message: Message | Stamp


class Replay:
    def __init__(self, logbook: Logbook, record: Path) -> None:
        self.playback = Playback()
        self._logbook, self._lock = logbook, threading.RLock()
        self._segments = find_segments(record)
        self._starts_s: list[float] = []
        self._boots: dict[str, _Moment] = {}
        """Each one's first."""
        at_s = 0.0
        for segment in self._segments:
            self._starts_s.append(at_s)
            for at_s, stamp in _timed(read_stamps(segment), self._starts_s[-1]):
                if stamp.topic == "finding":
                    self.playback.findings_s.append(at_s)
                elif stamp.topic in CLOCK_TOPICS:
                    self._boots.setdefault(stamp.boot, _Moment(at_s, stamp))
        self.playback.duration_s = at_s
        logbook.add([record])
        self._asked_s: float | None = None
        self._seek(0.0)

    def control(self, position_s: float | None, speed: float | None, paused: bool | None) -> None:
        with self._lock:
            playback = self.playback
            if position_s is not None:
                self._seek(min(position_s, playback.duration_s))
            elif paused is False and not self._next:
                self._seek(0.0)
            playback.speed = speed or playback.speed
            playback.paused = playback.paused if paused is None else paused

    def start_inspection(self, name: str) -> Edit | None:
        """From the moment on show, and through the changes of battery that follow."""
        with self._lock:
            if not (now := self._shown):
                raise HubwatchError("Nothing has been replayed yet. Rename an inspection instead.")
            if name and (flown := self.flying().inspection) and flown.named and flown.name == name:
                return None
            later = {
                boot: first.message.sent_s - _seconds_between(now, first)
                for boot, first in self._boots.items()
                if first.position_s > self._boots[now.message.boot].position_s
                and _seconds_between(now, first) >= 0
            }
            return self._logbook.start_inspection_at(name, now.message.boot, now.message.sent_s, later)

    def flying(self) -> Flying:
        with self._lock:
            shown = self._shown and self._shown.message
            return Flying(self._logbook.inspection_at(shown.boot, shown.sent_s) if shown else None)

    def state(self) -> FlightState:
        """Moves the replay on, by the time since it was last asked."""
        with self._lock:
            playback, now_s = self.playback, time.monotonic()
            if self._asked_s is not None and not playback.paused:
                step_s = min(now_s - self._asked_s, LONGEST_STEP_S) * playback.speed
                self._play_to(min(playback.position_s + step_s, playback.duration_s))
            self._asked_s, live, at_s = now_s, self._live, playback.position_s
            playback.paused |= not self._next
            banner = live.link_fault(at_s, None) or live.video_fault(at_s)
            banner = banner or live.view_banner(
                self._logbook.requirements(), self._logbook.hub_diameter_m(self.flying().inspection)
            )
            return FlightState(
                banner=msgspec.structs.replace(banner, title=f"Replay: {banner.title}")
                if self._next
                else FINISHED,
                figures=figures(live.health(at_s)),
                picture=live.picture(at_s),
                findings_heard=bisect_right(playback.findings_s, at_s),
            )

    def _seek(self, position_s: float) -> None:
        first = max(0, bisect_right(self._starts_s, position_s - RUN_UP_S) - 1)
        segments = zip(self._segments[first:], self._starts_s[first:], strict=True)
        self._messages = (
            timed
            for segment, start_s in segments
            for timed in _timed(read_record(segment, on_loss=lambda loss: None), start_s)
        )
        self._next = next(self._messages, None)
        self._live = Live()
        self._shown: _Moment | None = None
        self._play_to(position_s)

    def _play_to(self, position_s: float) -> None:
        while self._next and self._next[0] <= position_s:
            at_s, message = self._next
            if not isinstance(message, FindingMessage):
                self._live.hear(message, 0.0, at_s)
            if message.topic in CLOCK_TOPICS:
                self._shown = _Moment(at_s, message)
            self._next = next(self._messages, None)
        self.playback.position_s = position_s


def _timed(messages: Iterator[Timed], position_s: float) -> Iterator[tuple[float, Timed]]:
    with suppress(HubwatchError, OSError):  # The logbook lists a bad file among its problems.
        yield from replay_times(messages, position_s)


def _seconds_between(earlier: _Moment, later: _Moment) -> float:
    """By UTC if the aircraft knew it, so that an inspection does not last into another day's flight."""
    if earlier.message.utc_s and later.message.utc_s:
        return later.message.utc_s - earlier.message.utc_s
    return later.position_s - earlier.position_s

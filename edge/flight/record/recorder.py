"""Writes the record on a thread of its own, so that no disk can hold up the feed."""

from __future__ import annotations

import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from edge.errors import HubwatchError
from edge.flight.config import RecordConfig
from edge.flight.record.mcap_file import is_finished, mend
from edge.flight.record.segment import Segment
from edge.flight.record.store import MESSAGES, FlightsFolder
from edge.link.messages import Message

SYNC_EVERY_S = 0.4
RETRY_EVERY_S = 2
SEGMENT_S = 60
MAX_SEGMENT_BYTES = 128 * 10**6
MAX_WAITING_MESSAGES = 2000
"""About a minute's."""
MAX_WAITING_VIDEO_BYTES = 32 * 10**6
SLOW_AFTER_S = 3
CLOSE_WITHIN_S = 0.6


class Recorder:
    """A context manager. `add` and `add_video` never wait and never fail. One process to a folder."""

    def __init__(self, folder: Path, config: RecordConfig | None = None) -> None:
        config = config or RecordConfig()
        self.enabled = config.enabled
        self._flights = FlightsFolder(folder, config.quota_mb * 10**6, config.keep_free_mb * 10**6)
        self._segment_bytes = min(MAX_SEGMENT_BYTES, config.quota_mb * 10**6 // 10)
        self._segment: Segment | None = None
        self._messages: deque[tuple[Message, int]] = deque(maxlen=MAX_WAITING_MESSAGES)
        self._video: deque[bytes] = deque()
        self._video_added_bytes = self._video_taken_bytes = 0
        # The wall clock is read once: when it jumps, the record's times don't.
        self._epoch_ns = self._named_epoch_ns = time.time_ns() - time.monotonic_ns()
        self._begun_ns = time.monotonic_ns()
        self._turned_s = time.monotonic()
        self._failure: str | None = None
        self._has_written = False
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self.disk_free_mb: int | None = None

    def __enter__(self) -> Recorder:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(CLOSE_WITHIN_S)

    @property
    def problem(self) -> str | None:
        """Why the flight is not being recorded, in words."""
        if not self.enabled:
            return None
        if time.monotonic() - self._turned_s > SLOW_AFTER_S:
            return "Not recording: the disk is too slow."
        return self._failure

    @property
    def recording(self) -> bool:
        return self._has_written and not self.problem

    def set_clock(self, utc_lead_s: float) -> None:
        """Trusted UTC less the monotonic clock, as when GPS has dated a Jetson that started in 1970."""
        if abs(utc_lead_s - self._epoch_ns / 1e9) > 2:
            self._epoch_ns = round(utc_lead_s * 1e9)

    def add(self, message: Message) -> None:
        if self.enabled:
            self._messages.append((message, self._epoch_ns + time.monotonic_ns()))

    def add_video(self, data: bytes) -> None:
        """From one thread at a time."""
        if self._video_added_bytes - self._video_taken_bytes < MAX_WAITING_VIDEO_BYTES:
            self._video_added_bytes += len(data)
            self._video.append(data)

    def _run(self) -> None:
        if self.enabled:
            self._mend_earlier_runs()
        while not self._closing.is_set():
            self._turn()
            next_turn_s = self._turned_s + (RETRY_EVERY_S if self._failure else SYNC_EVERY_S)
            self._closing.wait(next_turn_s - time.monotonic())
        self._turn()
        self._end_segment()

    def _mend_earlier_runs(self) -> None:
        with suppress(OSError, HubwatchError):  # They are readable as they are.
            for path in reversed(self._flights.segments(MESSAGES)):
                if not is_finished(path):
                    mend(path)

    def _turn(self) -> None:
        self._turned_s = time.monotonic()
        try:
            self.disk_free_mb = self._flights.free_bytes() // 10**6
            self._write_waiting()
            self._failure = None
        except OSError as error:
            self._failure = f"Not recording in {self._flights.folder}: {error.strerror}."
            self._end_segment()

    def _write_waiting(self) -> None:
        for _ in range(len(self._messages)):
            self._current_segment().add(*self._messages.popleft())
        for _ in range(len(self._video)):
            segment, data = self._current_segment(), self._video.popleft()
            self._video_taken_bytes += len(data)
            segment.add_video(data)
        if self._segment:
            self._segment.sync()
            self._has_written = True
        if self._segment and self._named_epoch_ns != self._epoch_ns:
            self._named_epoch_ns = self._epoch_ns
            self._end_segment()
            self._flights.redate((self._epoch_ns + self._begun_ns) / 1e9)

    def _current_segment(self) -> Segment:
        if self._segment and (
            self._segment.size_bytes >= self._segment_bytes
            or self._turned_s - self._segment.begun_s >= SEGMENT_S
        ):
            self._end_segment()
        if not self._segment:
            # A segment ends once it has passed its size, so it is given room for twice that.
            self._segment = Segment(self._flights.next_segment(2 * self._segment_bytes))
        return self._segment

    def _end_segment(self) -> None:
        if self._segment:
            self._segment.close()
        self._segment = None

"""Hands the newest frame from one thread to another."""

import threading
from dataclasses import replace

from edge.imaging.frame import Frame


class NewestFrame:
    def __init__(self) -> None:
        self.dropped = 0
        self._frame: Frame | None = None
        self._closed = False
        self._changed = threading.Condition()

    @property
    def exhausted(self) -> bool:
        with self._changed:
            return self._closed and self._frame is None

    def put(self, frame: Frame) -> None:
        with self._changed:
            if self._frame:
                self.dropped += 1
                frame = replace(frame, restart=frame.restart or self._frame.restart)
            self._frame = frame
            self._changed.notify_all()

    def take(self, timeout_s: float) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frame or self._closed, timeout_s)
            frame, self._frame = self._frame, None
            self._changed.notify_all()
            return frame

    def wait_until_taken(self, timeout_s: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._frame is None, timeout_s)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

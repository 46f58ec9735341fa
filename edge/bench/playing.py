"""A recording as the daemon's source: like a camera, or as fast as the frames are taken."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec

from edge.video.files import FLAT_OUT_THREADS, file_origin
from edge.video.h264.stream import decode
from edge.video.reading import Decoded, Feed, Origin


class Playing(msgspec.Struct, frozen=True):
    source: str
    rate_fps: float | None
    """None: flat out, and no frame is dropped."""
    frames: int | None = None
    seconds: float | None = None
    """It ends at whichever of these two limits comes first."""
    loops: bool = False


class Player:
    def __init__(self, playing: Playing) -> None:
        paced = playing.rate_fps is not None
        self._playing = playing
        self._file = file_origin(Path(playing.source), 1 if paced else FLAT_OUT_THREADS)
        self.origin = Origin(self._file.name, self._feed, live=paced, lossless=not paced)
        self.frames = 0
        self.started_s = self.cpu_at_start_s = self.decode_cpu_s = 0.0

    def _feed(self) -> Feed:
        playing = self._playing
        self.started_s, self.cpu_at_start_s = time.monotonic(), time.process_time()
        pictures = self._pictures()
        while self.frames != playing.frames:
            # A camera doesn't wait for us: a frame that we decode late has still arrived on time.
            due_s = self.started_s + (self.frames / playing.rate_fps if playing.rate_fps else 0)
            time.sleep(max(0.0, due_s - time.monotonic()))
            cpu_before_s = time.thread_time()
            decoded = next(pictures, None)
            self.decode_cpu_s += time.thread_time() - cpu_before_s
            if decoded is None:
                return
            if playing.rate_fps and not self.frames:  # No frame can arrive before its source is open.
                due_s = self.started_s = max(due_s, time.monotonic() - decoded.decode_ms / 1000)
            self.frames += 1
            yield replace(decoded, arrived_s=due_s, position_s=0.0)
            if playing.seconds and time.monotonic() - self.started_s > playing.seconds:
                return

    def _pictures(self) -> Iterator[Decoded]:
        while True:
            with closing(decode(self._file.open())) as readings:
                yield from (reading for reading in readings if isinstance(reading, Decoded))
            if not (self._playing.loops and self.frames):
                return

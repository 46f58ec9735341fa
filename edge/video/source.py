"""The daemon's source: decodes in a thread of its own, never gives up, and hands over the newest frame."""

from __future__ import annotations

import math
import threading
import time
from contextlib import closing
from dataclasses import replace

from edge.imaging.frame import Frame
from edge.video.files import no_usable_frame
from edge.video.h264.stream import DecoderChoice, decode
from edge.video.newest import NewestFrame
from edge.video.numbering import FrameNumbering
from edge.video.origins import find_origin
from edge.video.reading import POLL_S, Decoded, Disconnected, FellBehind, NoPicture, Origin, Tap, reason_for
from edge.video.status import VideoState, VideoStatus
from edge.video.telemetry.history import PoseHistory

STALLED_AFTER_S = 1.0
REOPEN_AFTER_S = 2.0
REOPEN_FROZEN_AFTER_S = 10.0
RETRY_S = 0.25
BEHIND_SHOWN_S = 10.0
_STOP_WAIT_S = 0.5
_MAX_FILE_PAUSE_S = 5.0

_BEHIND = "Video is being skipped: this computer cannot decode it as fast as it comes."
_DETAILS = {
    VideoState.CONNECTING: "connecting",
    VideoState.PLAYING: "playing",
    VideoState.DAMAGED: "the picture is incomplete until the stream has renewed it",
    VideoState.ABSENT: "not there",
    VideoState.CLOSED: "the sender closed the stream",
    VideoState.STALLED: "open, but no video arrives",
    VideoState.RUBBISH: "what arrives is not H.264 video",
    VideoState.FROZEN: "the picture has stopped changing",
    VideoState.ENDED: "ended",
}


class VideoSource:
    """Making one checks the source and raises HubwatchError; nothing plays until `start`.

    `on_h264` gets the incoming H.264, untouched, on one of the source's threads, and must not block.
    `poses` gives each frame of a live source its pose. A recording has its own.
    """

    def __init__(
        self, source: str | Origin, on_h264: Tap | None = None, poses: PoseHistory | None = None
    ) -> None:
        self._origin = source if isinstance(source, Origin) else find_origin(source)
        self.name, self.live = self._origin.name, self._origin.live
        self.progress_s = time.monotonic()
        """When the thread last came round its loop, with or without video. A healthy one takes under 15 s."""
        self._tap, self._decoders = on_h264, DecoderChoice()
        self._status = VideoStatus(detail=self._describe(VideoState.CONNECTING))
        self._numbering, self._newest = FrameNumbering(self.live), NewestFrame()
        self._poses = poses
        self._video_s = 0.0
        self._not_frozen_s = 0.0
        self._behind_s = -math.inf
        self._file_clock: tuple[float, float] | None = None
        self._failure: Exception | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="video", daemon=True)

    def __enter__(self) -> VideoSource:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        self.progress_s = time.monotonic()
        self._thread.start()

    def close(self) -> None:
        """Returns within half a second, even if a library call is waiting on the network."""
        self._stopping.set()
        self._newest.close()
        if self._thread.is_alive():
            self._thread.join(_STOP_WAIT_S)

    def take(self, timeout_s: float) -> Frame | None:
        """The newest frame not yet taken. Raises whatever ended the thread."""
        frame = self._newest.take(timeout_s)
        if frame is None and self._failure:
            raise self._failure
        return frame

    @property
    def ended(self) -> bool:
        """A recording is over, or the source was closed, and its last frame has been taken."""
        return self._newest.exhausted and not self._failure

    def status(self) -> VideoStatus:
        status = self._status
        status = replace(
            status,
            decoded=self._numbering.count,
            dropped=self._newest.dropped + status.shed,
            warning=_BEHIND if time.monotonic() - self._behind_s < BEHIND_SHOWN_S else None,
        )
        # OpenCV blocks while it waits, so the thread can't say this itself.
        is_overdue = self.live and time.monotonic() - self._video_s > STALLED_AFTER_S
        if is_overdue and status.state is VideoState.PLAYING:
            return replace(status, state=VideoState.STALLED, detail=self._describe(VideoState.STALLED))
        return status

    def _run(self) -> None:
        try:
            if self._origin.reopens:
                self._play_for_ever()
            else:
                self._play()
                if self._numbering.count == self._status.damaged and not self._stopping.is_set():
                    raise no_usable_frame(self.name)
        except Exception as error:
            self._failure = error
        self._report(VideoState.ENDED)
        self._newest.close()

    def _play_for_ever(self) -> None:
        while not self._stopping.is_set():
            try:
                self._play()
            except FellBehind:
                self._behind_s = time.monotonic()
            except (Disconnected, OSError) as error:
                self._report(self._state_after_break(), reason_for(error))
            self._numbering.interrupt()
            self._status = replace(self._status, reconnects=self._status.reconnects + 1)
            self._stopping.wait(RETRY_S)

    def _play(self) -> None:
        """Returns when the source ends, or has given nothing for so long that it should be opened anew."""
        opened_s = self._video_s = self.progress_s = time.monotonic()
        noise_s = 0.0
        with closing(decode(self._origin.open(), self._decoders, self._tap, self.live)) as readings:
            for reading in readings:
                now_s = self.progress_s = time.monotonic()
                if reading is NoPicture.NOISE:
                    noise_s = now_s
                elif reading is not NoPicture.SILENCE:
                    self._video_s = now_s
                    self._accept(reading)
                waited_s, has_begun = now_s - self._video_s, self._video_s > opened_s
                if waited_s > STALLED_AFTER_S:
                    # A stall in mid-frame also leaves bytes that complete nothing, but only at its start.
                    is_noise = noise_s > self._video_s + has_begun * STALLED_AFTER_S / 2
                    self._report(VideoState.RUBBISH if is_noise else VideoState.STALLED)
                    self._numbering.interrupt()
                patience_s = REOPEN_AFTER_S + (0 if has_begun else self._origin.first_frame_s)
                frozen_s = self._video_s - max(opened_s, self._not_frozen_s)
                is_dead = waited_s > patience_s or frozen_s > REOPEN_FROZEN_AFTER_S
                if self._stopping.is_set() or (is_dead and self._origin.reopens):
                    return
        self._report(VideoState.RUBBISH if noise_s and self._video_s == opened_s else VideoState.CLOSED)

    def _state_after_break(self) -> VideoState:
        if not self._numbering.count:
            return VideoState.ABSENT
        timed_out = time.monotonic() - self._video_s > STALLED_AFTER_S
        return VideoState.STALLED if timed_out else VideoState.CLOSED

    def _accept(self, reading: Decoded | NoPicture) -> None:
        frame = None
        if isinstance(reading, Decoded):
            if not self.live:
                reading = self._wait_for_turn(reading)
            elif self._poses:
                aspect = reading.picture.width / reading.picture.height
                reading = replace(reading, pose=self._poses.pose_at(reading.arrived_s, aspect))
            frame = self._numbering.frame(reading)
            self._status = replace(
                self._status,
                decoder=reading.decoder,
                width=reading.picture.width,
                height=reading.picture.height,
                damaged=self._status.damaged + reading.damaged,
                shed=self._status.shed + reading.shed_before,
            )
            if reading.shed_before:
                self._behind_s = self._video_s
        if frame or not isinstance(reading, Decoded) or reading.damaged:
            self._not_frozen_s = self._video_s  # Reopening mustn't keep the picture from ever healing.
        if frame:
            self._report(VideoState.PLAYING)
            self._newest.put(frame)
        else:
            self._report(VideoState.FROZEN if self._numbering.frozen else VideoState.DAMAGED)

    def _wait_for_turn(self, decoded: Decoded) -> Decoded:
        """Plays a recording at its own rate. After a delay it carries on, rather than rushing to catch up."""
        while self._origin.lossless and not (
            self._newest.wait_until_taken(POLL_S) or self._stopping.is_set()
        ):
            self.progress_s = time.monotonic()
        due_s = now_s = time.monotonic()
        if self._file_clock:
            last_due_s, last_position_s = self._file_clock
            step_s = min(max(0.0, decoded.position_s - last_position_s), _MAX_FILE_PAUSE_S)
            due_s = max(last_due_s + step_s, now_s - POLL_S)
        self._file_clock = due_s, decoded.position_s
        self._stopping.wait(due_s - now_s)
        # As if it had come from a camera, just in time to be decoded.
        return replace(decoded, arrived_s=time.monotonic() - decoded.decode_ms / 1000)

    def _report(self, state: VideoState, reason: str = "") -> None:
        if state is not self._status.state or reason:
            self._status = replace(self._status, state=state, detail=self._describe(state, reason))

    def _describe(self, state: VideoState, reason: str = "") -> str:
        return f"{self.name}: {_DETAILS[state]}" + (f" ({reason})" if reason else "")

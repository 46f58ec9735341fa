"""From a frame to what is published and recorded. The daemon and `edge-bench` both run this."""

import gc
import sys
from collections.abc import Callable
from importlib import import_module
from time import monotonic, perf_counter

import cv2

from edge.flight.stage_times import StageTimes
from edge.imaging.frame import Frame
from edge.link.messages import MaskMessage, Message
from edge.link.publisher import Publisher
from edge.runtime.model import Model
from edge.vision.inspection.looking import LookResult
from edge.vision.pipeline import Pipeline, VideoRun


class FlightPath:
    """`mask`, `inspect` and `preview` may each run on a thread of its own."""

    def __init__(self, model: Model, publisher: Publisher, record: Callable[[Message], None]) -> None:
        self._publisher, self._record = publisher, record
        self._pipeline = Pipeline.of(model)
        self._video = VideoRun(self._pipeline)
        self._newest: tuple[Frame, MaskMessage] | None = None
        self._previewed: MaskMessage | None = None
        self.times = StageTimes()
        self.masks = 0
        for runner in model.runners.values():
            runner.infer()  # The first run allocates, and would cost the first frames.

    def mask(self, frame: Frame, inspecting: bool = True) -> MaskMessage:
        segmenter = self._pipeline.segmenter
        started_s, network_before_s = perf_counter(), segmenter.network_s
        if frame.is_photo:
            result = self._pipeline.still(frame, inspecting)
        else:
            result = self._video.segment(frame, frame.captured_s, inspecting)
        segmented_s = perf_counter()
        message = self._publisher.mask(frame, result.hub, result.view, result.parts)
        self._record(message)
        self._publish(result.finished, is_photo=True)
        self._newest = frame, message
        self.masks += 1
        network_s, view_s = segmenter.network_s - network_before_s, self._video.view_s
        self.times.add(
            decode=frame.decode_ms / 1000,
            network=network_s,
            cut_and_outline=segmented_s - started_s - network_s - view_s,
            view=view_s,
            publish=perf_counter() - segmented_s,
        )
        return message

    def inspect(self) -> None:
        """Look at the frames that wait, and publish what that raises."""
        started_s = perf_counter()
        self._publish(self._video.inspect(monotonic()))
        self.times.add(inspection=perf_counter() - started_s)

    def finish(self, video_ended: bool) -> None:
        """Publish what still waits for another look. Call it once the other threads have stopped."""
        self._publish(self._video.inspect() if video_ended else self._video.abandon())

    def _publish(self, finished: list[LookResult], is_photo: bool = False) -> None:
        for one in finished:
            for finding in one.findings:
                self._record(self._publisher.finding(finding))
        # A flight is about one hub at a time, so a photo's smaller hubs vouch for nothing.
        for one in finished:
            if not (is_photo and one.look.track_id):
                self._record(self._publisher.look(one.look, one.captured_s, one.pose))

    def preview(self) -> None:
        """Publish the newest frame with its mask, unless it has been published already."""
        started_s, newest = perf_counter(), self._newest
        if newest and newest[1] is not self._previewed:
            self._previewed = newest[1]
            self._record(self._publisher.preview(*newest))
            self.times.add(preview=perf_counter() - started_s)


def tune_process() -> None:
    """Call once everything is loaded, for a steady mask age."""
    import_module("numpy.ma")  # Or the first np.median does, and holds up the masks from its own thread.
    cv2.setNumThreads(1)  # The pictures are too small to repay waking a pool of threads.
    sys.setswitchinterval(0.001)  # By default another thread may keep a mask waiting 5 ms at every turn.
    gc.freeze()  # Or each full collection walks every imported module.

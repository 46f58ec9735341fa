"""From a frame to what is published and recorded. The daemon and `edge-bench` both run this."""

import gc
import sys
from collections.abc import Callable
from time import perf_counter

import cv2

from edge.flight.stage_times import StageTimes
from edge.imaging.frame import Frame
from edge.link.messages import MaskMessage, Message
from edge.link.publisher import Publisher
from edge.runtime.model import Model
from edge.vision.follower import Follower
from edge.vision.inspection.video import VideoInspector
from edge.vision.inspection.view import ViewJudge
from edge.vision.segmenter import Segmenter


class FlightPath:
    """`mask`, `inspect` and `preview` may each run on a thread of its own."""

    def __init__(self, model: Model, publisher: Publisher, record: Callable[[Message], None]) -> None:
        self._publisher, self._record = publisher, record
        self._segmenter = Segmenter(model.runners, model.hub_class)
        self._classes = model.classes
        self._follower, self._judge = Follower(self._segmenter), ViewJudge()
        self._inspector = VideoInspector(model)
        self._newest: tuple[Frame, MaskMessage] | None = None
        self._previewed: MaskMessage | None = None
        self.times = StageTimes()
        self.masks = 0
        for runner in model.runners.values():
            runner.infer()  # The first run allocates, and would cost the first frames.

    def mask(self, frame: Frame, inspecting: bool = True) -> MaskMessage:
        started_s, network_before_s = perf_counter(), self._segmenter.network_s
        if frame.restart:
            for part in self._follower, self._judge, self._inspector:
                part.restart()
        hub = self._follower.step(frame.picture)
        parts = self._segmenter.parts(frame.picture, self._classes)
        segmented_s = perf_counter()
        view = self._judge.judge(frame.picture, hub).inspected_if(inspecting and self._inspector.detector)
        judged_s = perf_counter()
        message = self._publisher.mask(frame, hub, view, parts)
        self._record(message)
        self._inspector.offer(frame, hub, view)
        self._newest = frame, message
        self.masks += 1
        network_s = self._segmenter.network_s - network_before_s
        self.times.add(
            decode=frame.decode_ms / 1000,
            network=network_s,
            cut_and_outline=segmented_s - started_s - network_s,
            view=judged_s - segmented_s,
            publish=perf_counter() - judged_s,
        )
        return message

    def inspect(self) -> None:
        """Look at the sharpest recent frame, and publish what that confirms."""
        started_s = perf_counter()
        for finding in self._inspector.work():
            self._record(self._publisher.finding(finding))
        self.times.add(inspection=perf_counter() - started_s)

    def preview(self) -> None:
        """Publish the newest frame with its mask, unless it has been published already."""
        started_s, newest = perf_counter(), self._newest
        if newest and newest[1] is not self._previewed:
            self._previewed = newest[1]
            self._record(self._publisher.preview(*newest))
            self.times.add(preview=perf_counter() - started_s)


def tune_process() -> None:
    """Call once everything is loaded, for a steady mask age."""
    cv2.setNumThreads(1)  # The pictures are too small to repay waking a pool of threads.
    sys.setswitchinterval(0.001)  # By default another thread may keep a mask waiting 5 ms at every turn.
    gc.freeze()  # Or each full collection walks every imported module.

"""Inspects the sharpest recent frame of a video, off the mask's path."""

from collections import deque

from edge.imaging.frame import Frame
from edge.runtime.model import Model
from edge.vision.finding import Finding, View
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.quality import measure_quality
from edge.vision.inspection.scanner import scan
from edge.vision.inspection.thermal import is_thermal
from edge.vision.inspection.tracks import Tracker
from edge.vision.inspection.view import judge_hub
from edge.vision.mask import HubMask

LOOK_EVERY_FRAMES = 6
"""How often to call `work`: five times a second at 30 FPS."""
HELD_FRAMES = 2
HOLD_EVERY_FRAMES = 3


class VideoInspector:
    """One thread may call `offer` and `restart` while another is in `work`."""

    def __init__(self, model: Model | Detector) -> None:
        self.detector = Detector.of(model)
        self._tracker = Tracker(self.detector) if self.detector else None
        self._recent: deque[tuple[Frame, HubMask]] = deque(maxlen=HELD_FRAMES)
        self._held_index = -HOLD_EVERY_FRAMES

    def offer(self, frame: Frame, mask: HubMask | None, view: View) -> None:
        """Reads no pixels: the frame is held, and must stay unchanged."""
        if mask is None or view.smallest_defect_px is None:
            return
        if abs(frame.index - self._held_index) >= HOLD_EVERY_FRAMES:
            self._held_index = frame.index
            self._recent.append((frame, mask))

    def restart(self) -> None:
        """After a cut or a reconnection. What was raised is remembered, as the hub is likely the same."""
        self._recent = deque(maxlen=HELD_FRAMES)

    def work(self) -> list[Finding]:
        """Inspect the sharpest frame offered since the last call, and return what that confirms."""
        recent, usable = self._recent, []
        for _ in range(len(recent)):
            frame, hub = recent.popleft()
            quality = measure_quality(frame.picture, hub)
            # The offered view lags by its hysteresis, so each frame is judged again on its own.
            if judge_hub(frame.picture.box, hub, quality, thermal=False).smallest_defect_px is not None:
                usable.append((quality, frame, hub))
        if not (usable and self.detector and self._tracker):
            return []
        quality, frame, hub = min(reversed(usable), key=lambda entry: entry[0].blur_px)
        if is_thermal(frame.picture):
            return []
        marks = scan(self.detector.runner, frame.picture, hub, quality.paint_bgr)
        return self._tracker.look(frame, hub, marks, quality.blur_px)

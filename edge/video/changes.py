"""Cuts and frozen pictures, told from a tiny sample of each frame."""

import cv2

from edge.imaging.picture import Picture, Pixels

_SAMPLE_SIZE = (48, 27)
_CUT_LEVELS = 5.0
_CUT_OVER_MOTION = 2.0
_MAX_SHIFT_SAMPLES = 4
# (grey levels, seconds). Encoding one picture again and again moves a sample by a few levels, and
# by more at a starved bit rate. A steady hover moves it little more, so that case must last longer.
_FROZEN_WITHIN = ((3, 2.0), (6, 10.0))


class ChangeWatcher:
    def __init__(self) -> None:
        self.cut = True
        """The last picture doesn't continue the one before."""
        self.frozen = False
        self._size = (0, 0)
        self._motion = 0.0
        self._previous: Pixels | None = None
        self._still_since: dict[int, tuple[Pixels, float]] = {}

    def see(self, picture: Picture, time_s: float) -> None:
        sample = cv2.cvtColor(picture.bgr(picture.box, _SAMPLE_SIZE), cv2.COLOR_BGR2GRAY)
        size = (picture.width, picture.height)
        self.cut = self._jumps(sample) or size != self._size
        self._previous, self._size = sample, size
        spells = [self._still_s(sample, time_s, levels) >= seconds for levels, seconds in _FROZEN_WITHIN]
        self.frozen = any(spells)

    def _still_s(self, sample: Pixels, time_s: float, levels: int) -> float:
        """Compares with the first picture of the still spell, so that the slowest drift adds up."""
        first, since_s = self._still_since.get(levels, (None, 0.0))
        if first is None or cv2.norm(sample, first, cv2.NORM_INF) > levels:
            self._still_since[levels] = sample, time_s
            return 0.0
        return time_s - since_s

    def _jumps(self, sample: Pixels) -> bool:
        """A cut is a change that no pan explains, and far more of it than the frames before had."""
        if self._previous is None:
            return True
        change = _change(self._previous, sample)
        if change > _CUT_LEVELS:
            change = min(change, _change_after_pan(self._previous, sample))
        jumps = change > _CUT_LEVELS + _CUT_OVER_MOTION * self._motion
        # Rises fast and sinks slowly, so that repeated frames don't make the next one look like a cut.
        self._motion = max(0.9 * self._motion, (self._motion + change) / 2)
        return jumps


def _change(before: Pixels, after: Pixels) -> float:
    """The deviation leaves out a step in exposure, which moves every pixel alike."""
    return float(cv2.meanStdDev(cv2.subtract(after, before, dtype=cv2.CV_32F))[1][0, 0])


def _change_after_pan(before: Pixels, after: Pixels) -> float:
    margin = _MAX_SHIFT_SAMPLES
    middle = after[margin:-margin, margin:-margin]
    left, top = cv2.minMaxLoc(cv2.matchTemplate(before, middle, cv2.TM_SQDIFF))[2]
    height, width = middle.shape
    x, y = left + (width - 1) / 2, top + (height - 1) / 2
    centres = ((x + dx / 3, y + dy / 3) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
    return min(_change(cv2.getRectSubPix(before, (width, height), centre), middle) for centre in centres)

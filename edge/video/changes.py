"""Cuts and frozen pictures, told from a tiny sample of each frame."""

import cv2
import numpy as np

from edge.imaging.picture import Picture, Pixels

_SAMPLE_SIZE = (48, 27)
_CUT_LEVELS = 5.0
_CUT_OVER_MOTION = 2.0
_MAX_SHIFT_SAMPLES = 4
# (grey levels, seconds). Encoding one picture again and again moves a sample by a few levels, and
# by more at a starved bit rate. A steady hover moves it little more, so that case must last longer.
_FROZEN_WITHIN = ((3, 2.0), (6, 10.0))
_TICK_LEVELS = 2
_MOST_TICKING = 0.06 * _SAMPLE_SIZE[0] * _SAMPLE_SIZE[1]
_EDGE_LEVELS = 12
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class _StillSpell:
    """Compares with the spell's first picture, so that the slowest drift adds up."""

    def __init__(self, sample: Pixels, time_s: float) -> None:
        self.since_s, self._first = time_s, sample
        self._ticking = np.zeros(sample.shape, bool)

    def lasts(self, sample: Pixels, previous: Pixels, levels: int) -> bool:
        """A clock on the screen doesn't end it: a few cells that jump, while most edges stand still."""
        change = cv2.absdiff(sample, self._first)
        if cv2.countNonZero(cv2.threshold(change, levels, 1, cv2.THRESH_BINARY)[1]) > _MOST_TICKING:
            return False
        changed = (change > levels) & ~self._ticking
        if not (count := np.count_nonzero(changed)):
            return True
        if count + np.count_nonzero(self._ticking) > _MOST_TICKING:
            return False
        if cv2.absdiff(sample, previous)[changed].min() < _TICK_LEVELS:
            return False
        self._ticking |= changed
        edges = cv2.morphologyEx(self._first, cv2.MORPH_GRADIENT, _NEIGHBOURS) > _EDGE_LEVELS
        near_ticks = cv2.dilate(self._ticking.view(np.uint8), _NEIGHBOURS) > 0
        return bool(np.count_nonzero(edges & near_ticks) < np.count_nonzero(edges) / 2)


class ChangeWatcher:
    def __init__(self) -> None:
        self.cut = True
        """The last picture doesn't continue the one before."""
        self.frozen = False
        self._size = (0, 0)
        self._motion = 0.0
        self._previous: Pixels | None = None
        self._spells: dict[int, _StillSpell] = {}

    def see(self, picture: Picture, time_s: float) -> None:
        sample = picture.grey(picture.box, _SAMPLE_SIZE)
        size = (picture.width, picture.height)
        self.cut = self._jumps(sample) or size != self._size
        spells = [self._still_s(sample, time_s, levels) >= seconds for levels, seconds in _FROZEN_WITHIN]
        self.frozen, self._previous, self._size = any(spells), sample, size

    def _still_s(self, sample: Pixels, time_s: float, levels: int) -> float:
        if self._previous is None or not self._spells[levels].lasts(sample, self._previous, levels):
            self._spells[levels] = _StillSpell(sample, time_s)
        return time_s - self._spells[levels].since_s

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

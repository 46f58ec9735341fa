"""Live video that OpenCV decodes, on a clock that the test turns."""

from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from edge.video import capture
from edge.video.reading import FellBehind


class Camera:
    """Stands in for cv2.VideoCapture, and for the clocks. It stamps its frames 40 ms apart."""

    def __init__(self, decode_s, period_s):
        self._decode_s, self._period_s, self._frames = decode_s, period_s, 0
        self.now_s = self.cpu_s = 0.0

    def read(self):
        self._frames += 1
        self.now_s = max(self.now_s, self._frames * self._period_s) + self._decode_s
        self.cpu_s += self._decode_s
        return True, np.zeros((2, 2, 3), np.uint8)

    def get(self, _):
        return self._frames * 40

    def release(self):
        pass


def ages_s(monkeypatch, decode_s, period_s=0.04):
    camera = Camera(decode_s, period_s)
    clocks = SimpleNamespace(monotonic=lambda: camera.now_s, thread_time=lambda: camera.cpu_s)
    monkeypatch.setattr(capture, "time", clocks)
    monkeypatch.setattr(capture.cv2, "VideoCapture", lambda *_: camera)
    return (camera.now_s - decoded.arrived_s for decoded in capture.read_stream("rtsp://127.0.0.1/live"))


def test_a_backlog_counts_in_the_age_until_the_stream_is_given_up(monkeypatch):
    ages = ages_s(monkeypatch, decode_s=0.09)
    assert list(islice(ages, 21))[-1] == pytest.approx(0.09 + 20 * 0.05)
    with pytest.raises(FellBehind):
        list(islice(ages, 25))


def test_a_camera_that_is_slower_than_its_stamps_say_is_no_backlog(monkeypatch):
    assert max(islice(ages_s(monkeypatch, decode_s=0.01, period_s=0.06), 500)) == pytest.approx(0.01)

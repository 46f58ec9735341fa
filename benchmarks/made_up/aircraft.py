"""An aircraft for the station to hear: the real publisher, with drawn pictures in place of a camera."""

import itertools
import threading
import time

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.link.config import LinkConfig
from edge.link.messages import HealthMessage, State
from edge.link.publisher import Publisher
from edge.vision.finding import Finding, FindingKind, Look, View
from edge.vision.geometry import Viewpoint
from edge.vision.mask import HubMask

JPEG = cv2.imencode(".jpg", np.full((48, 64, 3), (40, 80, 160), np.uint8))[1].tobytes()
_cracks = itertools.count()
HEALTHY = {"fps": 30, "backend": "tensorrt", "precision": "int8", "recording": True, "disk_free_mb": 50_000}


def crack(captured_s=None):
    captured_s = captured_s or time.monotonic()
    box = Box(100 + 20 * next(_cracks), 100, 8, 4)  # Apart, so that each is a defect of its own.
    return Finding(
        kind=FindingKind.CRACK,
        score=0.9,
        box=box,
        relative_size=0.1,
        evidence_jpeg=JPEG,
        captured_s=captured_s,
    )


class Aircraft:
    """Its hub is a white square that moves every frame. Set attributes to change what it sends."""

    def __init__(self, address, journal, **link):
        self.publisher = Publisher(LinkConfig(publish=address, aircraft="m300", **link), journal)
        self.view = View((), 2.0)
        self.health = {"state": State.RUNNING, "release": "0.2", **HEALTHY}
        self.sends_video = self.sends_previews = self.sends_health = True
        self._landed = threading.Event()
        self._thread = threading.Thread(target=self._fly)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        if not self._landed.is_set():
            self._landed.set()
            self._thread.join()
            self.publisher.__exit__()

    def looks_at(self, yaw):
        seen = {"hub_box": Box(0, 70, 40, 40), "smallest_defect_px": 2.0, "viewpoint": Viewpoint(yaw, 0, 1.0)}
        self.publisher.look(Look(track_id=0, conclusive=True, **seen), time.monotonic(), None)

    def _fly(self):
        index = 0
        while not self._landed.wait(0.05):
            if self.sends_health and index % 5 == 0:
                self.publisher.health(HealthMessage(**self.health))
            if self.sends_video:
                self._send_frame(index)
            index += 1

    def _send_frame(self, index):
        box = Box(index * 47 % 280, 70, 40, 40)
        pixels = np.zeros((180, 320, 3), np.uint8)
        pixels[box.slices] = 255
        frame = Frame(index, PackedPicture(pixels), time.monotonic())
        square = np.full((8, 8), 255, np.uint8)
        roots = HubMask(Box(box.x, 30, 40, 40), square, 0.9)
        mask = self.publisher.mask(frame, HubMask(box, square, 0.9, roots=roots), self.view)
        if self.sends_previews and index % 4 == 0:
            self.publisher.preview(frame, mask)

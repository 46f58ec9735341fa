"""Small frames and findings, and waiting for what a link delivers."""

import socket
import time

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.link.address import LAST_PORT, REQUESTS_OFFSET
from edge.link.messages import FindingMessage
from edge.vision.finding import Finding, FindingKind, View, ViewFlag
from edge.vision.mask import HubMask
from tests.waiting import wait_for

PATIENCE_S = 60
PICTURE = PackedPicture(np.full((180, 320, 3), 90, np.uint8))
VIEW = View((ViewFlag.CUT_OFF,), 4.0)
HUB = HubMask(Box(40, 30, 81, 81), cv2.circle(np.zeros((81, 81), np.uint8), (40, 40), 40, 255, -1), 0.95, 7)


def free_address():
    while True:
        with socket.socket() as feed, socket.socket() as requests:
            feed.bind(("127.0.0.1", 0))
            port = feed.getsockname()[1]
            try:
                requests.bind(("127.0.0.1", min(port, LAST_PORT) + REQUESTS_OFFSET))
            except OSError:
                continue
            if port <= LAST_PORT:
                return f"tcp://127.0.0.1:{port}"


def frame(index=0, age_s=0.0):
    return Frame(index, PICTURE, time.monotonic() - age_s)


def finding(number=0, evidence=None):
    evidence = f"evidence {number}".encode() if evidence is None else evidence
    return Finding(
        kind=FindingKind.CRACK,
        score=0.8,
        box=Box(50, 40, 9, 9),
        relative_size=0.1,
        evidence_jpeg=evidence,
        frame=number,
        track_id=7,
        captured_s=time.monotonic(),
    )


def finding_message(boot, seq, evidence=b"evidence"):
    fields = {"kind": "crack", "score": 0.8, "box": Box(1, 2, 3, 4), "relative_size": 0.1, "track_id": 1}
    return FindingMessage(
        boot=boot, seq=seq, id=f"{boot}-{seq}", frame=seq, captured_s=1.0, evidence_jpeg=evidence, **fields
    )


def until(condition, step=lambda: time.sleep(0.01)):
    return wait_for(condition, PATIENCE_S, step)


def collect(subscriber, kind, count=1, meanwhile=lambda: None):
    """The next `count` of what the subscriber receives of that kind."""
    got = []

    def step():
        meanwhile()
        received = subscriber.receive(0.05)
        if received and isinstance(received.message, kind):
            got.append(received)

    until(lambda: len(got) == count, step)
    return got

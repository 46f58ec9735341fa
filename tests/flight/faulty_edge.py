"""faulty_edge.py FOLDER ARGUMENTS: `edge ARGUMENTS`, with a fault while FOLDER holds a file of its name.

FOLDER/sys stands in for /sys/class.
"""

import ctypes
import os
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import zmq

from edge import cli
from edge.flight import health, sensors, shedding
from edge.flight.record import recorder
from edge.imaging.box import Box
from edge.link.publisher import Publisher
from edge.runtime.onnx_runner import OnnxRunner
from edge.video.numbering import FrameNumbering
from edge.vision.finding import Finding, FindingKind, Look
from edge.vision.follower import Follower
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.looking import LookResult
from edge.vision.inspection.video import VideoInspector

sys.path.append(str(Path(__file__).parents[2]))
from tests.vision.inspection.hubs import red_detector

FOLDER = Path(sys.argv.pop(1))
SLOW_INFERENCE_S, SLOW_LOOK_RUN_S = 0.15, 1


def has(fault):
    return (FOLDER / fault).exists()


def wrap(owner, name, replacement):
    real = getattr(owner, name)
    setattr(owner, name, lambda *args, **options: replacement(lambda: real(*args, **options)))


def breakable(stage):
    def call(real):
        if has(f"{stage} dies"):
            raise RuntimeError(f"planted in {stage}")
        if has(f"{stage} holds the interpreter"):
            ctypes.PyDLL(None).sleep(3600)
        while has(f"{stage} hangs"):
            time.sleep(0.05)
        return real()

    return call


def slowed(real):
    if has("slow inference"):
        time.sleep(SLOW_INFERENCE_S)
    if has("slow looks") and threading.current_thread().name == "inspection":
        time.sleep(SLOW_LOOK_RUN_S)
    return real()


def with_finding(real):
    """Only planted findings count, so that no test depends on what a network makes of a red disc."""
    if has("unhindered"):
        return real()
    looks = [replace(one, findings=()) for one in real()]
    if not has("finding"):
        return looks
    (FOLDER / "finding").unlink()
    evidence = cv2.imencode(".jpg", np.full((64, 64, 3), 90, np.uint8))[1].tobytes()
    finding = Finding(
        kind=FindingKind.CRACK,
        score=0.9,
        box=Box(1, 2, 3, 4),
        relative_size=0.1,
        evidence_jpeg=evidence,
        captured_s=time.monotonic(),
    )
    look = Look(track_id=1, hub_box=Box(0, 0, 9, 9), smallest_defect_px=9.0, conclusive=False)
    return [*looks, LookResult(look, finding.captured_s, None, (finding,))]


if has("hurry"):  # Not a fault: it only shortens a test's waits.
    health.REPORT_EVERY_S, recorder.RETRY_EVERY_S, recorder.SLOW_AFTER_S = 0.3, 0.4, 1
if has("unhindered"):  # Real findings, and no rests, which on a busy test machine last minutes.
    shedding.SLOWED_CORE_SHARE = shedding.CORE_SHARE = 1
# The tiny bundle has no defect network.
wrap(Detector, "of", lambda real: real() or red_detector())
sensors.SYSFS = FOLDER / "sys"
wrap(OnnxRunner, "__init__", breakable("loading"))
wrap(Follower, "step", breakable("masks"))
wrap(VideoInspector, "work", breakable("inspection"))
wrap(Publisher, "preview", breakable("preview"))
wrap(FrameNumbering, "frame", breakable("video"))
wrap(zmq, "select", breakable("link"))
wrap(os, "fsync", breakable("disk"))
wrap(OnnxRunner, "infer", slowed)
wrap(VideoInspector, "work", with_finding)
wrap(time, "time", lambda real: 13.0 if has("1970") else real())
wrap(time, "time_ns", lambda real: 13 * 10**9 if has("1970") else real())
cli.main()

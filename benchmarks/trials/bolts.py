"""No real picture of a missing bolt is at hand, so one is painted out of a real ring, or of a drawn one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.trials.cases import Case, labelled
from benchmarks.trials.photos import scores_on, sound_hubs
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.vision.finding import FindingKind
from edge.vision.pipeline import Pipeline
from train.defects.scores import share
from train.defects.training import THRESHOLDS
from train.scenes.scene import render_scene

REAL_BOLTS = {
    "dtu_0720": ((111 + 148j, 18 - 7j),),
    "dtu_0722": ((636 + 581j, -1 + 21j), (1022 + 847j, 20 - 10j)),
    "dtu_0724": ((936 + 512j, -1 + 25j), (930 + 585j, -3 + 24j), (1262 + 828j, 21 - 10j)),
    "dtub_0726": ((1766 + 729j, 21j),),
}
"""Roughly where a stud is, and the step to the next, as x + iy."""
UNSEEN_MAKES = range(100_000, 100_024)
LEAST_ROOM_PX = 60
"""Some renders show too little of the hub to draw a ring on."""


def without_bolt(bgr: Pixels, centre: complex, step: complex) -> Pixels:
    """What shows either side of the bolt is drawn across it."""
    across, along = np.mgrid[-1:1:49j, -0.5:0.5:25j]
    points = centre + step * (along + 1j * across)
    strip = cv2.remap(bgr, points.real.astype(np.float32), points.imag.astype(np.float32), cv2.INTER_LINEAR)
    filled = cv2.resize(strip[:, [0, -1]], (25, 49))
    x, y = step / 24, 1j * step / 24
    placing = np.array([[x.real, y.real, points[0, 0].real], [x.imag, y.imag, points[0, 0].imag]])
    return cv2.warpAffine(
        filled, placing, bgr.shape[1::-1], dst=bgr.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )


def _painted_out(case: Case, near: complex, step: complex) -> Case:
    grey, pitch = cv2.blur(cv2.cvtColor(case.bgr, cv2.COLOR_BGR2GRAY), (7, 7)), abs(step)
    centre = min(
        (near + step * shift for shift in np.linspace(-0.5, 0.5, 21)),
        key=lambda at: grey[round(at.imag), round(at.real)],
    )
    truth = FindingKind.MISSING_BOLT, Box.around((centre.real, centre.imag), pitch, pitch)
    return case._replace(bgr=without_bolt(case.bgr, centre, step), truths=[truth])


def real_rings(data: Path) -> Iterator[Case]:
    for case in labelled(data / "hubs" / "val", tuple(REAL_BOLTS)):
        yield from (_painted_out(case, *bolt) for bolt in REAL_BOLTS[case.name])


def drawn_rings() -> Iterator[Case]:
    for seed in UNSEEN_MAKES:
        (bgr, mask), rng = render_scene(seed, (640, 640), hub_px=420, clean=True), np.random.default_rng(seed)
        _, depth, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, 3))
        if depth < LEAST_ROOM_PX:
            continue
        ring = x + 1j * y + 0.7 * depth * np.exp(2j * np.pi * np.linspace(0, 1, rng.integers(24, 40))[:-1])
        for bolt in ring:
            cv2.circle(
                bgr,
                (round(bolt.real), round(bolt.imag)),
                round(0.22 * abs(ring[1] - ring[0])),
                (40, 40, 40),
                -1,
                cv2.LINE_AA,
            )
        yield _painted_out(Case(str(seed), bgr, mask, []), ring[1], (ring[2] - ring[0]) / 2)


def bolt_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    assert pipeline.detector
    thresholds = dict.fromkeys(FindingKind, 1.0) | {
        FindingKind.MISSING_BOLT: THRESHOLDS[FindingKind.MISSING_BOLT]
    }
    pipeline = replace(pipeline, detector=replace(pipeline.detector, thresholds=thresholds))
    for name, cases in ("real rings", real_rings(data)), ("rings drawn on renders", drawn_rings()):
        scores = scores_on(cases, pipeline)
        yield f"a bolt painted out of {name}: found {share(scores.hits, scores.marks)}"
    for name, whole in (
        ("tune's sound hubs", sound_hubs(data)),
        ("val", list(labelled(data / "hubs" / "val"))),
    ):
        yield f"false missing bolts on {name}: {scores_on(whole, pipeline).false} in {len(whole)} pictures"

"""Looks again at the evidence of reviewed findings, as the bundle would in flight."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from calib.teaching import Lesson
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.logbook.entries import ReviewedSighting, Sighting
from edge.vision.finding import FindingKind
from edge.vision.inspection.area import InspectedArea
from edge.vision.inspection.checker import Checker
from edge.vision.inspection.detector import GENEROUS_CHANCE, Detector
from edge.vision.inspection.quality import lit_paint
from edge.vision.inspection.scanner import Proposal, level_scales, scan

SIGHTINGS_A_DEFECT = 3
MOST_LESSONS = 3000
SAME_MARK_IOU = 0.1
LARGEST_SCANNED_PX = 450
UNTAUGHT = FindingKind.MISSING_BOLT, FindingKind.BROKEN_SHELL
"""The judge's look at a mark raises neither."""


def lessons_of(
    reviewed: Iterable[ReviewedSighting], detector: Detector, checker: Checker
) -> Iterator[Lesson]:
    """From each defect's first few sightings."""
    by_defect: dict[str, list[ReviewedSighting]] = defaultdict(list)
    for one in reviewed:
        kept = by_defect[f"{one.defect} {one.verdict}"]
        if len(kept) < SIGHTINGS_A_DEFECT and one.sighting.kind not in UNTAUGHT:
            kept.append(one)
    each = max(1, MOST_LESSONS // max(1, len(by_defect)))
    for defect, sightings in by_defect.items():
        for one in sightings[:each]:
            pixels = cv2.imdecode(np.frombuffer(one.evidence_jpeg, np.uint8), cv2.IMREAD_COLOR)
            if pixels is not None:
                picture = PackedPicture(pixels)
                proposal, paint_bgr = _proposal_in(picture, one.sighting, detector)
                opinion = checker.check(picture, [proposal], paint_bgr, 0)[proposal]
                threshold = detector.threshold_log_odds(checker.mark(proposal, opinion).kind)
                margin = (
                    checker.log_odds(proposal, opinion) - threshold
                    if proposal.score > max(GENEROUS_CHANCE, checker.least_proposal)
                    else -math.inf
                )
                yield Lesson(defect, one.turbine, one.verdict == "confirmed", opinion.features, margin)


def _proposal_in(
    evidence: PackedPicture, sighting: Sighting, detector: Detector
) -> tuple[Proposal, tuple[float, ...]]:
    """The best fit to the sighting's box, or else that box with the lowest score; and the paint round it."""
    x, y, width, height = np.multiply(sighting.mark, (evidence.width, evidence.height) * 2).tolist()
    box = Box(round(x), round(y), max(1, round(width)), max(1, round(height)))
    hub_px = max(1, round(sighting.box.long_side / (sighting.relative_size or 1)))
    scales = [scale * sighting.box.long_side / box.long_side for scale in level_scales(hub_px)]
    scales = [scale for scale in scales if scale * box.long_side <= LARGEST_SCANNED_PX] or scales[-1:]
    near = box.grown(16 + box.long_side // 4).intersect(evidence.box)
    paint_bgr = lit_paint(evidence.pixels[near.slices], np.full(near[:1:-1], 255, np.uint8))
    area = InspectedArea(near, np.ones((8, 8), np.uint8))
    proposals = scan(detector.runner, detector.kinds, evidence, area, scales, paint_bgr, GENEROUS_CHANCE)
    unproposed = Proposal(box, GENEROUS_CHANCE, dict.fromkeys(detector.kinds, 0.0), box.centre, scales[0])
    fitting = [proposal for proposal in proposals if proposal.box.iou(box) > SAME_MARK_IOU]
    return max(fitting, key=lambda proposal: proposal.box.iou(box), default=unproposed), paint_bgr

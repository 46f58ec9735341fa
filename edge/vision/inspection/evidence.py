"""Turns a mark into a finding, with the picture that an inspector reviews."""

import cv2

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.vision.finding import Finding
from edge.vision.inspection.area import part_at
from edge.vision.inspection.scanner import Mark
from edge.vision.mask import HubMask

CONTEXT_IN_MARKS = 3
SMALLEST_SIDE_PX = 192
LARGEST_SIDE_PX = 640
JPEG_QUALITY = 88


def evidence_region(box: Box, bounds: Box) -> Box:
    side = max(SMALLEST_SIDE_PX, CONTEXT_IN_MARKS * box.long_side)
    return Box.around(box.centre, side, side).intersect(bounds)


def finding_of(mark: Mark, picture: Picture, hub: HubMask) -> Finding:
    """The evidence is the mark and its surroundings, with nothing drawn over them."""
    pixels = picture.reduced(evidence_region(mark.box, picture.box), LARGEST_SIDE_PX)
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    relative_size = mark.box.long_side / hub.box.long_side
    place = hub.surface.place(mark.box) if hub.surface else None
    part = part_at(mark.box, place, hub)
    return Finding(
        kind=mark.kind,
        score=round(mark.score, 3),
        box=mark.box,
        relative_size=relative_size,
        evidence_jpeg=jpeg,
        part=part,
        place=place,
    )

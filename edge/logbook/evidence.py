"""Where a finding's box lies in its evidence."""

from edge.imaging.box import Box
from edge.vision.inspection.evidence import LARGEST_SIDE_PX, evidence_region


def mark_in(region: Box, box: Box) -> tuple[float, float, float, float]:
    width, height = max(1, region.width), max(1, region.height)
    shares = (box.x - region.x) / width, (box.y - region.y) / height, box.width / width, box.height / height
    x, y, across, down = (round(share, 4) for share in shares)
    return x, y, across, down


def region_by_shape(box: Box, width: int, height: int) -> Box:
    """For a live finding, which does not tell its frame's size: the evidence's shape shows what was cut."""
    most = evidence_region(box, Box(0, 0, 2**16, 2**16))
    scale = 1.0 if max(width, height) < LARGEST_SIDE_PX else min(most.width / width, most.height / height)
    return Box(most.x, most.y, round(width * scale), round(height * scale)) if width and height else most

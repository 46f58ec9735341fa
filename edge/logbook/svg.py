"""A hub's outline as a browser draws it."""

from edge.imaging.box import Box
from edge.link.outline import Outline, ring_points


def svg_path(outline: Outline, hub_box: Box | None) -> str:
    """In the frame's pixels."""
    rings = ring_points(outline, hub_box[:2]) if hub_box else []
    return "".join("M" + " ".join(map(str, ring.ravel().tolist())) + "Z" for ring in rings)

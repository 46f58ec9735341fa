"""How large a hub is in a frame, and how large a pixel is on it."""

from edge.imaging.aims import PLAUSIBLE_HUB_M
from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.vision.mask import HUB_LEVEL, HubMask


def diameter_px(hub: HubMask) -> float | None:
    """The whole spinner's, also where the frame cuts it off."""
    diameter = hub.surface.diameter_px(hub.viewpoint) if hub.surface and hub.viewpoint else None
    return round(diameter, 1) if diameter else None


def mm_per_px(frame: Frame, hub: HubMask) -> float | None:
    """The range is to the picture's centre. Off the hub and its roots, that may be a field far behind."""
    picture = frame.picture
    scale = frame.pose.mm_per_px(picture.width, picture.height) if frame.pose else None
    if not scale:
        return None
    is_cut_off = hub.is_cut_off(picture.box)
    if (
        not (0 if is_cut_off else PLAUSIBLE_HUB_M[0])
        <= scale * hub.box.long_side / 1000
        <= PLAUSIBLE_HUB_M[1]
    ):
        return None
    is_aimed = any(_covers_centre(mask, picture.box) for mask in (hub, hub.roots) if mask)
    return float(f"{scale:.4g}") if is_aimed else None


def _covers_centre(mask: HubMask, bounds: Box) -> bool:
    (x, y), box = bounds.centre, mask.box
    if not (box.x <= x < box.right and box.y <= y < box.bottom):
        return False
    rows, columns = mask.confidence.shape
    cell = int((y - box.y) * rows / box.height), int((x - box.x) * columns / box.width)
    return bool(mask.confidence[cell] > HUB_LEVEL)

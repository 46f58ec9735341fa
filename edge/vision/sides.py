"""Which sides of a hub a look earns. The aircraft's status line and the logbook both go by this rule."""

from __future__ import annotations

import math
from typing import Literal, get_args

from edge.vision.finding import Look, ViewFlag
from edge.vision.geometry import Viewpoint

HubSide = Literal["front", "left", "right", "top", "underside"]
SIDES: tuple[HubSide, ...] = get_args(HubSide)
SIDE_YAWS: dict[HubSide, int] = {"front": 0, "left": 90, "right": -90}
"""These are always required. Left and right are as seen from the front."""
SMALLEST_DEFECT_SHARE = 0.06
"""By default a side is done once a defect of this share of the hub's diameter would have shown on it."""
SURE_OF_VIEWPOINT = 0.5
WIDEST_YAW = 41
"""Under 45, so that no look earns two of the required sides."""
STEEPEST_PITCH = 55
OVERHEAD_PITCH = 35
MOST_ROLL = 30
"""The hub network takes the picture's top for up, so beyond this it names the wrong side."""
OTHER_HUB_AFTER_S = 15
"""So long without a hub is enough to reach another turbine."""


def is_rolled(viewpoint: Viewpoint | None) -> bool:
    return bool(viewpoint and abs(viewpoint.roll or 0) > MOST_ROLL)


def sure(viewpoint: Viewpoint | None) -> Viewpoint | None:
    is_sure = viewpoint and viewpoint.confidence >= SURE_OF_VIEWPOINT and not is_rolled(viewpoint)
    return viewpoint if is_sure else None


def sides_in_view(viewpoint: Viewpoint | None) -> list[HubSide]:
    if not (viewpoint := sure(viewpoint)):
        return []
    sides = [
        side
        for side, yaw in SIDE_YAWS.items()
        if abs(math.remainder(viewpoint.yaw - yaw, 360)) <= WIDEST_YAW
        and abs(viewpoint.pitch) <= STEEPEST_PITCH
    ]
    if abs(viewpoint.pitch) >= OVERHEAD_PITCH:
        sides.append("top" if viewpoint.pitch > 0 else "underside")
    return sides


def is_whole(look: Look) -> bool:
    return look.conclusive and not look.flags


def hub_diameter_px(look: Look) -> float:
    """Without the network's word, the box's short side: a spinner is seldom shorter than it is wide."""
    box = look.hub_box
    return look.hub_diameter_px or max(1, box.long_side if ViewFlag.CUT_OFF in look.flags else min(box[2:]))


def defect_share(look: Look) -> float:
    """The smallest defect that could show, over the hub's diameter."""
    return look.smallest_defect_px / hub_diameter_px(look)


def is_fine_enough(look: Look, limit: float | None = SMALLEST_DEFECT_SHARE) -> bool:
    return not limit or defect_share(look) <= limit


def sides_earned(look: Look, limit: float | None = SMALLEST_DEFECT_SHARE) -> list[HubSide]:
    return sides_in_view(look.viewpoint) if is_whole(look) and is_fine_enough(look, limit) else []

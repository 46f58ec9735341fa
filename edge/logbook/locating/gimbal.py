"""Steadies the network's viewpoints with the gimbal's angles.

The gimbal knows how far the camera has moved round the hub, and the network which way the hub points.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import median

from msgspec.structs import replace

from edge.imaging.pose import Pose
from edge.logbook.storing.schema import StoredLook
from edge.vision.finding import Look
from edge.vision.sides import sure

SHORTEST_FOCAL_MM = 50
"""Through a wider lens the hub can lie far from where the gimbal points."""
FEWEST_LOOKS = 3
AGREEING_DEGREES = 20
DISAGREEING_DEGREES = 60


def gimbal_of(pose: Pose | None) -> tuple[float, float] | None:
    if not (pose and pose.has_gimbal) or pose.gimbal_pitch is None:
        return None
    return (pose.bearings[0], pose.gimbal_pitch) if (pose.focal_35mm or 0) >= SHORTEST_FOCAL_MM else None


def steadied(rows: Sequence[StoredLook]) -> list[Look]:
    """The looks stay as they are unless most of them agree on the turbine's heading."""
    headings = [row.gimbal[0] - seen.yaw for row in rows if row.gimbal and (seen := sure(row.look.viewpoint))]
    if len(headings) < FEWEST_LOOKS:
        return [row.look for row in rows]
    angles = list(map(math.radians, headings))
    mean = math.degrees(math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles))))
    heading = mean + median(math.remainder(one - mean, 360) for one in headings)
    if median(abs(math.remainder(one - heading, 360)) for one in headings) > AGREEING_DEGREES:
        return [row.look for row in rows]
    return [_from_heading(row, heading) for row in rows]


def _from_heading(row: StoredLook, heading: float) -> Look:
    if not (row.gimbal and (viewpoint := row.look.viewpoint)):
        return row.look
    yaw = round(math.remainder(row.gimbal[0] - heading, 360), 1)
    if sure(viewpoint) and abs(math.remainder(yaw - viewpoint.yaw, 360)) > DISAGREEING_DEGREES:
        # The network is wrong, or the nacelle has turned, or it is another hub: it counts for no side.
        return replace(row.look, conclusive=False)
    return replace(row.look, viewpoint=replace(viewpoint, yaw=yaw, pitch=-row.gimbal[1], confidence=1.0))

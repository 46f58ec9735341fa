"""How far the camera is rolled: by the gimbal's reading, checked against the picture.

Two things in a picture tell which way is up. Daylight comes from above, so a round hub grows brighter
towards its top. And the hub network, which learnt mostly from level pictures, is surer of a level hub.
"""

from __future__ import annotations

import math
from dataclasses import replace

import cv2
import msgspec
import numpy as np

from edge.imaging.frame import Frame
from edge.imaging.picture import Picture
from edge.vision.mask import HubMask
from edge.vision.patches import draw_in_window
from edge.vision.segmenter import Segmenter
from edge.vision.sides import MOST_ROLL
from edge.vision.windows import follow_window

# All are in log odds. benchmarks/roll.py measures them.
LIGHT_WEIGHT, NETWORK_WEIGHT = 7.0, 2.5
MOST_FROM_NETWORK = 2.5
"""So it need not be asked where the light alone is plain."""
UNTAGGED = {180: -0.5, 90: -3.5, -90: -3.5}
"""The odds of each roll against none, before the picture is seen. A low sun looks like a quarter turn."""
TAGGED_LEVEL = {180: -5.0}
"""A file may have been turned since it was tagged."""
SUSPECTED = 1.5
"""The odds of DJI's 180 degrees, and in video of the roll that the picture showed last."""
MEASURE_EVERY_S = 0.5
SIDE_PX = 96
FLAT = 0.03
"""A slope of the log of brightness that is mere noise."""


def with_roll(hub: HubMask, roll: float | None) -> HubMask:
    return replace(hub, viewpoint=hub.viewpoint and msgspec.structs.replace(hub.viewpoint, roll=roll))


def roll_of(frame: Frame, hub: HubMask, segmenter: Segmenter, last: float | None = None) -> float | None:
    """`last` is the roll that a video showed a moment ago."""
    tagged, is_flipped = frame.pose.roll if frame.pose else None, bool(frame.pose and frame.pose.is_flipped)
    if not (hub.viewpoint and segmenter.follows) or (abs(tagged or 0) > MOST_ROLL and not is_flipped):
        return tagged
    odds = {180: SUSPECTED} if is_flipped else dict(UNTAGGED if tagged is None else TAGGED_LEVEL)
    if tagged is None and last and last in odds:
        odds[round(last)] = SUSPECTED
    light = _light(frame.picture, hub)
    odds = {roll: prior + LIGHT_WEIGHT * (light[roll] - light[0]) for roll, prior in odds.items()}
    if unclear := [roll for roll, one in odds.items() if abs(one) < MOST_FROM_NETWORK]:
        level, *turned = segmenter.sureness(frame.picture, hub, [0, *(roll // 90 for roll in unclear)])
        for roll, sureness in zip(unclear, turned, strict=True):
            odds[roll] += NETWORK_WEIGHT * (sureness - level)
    likeliest = max(odds, key=odds.__getitem__)
    seen = likeliest if odds[likeliest] > 0 else 0
    return math.remainder(seen + (tagged or 0) + 180 * is_flipped, 360)


def _light(picture: Picture, hub: HubMask) -> dict[int, float]:
    """For each roll, how much of the hub and its roots grows brighter towards what would be up."""
    window, size = follow_window(hub.box, picture.box), (SIDE_PX, SIDE_PX)
    picture.cut(window, pixels := np.empty((2 * SIDE_PX, 2 * SIDE_PX, 3), np.uint8))
    grey = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
    brightness = np.log(grey.astype(np.float32) + 10)
    right, down = cv2.Sobel(brightness, -1, 1, 0), cv2.Sobel(brightness, -1, 0, 1)
    rotor = draw_in_window(hub, window, size) | (draw_in_window(hub.roots, window, size) if hub.roots else 0)
    inside, steepness = cv2.erode(rotor, np.ones((3, 3), np.uint8)), np.hypot(right, down) + FLAT
    rightward, downward = (cv2.mean(slope / steepness, inside)[0] for slope in (right, down))
    return {0: -downward, 180: downward, 90: rightward, -90: -rightward}


class RollFollower:
    """The same for each frame of a video, reading pixels only now and then."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._roll: float | None = None
        self._measured: tuple[int, float, float] = -1, -math.inf, 0.0
        """The track, the time and the gimbal's reading."""

    def step(self, frame: Frame, hub: HubMask, time_s: float) -> HubMask:
        (track_id, measured_s, tagged), now = self._measured, (frame.pose.roll if frame.pose else None) or 0.0
        if hub.track_id != track_id or time_s - measured_s >= MEASURE_EVERY_S or abs(now - tagged) > 5:
            self._roll = roll_of(frame, hub, self._segmenter, self._roll)
            self._measured = hub.track_id, time_s, now
        return with_roll(hub, self._roll)

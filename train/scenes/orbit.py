"""One inspection of a rendered turbine, from any side, with the truth about its hub and its defects."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.pose import EARTH_RADIUS_M, FILM_DIAGONAL_MM, Pose, Position
from edge.vision.geometry import Place, Viewpoint
from train.scenes.camera import Camera, direction
from train.scenes.chance import Chance
from train.scenes.landscape import Landscape
from train.scenes.light import random_light
from train.scenes.raycast import LitTurbine
from train.scenes.scene import in_landscape
from train.scenes.turbine.assembly import HUB_SPAN, TurbineModel

HUB_RADIUS_M = 2.0
DISTANCE_RADII = 12
SITE = Position(55.5, 8.25, 90.0)
"""The hub's. Its nose points north."""


class Damage(NamedTuple):
    """A decal that turns with the rotor. Blades stand at 0, 120 and 240 degrees `round_deg`."""

    bgra: np.ndarray
    from_nose_deg: float
    round_deg: float
    width: float
    """In hub radii."""


class Shot(NamedTuple):
    bgr: np.ndarray
    hub: np.ndarray
    viewpoint: Viewpoint
    pose: Pose
    defects: list[Box | None]
    """For each Damage; None where it is out of sight."""


class Orbit:
    def __init__(self, make: int, day: int, damage: Sequence[Damage] = (), hub_px: float = 300) -> None:
        """The seed `make` gives the turbine, and `day` the weather and the angle at which it is parked."""
        turbine = TurbineModel(Chance(f"make {make}"), hub_px, clean=True)
        chance = Chance(f"day {make} {day}")
        light = random_light(chance, sun_azimuth=chance.gauss(0, 0.8))
        self._lit = LitTurbine(turbine, chance.uniform(0, math.tau), light)
        self._landscape = Landscape(chance, light, turbine.height, 1024)
        self._focal_px = hub_px * DISTANCE_RADII / HUB_SPAN
        for each in damage:
            off, turn = math.radians(each.from_nose_deg), math.radians(each.round_deg)
            outward = [math.cos(off), math.sin(off) * math.sin(turn), math.sin(off) * math.cos(turn)]
            self._lit.stick_at(each.bgra, np.array(outward, np.float32), each.width)
        self.places = [Place(*turbine.places(decal.centre[None])[0].tolist()) for decal in self._lit.decals]

    def shot(self, yaw: float, pitch: float, size: tuple[int, int] = (960, 540)) -> Shot:
        outward = direction(-math.radians(yaw), math.radians(pitch))
        camera = Camera.aimed(outward * DISTANCE_RADII, np.zeros(3), self._focal_px, size)
        layer = self._lit.render(camera)
        hub, damage = (
            cv2.inRange(layer.marks[..., plane], least, 255) for plane, least in enumerate((128, 64))
        )
        defects = [self._defect_box(index, camera, damage) for index in range(len(self._lit.decals))]
        bgr = in_landscape(layer, self._landscape, camera)
        return Shot(bgr, hub, self._lit.viewpoint(camera), self._pose(camera, yaw, pitch), defects)

    def _defect_box(self, index: int, camera: Camera, damage: np.ndarray) -> Box | None:
        decal = self._lit.decals[index]
        offset = decal.centre - camera.position
        if self._lit.distance(camera.position, offset) < np.linalg.norm(offset) - 0.05:
            return None
        (pixel,), (depth,) = camera.project(decal.centre[None])
        side = 1.2 * decal.reach * camera.focal_px / depth
        region = Box.around(tuple(pixel.tolist()), side, side).intersect(Box(0, 0, *camera.size))
        x, y, width, height = cv2.boundingRect(damage[region.slices])
        return Box(region.x + x, region.y + y, width, height) if width else None

    def _pose(self, camera: Camera, yaw: float, pitch: float) -> Pose:
        north, west, up = (camera.position * HUB_RADIUS_M).tolist()
        latitude = SITE.latitude + math.degrees(north / EARTH_RADIUS_M)
        longitude = SITE.longitude - math.degrees(west / EARTH_RADIUS_M / math.cos(math.radians(latitude)))
        return Pose(
            position=Position(latitude, longitude, (SITE.height_m or 0) + up),
            gimbal_yaw=math.remainder(yaw + 180, 360),
            gimbal_pitch=-pitch,
            focal_35mm=camera.focal_px * FILM_DIAGONAL_MM / math.hypot(*camera.size),
            range_m=self._lit.distance(camera.position, -camera.position) * HUB_RADIUS_M,
            lens="zoom",
        )

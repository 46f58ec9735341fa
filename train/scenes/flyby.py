"""Video of a parked turbine from a drone that closes in on its hub while circling it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from edge.errors import HubwatchError
from edge.imaging.box import Box
from train.scenes.camera import Camera, direction
from train.scenes.chance import Chance
from train.scenes.landscape import Landscape
from train.scenes.light import random_light
from train.scenes.raycast import Layer, LitTurbine
from train.scenes.scene import in_landscape
from train.scenes.turbine.assembly import TurbineModel

_FOCAL_WIDTHS = 1.5
_DECAL_WIDTH = 0.5  # in hub radii
_LOOK_AWAY = (0.4, 0.7)  # the share of the flight in which the camera pans off the hub and back
_KEYFRAME_MARGIN = 0.03  # of the width, rendered beyond each edge so that a warp has pixels to draw on


@dataclass(frozen=True)
class FlightPlan:
    seed: int = 0
    size: tuple[int, int] = (1280, 720)
    seconds: float = 10
    fps: float = 30
    hub_px: tuple[float, float] = (80, 300)  # the hub's long side at the start and at the end
    neighbour: bool = False
    leaves: bool = False
    clean: bool = False
    keyframe_every: int = 5  # the frames between are warped from the nearest keyframe, mask and all

    def __post_init__(self) -> None:
        if min(*self.size, *self.hub_px) < 4:
            raise HubwatchError("the frame and the hub must each be at least 4 px; raise their sizes")
        if max(self.hub_px) > self.size[0]:
            raise HubwatchError(
                "a hub wider than the frame would put the camera inside it; choose a smaller one"
            )


class FlybyFrame(NamedTuple):
    bgr: np.ndarray
    hub: np.ndarray  # 0 or 255; never the neighbour's
    defect: Box | None


class Flyby:
    def __init__(self, plan: FlightPlan, decal: np.ndarray | None = None) -> None:
        """`decal` is a BGRA patch to fix on the hub, where the end of the flight sees it."""
        self.plan = plan
        chance = Chance(f"flyby {plan.seed}")
        side = chance.choice((-1, 1))
        last_azimuth = side * chance.uniform(0.45, 0.95)
        self._azimuths = (last_azimuth - side * chance.uniform(0.4, 0.7), last_azimuth)
        self._elevations = (chance.uniform(-0.03, 0.1), chance.uniform(0, 0.16))
        self._sway_phases = np.array([chance.uniform(0, math.tau) for _ in range(2)])
        light = random_light(chance, sun_azimuth=last_azimuth + chance.gauss(0, 0.7))
        turbine = TurbineModel(chance, max(plan.hub_px), plan.clean)
        self._lit = LitTurbine(turbine, chance.uniform(0, math.tau), light)
        self._landscape = Landscape(chance, light, turbine.height, 1024)
        outward = direction(last_azimuth, self._elevations[1])
        outline = Camera.aimed(outward * 20, np.zeros(3), 20, (1, 1)).project(self._lit.mesh.hub_points)[0]
        self._hub_span = float(np.ptp(outline, axis=0).max())
        self._neighbour = LitTurbine(turbine, chance.uniform(0, math.tau), light) if plan.neighbour else None
        self._neighbour_origin = -direction(sum(self._azimuths) / 2, 0) * turbine.blade_length * 2.6
        if decal is not None:
            self._lit.stick(decal, outward * self._distance(1), _DECAL_WIDTH)
        self._keyframe: tuple[float, Layer] | None = None

    def __len__(self) -> int:
        return round(self.plan.seconds * self.plan.fps)

    def __iter__(self) -> Iterator[FlybyFrame]:
        return (self.frame_at(index / self.plan.fps) for index in range(len(self)))

    def frame_at(self, seconds: float) -> FlybyFrame:
        camera = self._camera(seconds)
        layer = self._warped(seconds, camera) or self._render(camera)
        bgr = in_landscape(layer, self._landscape, camera)
        hub = cv2.threshold(cv2.extractChannel(layer.marks, 0), 127, 255, cv2.THRESH_BINARY)[1]
        defect = Box(
            *cv2.boundingRect(
                cv2.threshold(cv2.extractChannel(layer.marks, 1), 63, 255, cv2.THRESH_BINARY)[1]
            )
        )
        return FlybyFrame(bgr, hub, defect if defect.area else None)

    def _distance(self, progress: float) -> float:
        first, last = self.plan.hub_px
        return _FOCAL_WIDTHS * self.plan.size[0] * self._hub_span / (first * (last / first) ** progress)

    def _camera(self, seconds: float) -> Camera:
        share = seconds / self.plan.seconds
        progress = _ease(share / 0.85)  # it hovers at the end
        azimuth, elevation = (
            start + (end - start) * progress for start, end in (self._azimuths, self._elevations)
        )
        position = direction(azimuth, elevation) * self._distance(progress)
        yaw, pitch = np.sin(np.array([0.9, 1.3]) * seconds + self._sway_phases) * (0.02, 0.01)
        if self.plan.leaves:
            start, end = _LOOK_AWAY
            yaw += (0.4 + self._hub_span / self._distance(progress)) * _ease(
                min(share - start, end - share) / 0.1
            )
        target = position - direction(azimuth + yaw, elevation + pitch)
        return Camera.aimed(position, target, _FOCAL_WIDTHS * self.plan.size[0], self.plan.size)

    def _render(self, camera: Camera) -> Layer:
        layer = self._lit.render(camera)
        if self._neighbour is None:
            return layer
        behind = self._neighbour.render(camera.relative_to(self._neighbour_origin))
        return layer.over(behind._replace(marks=np.zeros_like(behind.marks)))

    def _warped(self, seconds: float, camera: Camera) -> Layer | None:
        """The nearest keyframe moved to this camera, or None where the view has moved too far from it."""
        if self.plan.keyframe_every == 1:
            return None
        interval = self.plan.keyframe_every / self.plan.fps
        key_seconds = round(seconds / interval) * interval
        key = self._camera(key_seconds).widened(math.ceil(_KEYFRAME_MARGIN * camera.size[0]))
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * np.array(camera.size, np.float32)
        rays, forward = camera.rays(corners), camera.axes[2]
        on_hub_plane = camera.position - rays * (camera.position @ forward / (rays @ forward))[:, None]
        sources = key.project(on_hub_plane)[0].astype(np.float32)
        if (sources < 0).any() or (sources >= key.size).any():
            return None
        if self._keyframe is None or key_seconds != self._keyframe[0]:
            self._keyframe = key_seconds, self._render(key)
        warp = cv2.getPerspectiveTransform(sources, corners)
        return Layer(*(cv2.warpPerspective(plane, warp, camera.size) for plane in self._keyframe[1]))


def _ease(share: float) -> float:
    return (1 - math.cos(math.pi * min(max(share, 0), 1))) / 2

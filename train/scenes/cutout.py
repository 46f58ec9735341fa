"""Turbines on a clear background, to be laid over any picture."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from edge.vision.geometry import Viewpoint
from train.scenes.camera import Camera, direction
from train.scenes.chance import Chance
from train.scenes.light import random_light
from train.scenes.raycast import Layer, LitTurbine
from train.scenes.turbine.assembly import HUB_SPAN, TurbineModel
from train.scenes.turbine.rotor_editor import RotorEditor

Placement = Literal["centred", "anywhere", "no hub"]
_FOOT_SPAN = 3.6
_SMALLEST_LABELLED_PX = 7  # of a neighbour's hub


@dataclass(frozen=True)
class Cutout:
    bgr: np.ndarray  # straight colour, carried past the edges so that resampling leaves no fringe
    alpha: np.ndarray
    hub: np.ndarray  # cover of every labelled hub, 0..255
    survey: np.ndarray  # of the nearest turbine, at half the size: see LitTurbine.survey
    viewpoint: Viewpoint
    broken: np.ndarray  # cover of any break, 0..255


def render_cutout(
    seed: int,
    size: tuple[int, int] = (512, 384),
    hub_px: float | None = None,
    framing: Placement | None = None,
    clean: bool = False,
) -> Cutout:
    """With `hub_px`, a hub of about that long side near the centre; without, a hub of any size anywhere.

    A `clean` turbine has no rust, grease or streaks, and none of the rarer fittings.
    """
    chance = Chance(f"cutout {seed}")
    framing = framing or ("anywhere" if hub_px is None else "centred")
    hub_px = hub_px or _random_hub_px(chance, size, framing)
    turbine = TurbineModel(chance, hub_px, clean, varied=not clean)
    lit, outward = _stage(chance, turbine)
    camera = _frame(chance, lit, outward, hub_px, size, framing)
    if framing == "no hub":
        camera = _off_the_hub(chance, lit, camera)
        return _cut_out(lit.render(camera), lit, camera)
    layer = lit.render(camera)
    if chance.odds(0.1 if framing == "centred" else 0.5 if hub_px < 40 else 0.15):
        for neighbour in _neighbours(chance, turbine, lit, camera, hub_px):
            layer = layer.over(neighbour)
    return _cut_out(layer, lit, camera)


def render_outfitted(seed: int, side_px: int, hub_px: float, break_kind: str | None = None) -> Cutout:
    """A hub with no dirt but much hardware, near the centre of a square. `break_kind` is one of BREAKS."""
    chance = Chance(f"outfitted {seed}")
    turbine = TurbineModel(chance, hub_px, clean=True, varied=True)

    def edit_rotor(rotor_angle: float, outward: np.ndarray) -> None:
        editor = RotorEditor(turbine, rotor_angle, outward, chance.aside())
        editor.add_hardware()
        if break_kind:
            editor.add_break(break_kind)

    lit, outward = _stage(chance, turbine, edit_rotor)
    camera = _frame(chance, lit, outward, hub_px, (side_px, side_px), "centred")
    return _cut_out(lit.render(camera), lit, camera)


def render_close_up(seed: int, side_px: int) -> Cutout:
    """A square from a quarter of the hub to a little over all of it: mostly at a blade's root."""
    chance = Chance(f"close-up {seed}")
    span = chance.log_uniform(0.8, 4.2)
    lit, outward = _stage(chance, TurbineModel(chance, HUB_SPAN * side_px / span, varied=True))
    position = outward * chance.log_uniform(max(4.5, 1.5 * span), 40)
    target = _subject(chance, lit, outward) + chance.arrays().normal(0, 0.13 * span, 3)
    focal_px = side_px * float(np.linalg.norm(target - position)) / span
    camera = Camera.aimed(position, target, focal_px, (side_px, side_px), chance.gauss(0, 0.03))
    return _cut_out(lit.render(camera), lit, camera)


def render_tower_foot(seed: int, size: tuple[int, int], foot_px: float) -> Cutout:
    """From above, with a foot about `foot_px` wide at the centre."""
    chance = Chance(f"foot {seed}")
    turbine = TurbineModel(chance, foot_px, varied=True)
    lit = LitTurbine(turbine, _random_rotor_angle(chance), random_light(chance))
    distance = chance.log_uniform(15, 100)
    position = turbine.foot + distance * direction(chance.uniform(0, math.tau), chance.uniform(0.1, 1.35))
    camera = Camera.aimed(position, turbine.foot, foot_px * distance / _FOOT_SPAN, size, chance.gauss(0, 0.3))
    return _cut_out(lit.render(camera), lit, camera)


def _subject(chance: Chance, lit: LitTurbine, outward: np.ndarray) -> np.ndarray:
    """A point on the camera's side of the turbine."""
    turbine, kind = lit.turbine, chance.pick({"seam": 52, "spinner": 24, "gap": 8, "blade": 8, "nacelle": 8})
    if kind == "spinner":
        points = [lit.mesh.hub_points[chance.randrange(len(lit.mesh.hub_points))] for _ in range(2)]
    elif kind in ("gap", "nacelle"):
        behind = turbine.make.hub_back + (kind == "nacelle") * chance.uniform(0.8, 3)
        points = [np.array([-behind, 0, chance.uniform(-1.5, 0.8)]) + outward * (0, 1, 1)]
    else:
        reach = chance.uniform(1.5, 3.5) if kind == "blade" else 1
        points = [
            turbine.seam_point(lit.rotor_angle, chance.randrange(3), chance.uniform(0, math.tau)) * reach
            for _ in range(3)
        ]
    return max(points, key=lambda point: float(point @ outward))


def _stage(
    chance: Chance, turbine: TurbineModel, edit_rotor: Callable[[float, np.ndarray], None] | None = None
) -> tuple[LitTurbine, np.ndarray]:
    """The turbine in some weather, and the direction from it to the camera."""
    (azimuth, elevation), rotor_angle = _random_viewpoint(chance), _random_rotor_angle(chance)
    outward = direction(azimuth, elevation)
    if abs(outward[0]) < 0.6 and chance.odds(0.3):  # A blade points at the camera, and hides most of the hub.
        rotor_angle = math.atan2(-outward[1], outward[2]) + chance.gauss(0, 0.3)
    if edit_rotor:
        edit_rotor(rotor_angle, outward)
    # Photographers mostly keep the sun behind them.
    light = random_light(chance, sun_azimuth=azimuth + chance.gauss(0, 1.5))
    return LitTurbine(turbine, rotor_angle, light), outward


def _random_hub_px(chance: Chance, size: tuple[int, int], framing: Placement) -> float:
    if framing == "no hub":
        return size[0] * chance.log_uniform(0.06, 0.9)
    return size[0] * (
        chance.log_uniform(1 / 64, 0.16) if chance.odds(0.68) else chance.log_uniform(0.16, 1.3)
    )


def _random_viewpoint(chance: Chance) -> tuple[float, float]:
    azimuth = chance.uniform(
        *chance.pick({(0, 25): 15, (25, 70): 31, (70, 110): 27, (110, 150): 23, (150, 178): 4})
    )
    elevation = chance.uniform(
        *chance.pick({(-8, 14): 42, (14, 40): 15, (40, 86): 7, (-32, -8): 25, (-80, -32): 14})
    )
    return math.radians(azimuth) * chance.choice((-1, 1)), math.radians(elevation)


def _random_rotor_angle(chance: Chance) -> float:
    parked = chance.choice((0, math.pi, math.pi / 2)) + chance.gauss(0, 0.05)
    return parked if chance.odds(0.2) else chance.uniform(0, math.tau)


def _frame(
    chance: Chance,
    lit: LitTurbine,
    outward: np.ndarray,
    hub_px: float,
    size: tuple[int, int],
    framing: Placement,
) -> Camera:
    # The nearest distance keeps the lens no wider than about 80 degrees.
    nearest = max(8.0, 0.6 * max(size) * HUB_SPAN / hub_px)
    distance = nearest * chance.log_uniform(1, max(2.5, 150 / nearest))
    roll = chance.gauss(0, 0.03 if outward[2] > -0.3 else 0.15)
    camera = Camera.aimed(outward * distance, np.zeros(3), distance, size, roll)
    pixels = camera.project(lit.mesh.hub_points)[0] - camera.centre
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    zoom = hub_px / float((high - low).max())
    stray = 0.02 if framing == "centred" else 0.45
    x, y = np.array([0.5 + chance.uniform(-stray, stray) for _ in size]) * size - (low + high) / 2 * zoom
    return replace(camera, focal_px=distance * zoom, centre=(x, y))


def _off_the_hub(chance: Chance, lit: LitTurbine, camera: Camera) -> Camera:
    """Slide the frame onto a blade, the tower or the nacelle's tail, until no hub is left in it."""
    pixels, depths = camera.project(lit.mesh.points)
    hub = camera.project(lit.mesh.hub_points)[0]
    low, high, size = hub.min(axis=0) - 2, hub.max(axis=0) + 2, np.array(camera.size)
    corners = pixels[depths > 1] - size * (chance.uniform(0.2, 0.8), chance.uniform(0.2, 0.8))
    clear = corners[((corners > high) | (corners + size < low)).any(axis=1)]
    x, y = camera.centre - (clear[chance.randrange(len(clear))] if len(clear) else high)
    return replace(camera, centre=(x, y))


def _neighbours(
    chance: Chance, turbine: TurbineModel, lit: LitTurbine, camera: Camera, hub_px: float
) -> list[Layer]:
    """The same make further off, nearest first."""
    layers = []
    distance = float(np.linalg.norm(camera.position))
    for farther in sorted(
        chance.log_uniform(1.3, 6) * max(1, hub_px / 45) for _ in range(chance.randint(1, 3))
    ):
        pixel = np.array(
            [
                [
                    chance.uniform(0, camera.size[0]),
                    camera.centre[1] + chance.gauss(0.12, 0.15) * camera.size[1],
                ]
            ],
            np.float32,
        )
        origin = camera.position + camera.rays(pixel)[0] * distance * farther
        hazier = replace(lit.light, haze=min(0.7, lit.light.haze + 0.03 * farther))
        layer = LitTurbine(turbine, chance.uniform(0, math.tau), hazier).render(camera.relative_to(origin))
        if hub_px / farther < _SMALLEST_LABELLED_PX:
            layer.marks[:] = 0
        layers.append(layer)
    return layers


def _cut_out(layer: Layer, lit: LitTurbine, camera: Camera) -> Cutout:
    alpha = cv2.extractChannel(layer.bgra, 3)
    bgr = cv2.divide(cv2.cvtColor(layer.bgra, cv2.COLOR_BGRA2BGR), cv2.merge([alpha] * 3), scale=255)
    # Each clear pixel near an edge takes the mean colour of the turbine round it.
    spread = cv2.boxFilter(layer.bgra, cv2.CV_16U, (7, 7), normalize=False)
    cover = cv2.merge([cv2.extractChannel(spread, 3)] * 3)
    bled = cv2.divide(cv2.cvtColor(spread, cv2.COLOR_BGRA2BGR), cover, scale=255, dtype=cv2.CV_16U).astype(
        np.uint8
    )
    hub, survey = cv2.extractChannel(layer.marks, 0), lit.survey(camera.scaled(0.5))
    return Cutout(
        cv2.copyTo(bgr, alpha, bled), alpha, hub, survey, lit.viewpoint(camera), layer.marks[..., 1]
    )

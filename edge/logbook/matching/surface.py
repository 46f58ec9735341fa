"""The hub as a body of revolution: what faces a camera, how far apart two places are, and their names."""

from __future__ import annotations

import math
from collections.abc import Iterable

from edge.vision.geometry import NOSE_FORWARD, Place, Viewpoint

BLADE_STEP = 120
NOSE_TIP_RADIUS = 0.3
Vector = tuple[float, float, float]
"""Forward, right and up."""


def vector(place: Place) -> Vector:
    return place.forward, place.right, place.up


def towards_camera(viewpoint: Viewpoint) -> Vector:
    yaw, pitch = math.radians(viewpoint.yaw), math.radians(viewpoint.pitch)
    return math.cos(pitch) * math.cos(yaw), -math.cos(pitch) * math.sin(yaw), math.sin(pitch)


def normal(place: Vector) -> Vector:
    forward, right, up = max(0.0, place[0]) / NOSE_FORWARD**2, place[1], place[2]
    length = math.hypot(forward, right, up) or 1
    return forward / length, right / length, up / length


def cosine(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


def degrees_between(one: Vector, other: Vector) -> float:
    return math.degrees(math.acos(max(-1, min(1, cosine(one, other)))))


def facing(place: Place, viewpoint: Viewpoint) -> float:
    """The cosine of the angle at which the surface there is seen: 1 head on, 0 at the hub's outline."""
    return cosine(normal(vector(place)), towards_camera(viewpoint))


def clock_angle(place: Place) -> float:
    """Degrees clockwise from straight up, as seen from the front."""
    return math.degrees(math.atan2(place.right, place.up)) % 360


def rotated(point: Vector, degrees: float) -> Vector:
    """Where it is after the rotor has turned clockwise, as seen from the front."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return point[0], point[1] * cos + point[2] * sin, point[2] * cos - point[1] * sin


def rotor_step(from_angle: float, to_angle: float) -> float:
    """The least turn between two rotor angles."""
    return (to_angle - from_angle + BLADE_STEP / 2) % BLADE_STEP - BLADE_STEP / 2


def turns_between(from_angle: float | None, to_angle: float | None) -> list[float]:
    """The blades look alike, so the rotor may have turned by any of three angles."""
    if from_angle is None or to_angle is None:
        return list(range(0, 360, 15))
    return [to_angle - from_angle + blade * BLADE_STEP for blade in range(3)]


def mean_rotor_angle(viewpoints: Iterable[Viewpoint | None]) -> float | None:
    """None if the rotor was not seen, or did not stand still."""
    angles = [math.radians(3 * one.rotor_angle) for one in viewpoints if one and one.rotor_angle is not None]
    cos, sin = sum(map(math.cos, angles)), sum(map(math.sin, angles))
    if math.hypot(cos, sin) <= 0.5 * len(angles):
        return None
    return round(math.degrees(math.atan2(sin, cos)) / 3, 1) % BLADE_STEP


def place_words(place: Place | None, part: str, rotor_angle: float | None) -> str | None:
    """For a technician who stands before the turbine, with the rotor as it was parked."""
    if place is None:
        return "a blade's root" if part == "root" else None
    angle = clock_angle(place)
    if part == "root":
        blade = angle if rotor_angle is None else (angle + rotor_step(angle, rotor_angle)) % 360
        names = "upper", "upper right", "right", "lower right", "lower", "lower left", "left", "upper left"
        return f"{names[round(blade / 45) % 8]} blade's root, {_hour(blade)}"
    if math.hypot(place.right, place.up) < NOSE_TIP_RADIUS and place.forward > 0:
        return "spinner, at the tip of the nose"
    zone = (
        "near the nose"
        if place.forward > 1.0
        else "ahead of the blades"
        if place.forward > 0.45
        else "between the blades"
    )
    return f"spinner, {'behind the blades' if place.forward < -0.45 else zone}, {_hour(angle)}"


def _hour(angle: float) -> str:
    return f"{round(angle / 30) % 12 or 12} o'clock seen from the front"


def picture_axes(viewpoint: Viewpoint) -> tuple[Vector, Vector]:
    """The picture's rightward and downward directions, in the hub's axes."""
    yaw, pitch = math.radians(viewpoint.yaw), math.radians(viewpoint.pitch)
    downward = math.sin(pitch) * math.cos(yaw), -math.sin(pitch) * math.sin(yaw), -math.cos(pitch)
    return (math.sin(yaw), math.cos(yaw), 0.0), downward

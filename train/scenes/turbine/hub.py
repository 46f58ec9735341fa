"""The hub: a spinner or a bare casting, with its collars and bolt rings. One blade's axis is +z."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import (
    X_TO_Z,
    Shell,
    bars,
    circle,
    lathe,
    loft,
    rings_along_x,
    rotation,
    rounded_polygon,
    turns,
)
from train.scenes.skin import DARK, GRIME, RED, RUST, Skin, random_ink
from train.scenes.turbine.grime import smear, streak
from train.scenes.turbine.make import Make

BLADE_ANGLES = (0, math.tau / 3, 2 * math.tau / 3)
# Ranges of length, a and b for the outline radius = (1 - (x / length)^a)^(1/b).
_OUTLINES = {
    "ogive": ((1.4, 2.7), (1.6, 2.5), (1.1, 2.0)),
    "round": ((1.1, 1.9), (2.0, 2.5), (1.8, 2.2)),
    "blunt": ((0.95, 1.5), (2.4, 3.6), (2.0, 3.0)),
    "flat": ((1.5, 2.4), (1.8, 3.0), (1.2, 2.2)),
    "cone": ((2.0, 3.9), (1.25, 1.9), (1.4, 2.5)),
    "ball": ((0.98, 1.2), (2.0, 2.3), (2.0, 2.3)),
    "drum": ((0.9, 1.4), (4.0, 7.0), (3.0, 5.0)),
    "egg": ((1.25, 1.9), (1.9, 2.4), (1.7, 2.1)),
    "cast": ((0.85, 1.1), (2.0, 3.0), (2.0, 2.5)),
}


class Hub(NamedTuple):
    parts: list[Shell]
    seam: float
    """How far from the rotor's axis a blade leaves it."""
    tip: float


def build_hub(make: Make, chance: Chance) -> Hub:
    shade = _shade(make, chance)
    x, radius = _outline(make, chance)
    rings = rings_along_x(x, _cross_sections(make, chance, x, radius))
    collared = make.nose == "cast" or chance.odds(0.58)
    skin = make.skin(make.hub_back + x[-1] + 1.5, shade)
    along = np.hypot(np.diff(x, prepend=x[0]), np.diff(radius, prepend=radius[0])).cumsum()
    along /= along[-1]
    _paint(skin, make, chance, float(np.interp(make.root_radius + 0.15, x, along)))
    _paint_blade_holes(skin, make, chance, rings, along, collared)
    parts = [loft(rings, skin, along)]
    surface = float(rings[np.abs(x) < make.root_radius, :, 2].max())
    seam = surface - make.root_radius**2 / 4  # A hole in a round spinner dips at its sides.
    if collared:
        longest = 0.75 if make.family == "egg" or chance.odds(0.1) else 0.42
        seam = surface + (
            chance.uniform(0.1, 0.45) if make.nose == "cast" else chance.triangular(-0.05, longest, 0.08)
        )
        socket = [part.moved(X_TO_Z) for part in _socket(make, chance, shade, seam)]
        parts += [part.moved(rotation("x", angle)) for angle in BLADE_ANGLES for part in socket]
    tip = float(x[-1])
    if make.varied and make.nose not in ("cone", "ogive", "egg") and chance.odds(0.15):
        parts.append(_handrail(make, chance, x, radius))
    return Hub(parts + _nose_fittings(make, chance, shade, tip) + _studs(make, chance, rings), seam, tip)


def _shade(make: Make, chance: Chance) -> np.ndarray:
    if chance.odds(0.045):
        return (RED if chance.odds(0.6) else random_ink(chance)) / make.paint
    if chance.odds(0.5 if make.nose == "cast" else 0.06):
        return chance.tint((1, 1, 1), 0.03) * chance.uniform(0.45, 0.9)
    return chance.tint((1, 1, 1), 0.006) * (chance.gauss(0.97, 0.04) if chance.odds(0.4) else 1)


def _outline(make: Make, chance: Chance) -> tuple[np.ndarray, np.ndarray]:
    length, a, b = (chance.uniform(*limits) for limits in _OUTLINES[make.nose])
    rear = np.linspace(1, 0, 7)[:-1]
    front = np.sin(np.linspace(0, math.pi / 2, make.sides(24) - 4))
    if make.varied and make.nose == "egg":
        length *= chance.uniform(0.8, 1.1)
    if make.nose == "flat":
        front = np.linspace(0, chance.uniform(max(0.52, (make.root_radius + 0.25) / length), 0.85), 12)
    x = np.concatenate([-make.hub_back * rear, front * length])
    radius = np.concatenate([1 + (make.back_radius - 1) * rear**2, (1 - front**a) ** (1 / b)])
    if make.nose == "egg":  # one curve, widest at the seam with the nacelle
        widest = -make.hub_back * chance.uniform(1, 1.4)
        radius = np.maximum(1 - ((x - widest) / (length - widest)) ** a, 0) ** (1 / b)
        radius *= make.back_radius / radius[0]
    if make.nose == "flat":
        bevel, dome = chance.uniform(0.01, 0.08), chance.uniform(0, 0.1)
        x = np.concatenate([x, x[-1] + bevel + dome * np.array([0, 0.2, 0.8, 1])])
        radius = np.concatenate([radius, (radius[-1] - 1.5 * bevel) * np.array([1, 0.9, 0.5, 0])])
    x = np.concatenate([x[:1], x[:1], x])
    return x, np.maximum(np.concatenate([[0.3, radius[0]], radius]), 1e-3)


def _cross_sections(make: Make, chance: Chance, x: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Round, or shaped by the three blades: swelling towards them, cut flat beneath them, or faceted."""
    angles = turns(make.sides(48))
    radii = radius[:, None] * np.ones_like(angles)
    blades = [angle + math.pi for angle in BLADE_ANGLES]
    style = (
        "round" if make.nose == "egg" else chance.pick({"round": 5, "lobed": 2.2, "cut": 1.6, "facets": 1.2})
    )
    if style == "lobed":
        reach = np.exp(-((x / chance.uniform(0.7, 1.6)) ** 2))[:, None]
        radii *= 1 - chance.uniform(0.04, 0.2) * reach * np.cos(3 * angles)
    elif style == "cut":
        flats = rounded_polygon(angles, [(angle, 0.8) for angle in blades], 12)
        radii = (radii**-24 + (flats * chance.uniform(0.95, 1.15)) ** -24) ** (-1 / 24)
    elif style == "facets":
        waist = chance.uniform(0.75, 1.0)
        faces = [(angle, 1.0) for angle in blades] + [(angle + math.pi, waist) for angle in blades]
        section = rounded_polygon(angles, faces, chance.uniform(8, 30))
        radii *= 1 + (section - 1) * np.minimum(radius * chance.uniform(1, 3), 1)[:, None]
    return radii * (chance.uniform(0.76, 0.9) if make.nose == "cast" else 1)


def _paint(skin: Skin, make: Make, chance: Chance, nose_start: float) -> None:
    width, darkness = chance.uniform(0.008, 0.025), make.seam_darkness
    cap = chance.uniform(nose_start, 0.93)
    if make.nose in ("cone", "ogive"):  # a long nose is a separate shell, joined on near the blades
        cap = nose_start + 1.5 * (cap - nose_start) ** 2
    if chance.odds(0.2):
        skin.band(cap, 1, RED if chance.odds(0.2) else skin.colour * chance.uniform(0.8, 1.06))
    if chance.odds(0.65):
        skin.ring(cap, width, darkness)
    if chance.odds(0.2):
        skin.ring(chance.uniform(0.2, nose_start), width, darkness)
    riveted = chance.odds(0.25)
    if riveted:
        skin.rivets((0, cap - 0.015), (1, cap - 0.015), chance.randint(18, 40))
    for first in chance.choice(((), (0,), (0,), (1 / 6,), (0, 1 / 6))):
        for turn in (first, first + 1 / 3, first + 2 / 3, first + 1):
            skin.line([(turn, 0), (turn, cap)], width, darkness)
            if riveted:
                skin.rivets((turn + 0.008, 0.15), (turn + 0.008, cap), 10)
    if chance.odds(0.35):
        along, half = chance.uniform(0.35, 0.65), (chance.uniform(0.025, 0.05), chance.uniform(0.04, 0.09))
        for turn in chance.choice(((1 / 3,), (0, 1 / 3, 2 / 3, 1))):
            skin.hatch((turn, along), half, chance)
    if chance.odds(0.25):
        skin.band(chance.uniform(0.9, 0.985), 1, skin.colour * chance.uniform(0.2, 1))
    if chance.odds(0.18):  # vents, drains and lifting eyes
        along, tall, wide = chance.uniform(0.25, 0.8), chance.uniform(0.01, 0.05), chance.uniform(0.004, 0.02)
        colour = skin.colour * chance.uniform(0.2, 0.7)
        for turn in (0.01, 0.343, 0.677):
            skin.patch((turn, turn + wide), (along, along + tall), colour)
    if chance.odds(0.05):
        skin.lettering([1 / 3, 2 / 3], 0.05, (0.35, 0.7), chance)
    if chance.odds(0.12):  # open manholes between the blades
        along, half = chance.uniform(0.25, 0.7), (chance.uniform(0.015, 0.045), chance.uniform(0.03, 0.09))
        for turn in (0, 1 / 3, 2 / 3, 1):
            skin.hole((turn, along), half, chance)
    if chance.odds(0.15):
        along = chance.uniform(0.75, 0.95)
        skin.rivets((0, along), (1, along), chance.choice((4, 7, 13)), chance.uniform(0.025, 0.07))
    if make.varied and chance.odds(0.08):  # an open nose, with the pitch gear in it
        skin.band(mouth := chance.uniform(0.78, 0.93), 1, skin.colour * chance.uniform(0.1, 0.5))
        for _ in range(chance.randint(3, 25)):
            turn, along = chance.random(), chance.uniform(mouth, 1)
            skin.patch((turn, turn + 0.06), (along, along + 0.03), skin.colour * chance.uniform(0.1, 1))
    if make.varied and chance.odds(0.2):  # a bolted rim along the gap with the nacelle
        rim = chance.uniform(0.3, 0.5) * nose_start
        skin.rivets((0, rim), (1, rim), chance.randint(20, 60))
    skin.weather(chance, make.dirt)
    smear(skin, chance, make.dirt)


def _paint_blade_holes(
    skin: Skin, make: Make, chance: Chance, rings: np.ndarray, along: np.ndarray, collared: bool
) -> None:
    """The dark clearance round each blade root, and the grease that spreads from it."""
    towards = np.max([rings @ rotation("x", angle)[:, 2] for angle in BLADE_ANGLES], axis=0)
    clearance = np.sqrt(np.maximum((rings**2).sum(axis=-1) - towards**2, 0)) - make.root_radius
    rows = np.interp(np.linspace(0, 1, skin.size[1]), along, np.arange(len(along)))
    columns = np.linspace(0, rings.shape[1] - 1, skin.size[0])
    places = np.meshgrid(columns.astype(np.float32), rows.astype(np.float32))
    clearance = cv2.remap(clearance.astype(np.float32), places[0], places[1], cv2.INTER_LINEAR)
    if make.dirt and chance.odds(0.15 + make.dirt):
        spread = np.exp(-np.abs(clearance) / chance.uniform(0.06, 0.25)) * (
            1 + chance.noise(skin.size, (18, 4))
        )
        skin.stain(chance.choice((RUST, GRIME, GRIME)), spread * (0.12 + 0.6 * make.dirt))
    if chance.odds(0.22):  # a separate shield round the root
        edge = (clearance - chance.uniform(0.1, 0.28)) * make.px_per_unit
        skin.stain(skin.colour * chance.uniform(0.85, 1.06), 0.5 - edge)
        skin.stain(DARK, (1 - np.abs(edge)) * make.seam_darkness * 0.7)
    if not collared:
        gap = chance.log_uniform(0.006, 0.11)
        skin.stain(DARK, np.minimum((gap - clearance) * make.px_per_unit + 0.5, chance.uniform(0.25, 1)))


def _socket(make: Make, chance: Chance, shade: np.ndarray, top: float) -> list[Shell]:
    """A collar round one blade's root, built along x."""
    cast, root, sides = make.nose == "cast", make.root_radius, make.sides(28)
    mouth = root + chance.log_uniform(0.012, 0.14)
    flare = chance.choice((0, chance.uniform(0, 0.1), chance.uniform(0.08, 0.24)))
    depth = np.linspace(1, 0, 7)
    radius = np.minimum(mouth + flare * np.sin(depth * 2.2) ** 2, max(mouth, make.hub_back - 0.02))
    aside = chance.aside()
    if aside.odds(0.12):  # bare or painted castings that stick out of the spinner
        shade = aside.tint(shade, 0.04) * aside.uniform(0.1, 0.7)
    skin = make.skin(0.8, shade)
    for _ in range(chance.pick({0: 5, 1: 2, 3: 1})):
        skin.ring(chance.uniform(0.6, 0.98), chance.uniform(0.008, 0.04), make.seam_darkness)
    skin.weather(chance, make.dirt)
    if chance.odds(make.dirt):
        streak(skin, chance, 1, chance.uniform(0.2, 1.5))
    parts = [loft(rings_along_x(top - depth * (top - 0.3), radius[:, None] * np.ones(sides + 1)), skin)]
    lip = chance.triangular(0.015, 0.13, 0.03) * chance.odds(0.9 if cast else 0.42)
    thickness = chance.uniform(0.025, 0.1)
    rim = [
        (top - thickness, mouth - 0.01),
        (top - thickness, mouth + lip),
        (top, mouth + lip * chance.random()),
        (top, root - 0.02),
    ]
    parts.append(lathe(rim, Skin(skin.colour * chance.triangular(0.75, 1.05, 1)), sides))
    if chance.odds(0.6):
        seal = Skin(skin.colour * chance.uniform(0.12, 0.8))
        height, outer = top + chance.log_uniform(0.008, 0.06), chance.uniform(root + 0.005, mouth)
        parts.append(lathe([(top, outer), (height, outer), (height, root - 0.02)], seal, sides))
    if mouth > root + 0.05 and chance.odds(0.6):  # the pitch bearing's shadow, inside a wide collar
        parts.append(lathe([(top + 0.004, mouth - 0.015), (top + 0.004, root - 0.02)], Skin(DARK), sides))
    if chance.odds(0.8 if cast else 0.15):
        bolts = circle(top, mouth + lip, chance.randint(20, 54))
        steel = Skin(chance.choice((DARK, GRIME, RUST if make.dirt else DARK)) * 1.3)
        parts.append(
            bars(
                bolts - (thickness + chance.log_uniform(0.03, 0.2), 0, 0),
                bolts + np.array([0.02, 0, 0]),
                (0.018, 0.018),
                steel,
            )
        )
    return parts


def _nose_fittings(make: Make, chance: Chance, shade: np.ndarray, tip: float) -> list[Shell]:
    skin = make.skin(1, shade)
    if make.nose == "cast" and chance.odds(0.55):  # a small cap over the pitch gear
        radius, length = chance.uniform(0.4, 0.65), chance.uniform(0.4, 1.1)
        angles = np.linspace(0, math.pi / 2, 9)
        x = np.concatenate([[0.4], tip - 0.1 + length * np.sin(angles)])
        radii = np.concatenate([[1], np.abs(np.cos(angles)) ** chance.uniform(0.6, 1.3)]) * radius + 1e-3
        return [loft(rings_along_x(x, radii[:, None] * np.ones(25)), make.skin(1))]
    if make.nose == "cast" or (make.nose in ("flat", "drum", "blunt", "ball") and chance.odds(0.3)):
        radius, front = chance.uniform(0.2, 0.5), tip + chance.uniform(0.01, 0.14)
        skin.weather(chance, make.dirt)
        return [lathe([(0.5, radius), (front, radius), (front + 0.02, 0)], skin)]
    return []


def _handrail(make: Make, chance: Chance, x: np.ndarray, radius: np.ndarray) -> Shell:
    """A hoop round the nose, for climbing to its hatch."""
    place = chance.uniform(0.55, 0.9) * x[-1]
    hoop = circle(place, np.interp(place, x, radius) + chance.uniform(0.02, 0.12), 24)
    hoop = np.concatenate([hoop, hoop[:1]])
    starts, ends = np.concatenate([hoop[:-1], hoop[::4]]), np.concatenate([hoop[1:], hoop[::4] * 0.7])
    return bars(starts, ends, (0.014, 0.014), Skin(make.paint * chance.uniform(0.3, 1)))


def _studs(make: Make, chance: Chance, rings: np.ndarray) -> list[Shell]:
    """Lifting eyes, brackets and rods that stand off the surface."""
    if not chance.odds(0.8 if make.nose == "cast" else 0.2):
        return []
    points = rings[2:].reshape(-1, 3)
    feet = points[[chance.randrange(len(points)) for _ in range(chance.randint(1, 4))]]
    feet = np.concatenate([feet @ rotation("x", angle) for angle in BLADE_ANGLES])
    half = chance.log_uniform(0.012, 0.07), chance.log_uniform(0.012, 0.05)
    steel = Skin(make.paint * chance.uniform(0.15, 1))
    return [bars(feet * 0.95, feet * chance.uniform(1.03, 1.14), half, steel)]

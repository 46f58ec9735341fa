"""The nacelle behind the hub, with its generator ring, coolers, masts and hoist platform."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import Shell, bars, circle, lathe, loft, rings_along_x, rounded_polygon, turns
from train.scenes.skin import DARK, GRIME, RED, Skin, random_ink
from train.scenes.turbine.grime import smear
from train.scenes.turbine.make import Make


class Nacelle(NamedTuple):
    parts: list[Shell]
    front: float
    length: float


def build_nacelle(make: Make, chance: Chance) -> Nacelle:
    front = -make.hub_back - chance.log_uniform(0.01, 0.05 if make.family in ("egg", "tube") else 0.3)
    shaft_radius = make.back_radius * chance.uniform(0.6, 0.95) * (0.75 if make.nose == "cast" else 1)
    shaft = Skin(make.paint * chance.uniform(0.1, 0.7))
    parts = [lathe([(-make.hub_back + 0.02, shaft_radius), (front - 0.2, shaft_radius)], shaft)]
    if chance.odds(0.5 if make.nose == "cast" else 0.1):  # the main flange's bolts and the brake's linkage
        ring = circle(0, shaft_radius + 0.04, chance.randint(6, 24))
        parts.append(
            bars(ring - (make.hub_back, 0, 0), ring - (0.05 - front, 0, 0), (0.03, 0.03), Skin(DARK * 2))
        )
    shade = chance.gauss(0.99, 0.025) * np.ones(3)
    if make.family != "egg" and chance.odds(0.04):
        shade = random_ink(chance) / make.paint
    if make.family == "ring":
        generator, front = _generator(make, chance, front)
        parts.append(generator)
    elif make.varied and make.family != "egg" and chance.odds(0.2):
        housing, front = _bearing_housing(make, chance, front)
        parts.append(housing)
    rings = _body(make, chance, front)
    length = front - float(rings[-1, 0, 0])
    skin = make.skin(length + 2, shade)
    _paint(skin, make, chance)
    parts += [loft(rings, skin), *_roof_fittings(make, chance, rings)]
    if make.varied and make.family != "egg" and chance.odds(0.2):
        parts.append(_railing(make, chance, rings))
    return Nacelle(parts, front, length)


def _generator(make: Make, chance: Chance, front: float) -> tuple[Shell, float]:
    radius, back = chance.triangular(1.02, 2.4, 1.15), front - chance.uniform(0.5, 1.1)
    bevel = chance.uniform(0.03, 0.25)
    skin = make.skin(3, chance.triangular(0.75, 1.05, 1))
    aside = chance.aside()
    if aside.odds(0.4):  # A gearless machine's ring can dwarf its hub, and hide most of it from behind.
        radius, bevel = aside.uniform(1.6, 2.8), aside.uniform(0.05, 0.45)
    for _ in range(aside.pick({0: 3, 1: 4, 3: 2})):
        skin.ring(aside.uniform(0.35, 0.65), aside.uniform(0.015, 0.06), aside.uniform(0.2, 0.9))
    if aside.odds(0.3):
        colour, half = RED if aside.odds(0.6) else random_ink(aside), aside.uniform(0.02, 0.06)
        for turn in (0.25, 0.75):
            skin.patch((turn - half, turn + half), (aside.uniform(0.4, 0.5), 1), colour)
    if chance.odds(0.35):
        for turn in np.linspace(0, 1, 60):
            skin.line([(turn, 0.4), (turn, 0.6)], 0.03, 0.4)
    if chance.odds(0.2):
        skin.band(0.42, 0.58, random_ink(chance))
    skin.weather(chance, make.dirt)
    profile = [
        (front, 0.4),
        (front, min(make.back_radius, radius - 0.05)),
        (front - bevel, radius),
        (back, radius),
        (back - 0.05, 0.4),
    ]
    return lathe(profile, skin, sides=make.sides(48)), back


def _bearing_housing(make: Make, chance: Chance, front: float) -> tuple[Shell, float]:
    """A neck as round as the spinner, which could pass for more of it."""
    radius, back = make.back_radius * chance.uniform(0.85, 1.05), front - chance.uniform(0.2, 1.3)
    skin = make.skin(2, chance.uniform(0.15, 0.6) if chance.odds(0.15) else 1)
    skin.weather(chance, make.dirt)
    profile = [(front, 0.4), (front, radius), (back - 0.1, radius * chance.uniform(1, 1.2))]
    return lathe(profile, skin, sides=make.sides(48)), back


def _body(make: Make, chance: Chance, front: float) -> np.ndarray:
    angles = turns(make.sides(48))
    aft = (1 - np.cos(np.linspace(0, math.pi, 20))) / 2
    round_body = make.family in ("egg", "tube") or (make.family == "ring" and chance.odds(0.6))
    length = chance.uniform(
        *{"egg": (2.6, 4.0), "ring": (2.2, 4.0), "stall": (3.5, 6)}.get(make.family, (4, 7))
    )
    if round_body:
        section = np.full_like(
            angles, make.back_radius * (1 if make.family == "egg" else chance.uniform(1, 1.2))
        )
        tail_power = chance.uniform(1.8, 2.4) if make.family == "egg" else chance.log_uniform(2.5, 30)
        taper = (1 - aft**tail_power) ** chance.uniform(0.45, 0.75)
        neck_length = chance.uniform(0.5, 1.5)
        if make.varied and make.family == "egg" and chance.odds(0.6):  # widest behind the seam, and pointed
            section, length = section * chance.uniform(1, 1.18), chance.uniform(2.2, 3.8)
            taper = (1 - aft ** chance.uniform(1.5, 2.4)) ** chance.uniform(0.5, 0.95)
    else:
        section = _walls(make, chance, angles)
        taper = (1 - chance.triangular(0, 0.4, 0) * aft**2) * (1 - aft ** chance.log_uniform(8, 80)) ** 0.25
        neck_length = chance.log_uniform(0.08, 2.0)
    neck = np.minimum(section, make.back_radius * (1 if round_body else chance.uniform(0.9, 1.15)))
    opened = np.sin(np.minimum(aft * length / neck_length, 1) * math.pi / 2)[:, None]
    radii = np.maximum((neck + (section - neck) * opened) * taper[:, None], 1e-3)
    x = front - aft * length
    rings = rings_along_x(
        np.concatenate([x[:1], x[:1], x]), np.concatenate([radii[:1] * 0.3, radii[:1], radii])
    )
    if not round_body and chance.odds(0.5):  # a belly that rises towards the tail
        rise = np.clip((front - rings[..., 0]) / length - 0.45, 0, 1) * chance.uniform(0.3, 1.3)
        rings[..., 2] -= np.minimum(rings[..., 2], 0) * rise
    return rings


def _walls(make: Make, chance: Chance, angles: np.ndarray) -> np.ndarray:
    scale = chance.uniform(0.85, 1.15) if make.family == "stall" else chance.triangular(0.9, 1.45, 1.05)
    side, roof, floor = (
        scale * chance.uniform(*limits) for limits in ((0.88, 1.12), (0.8, 1.2), (0.95, 1.35))
    )
    faces = [(0, floor), (math.pi / 2, side), (math.pi, roof), (-math.pi / 2, side)]
    for corner, height in ((math.pi / 4, floor), (3 * math.pi / 4, roof)):
        if chance.odds(0.35):
            chamfer = (side + height) * chance.uniform(0.53, 0.64)
            faces += [(corner, chamfer), (-corner, chamfer)]
    return rounded_polygon(
        angles, faces, chance.uniform(2.6, 7) if make.family == "rounded" else chance.uniform(8, 40)
    )


def _paint(skin: Skin, make: Make, chance: Chance) -> None:
    aside = chance.aside()
    if make.family in ("egg", "tube") and aside.odds(0.4):  # a band that could pass for the spinner's rim
        skin.ring(aside.uniform(0.2, 0.4), aside.uniform(0.01, 0.025), make.seam_darkness)
    if chance.odds(0.2):
        colour, half = RED if chance.odds(0.6) else random_ink(chance), chance.uniform(0.008, 0.05)
        start = chance.uniform(0.12, 0.4)
        for turn in (0.25, 0.75):
            skin.patch((turn - half, turn + half), (start, 1), colour)
    for along in np.linspace(chance.uniform(0.15, 0.35), 0.85, chance.randint(0, 5)):
        skin.ring(along, 0.014, make.seam_darkness * 0.7)
    if chance.odds(0.6):
        turn = chance.uniform(0.15, 0.33)
        for side in (turn, 1 - turn):
            skin.line([(side, 0), (side, 1)], 0.018, make.seam_darkness)
    for _ in range(chance.randint(0, 4)):
        turn, along = chance.random(), chance.uniform(0.2, 0.9)
        if chance.odds(0.5):
            skin.hatch((turn, along), (0.04, 0.05), chance)
        else:
            skin.patch(
                (turn, turn + chance.uniform(0.01, 0.05)), (along, along + chance.uniform(0.01, 0.07)), GRIME
            )
    if make.varied:
        _paint_vents(skin, chance)
    if chance.odds(0.55):
        start = chance.uniform(0.22, 0.42)
        skin.lettering(
            [0.26, 0.74], chance.uniform(0.04, 0.1), (start, start + chance.uniform(0.22, 0.42)), chance
        )
    skin.weather(chance, make.dirt)
    smear(skin, chance, make.dirt * 0.6)


def _paint_vents(skin: Skin, chance: Chance) -> None:
    if chance.odds(0.3):
        along, long = chance.uniform(0.15, 0.8), chance.uniform(0.03, 0.12)
        turn, wide = chance.uniform(0.02, 0.3), chance.uniform(0.015, 0.05)
        colour = skin.colour * chance.uniform(0.1, 0.6)
        for row in range(chance.randint(1, 3)):
            for start in turn + 1.4 * row * wide, 1 - turn - (1.4 * row + 1) * wide:
                skin.patch((start, start + wide), (along, along + long), colour)
    if chance.odds(0.12):  # a front wall in shadow, or of bare steel
        skin.band(0, chance.uniform(0.08, 0.2), skin.colour * chance.uniform(0.15, 0.7))


def _railing(make: Make, chance: Chance, rings: np.ndarray) -> Shell:
    x, side, roof = rings[chance.randint(6, 10) : 16].max(axis=1).T
    feet = np.stack([x, side * 0.75, roof - 0.1], axis=1)
    feet = np.stack([feet, feet * (1, -1, 1)])
    heads = feet + np.array([0, 0, chance.uniform(0.2, 0.7)])
    starts, ends = np.concatenate([feet, heads[:, 1:]], 1), np.concatenate([heads, heads[:, :-1]], 1)
    colour = RED if chance.odds(0.35) else make.paint * chance.uniform(0.3, 1)
    return bars(starts, ends, (0.015, 0.015), Skin(colour))


def _roof_fittings(make: Make, chance: Chance, rings: np.ndarray) -> list[Shell]:
    paint, steel = Skin(make.paint), Skin(make.paint * chance.uniform(0.3, 0.9))
    ring = rings[chance.randint(7, 10) if make.family == "egg" else chance.randint(12, 16)]
    x, side, roof = ring.max(axis=0)
    parts = []
    for _ in range(chance.randint(0, 3)):
        foot = np.array([x + chance.uniform(-0.4, 0.4), chance.uniform(-0.4, 0.4), roof - 0.2])
        head = foot + np.array([0, 0, chance.uniform(0.6, 1.4)])
        arm = np.array([0, chance.uniform(0.05, 0.4), 0])
        parts.append(
            bars([foot, head - arm - (0, 0, 0.15)], [head, head + arm - (0, 0, 0.15)], (0.018, 0.018), steel)
        )
    if chance.odds(0.4):
        parts.append(bars((x + 0.5, 0.3, roof - 0.2), (x + 0.5, 0.3, roof + 0.2), (0.06, 0.06), Skin(RED)))
    if make.family == "egg":
        return parts
    if chance.odds(0.3):  # a radiator that stands across the roof
        top, depth = roof + chance.uniform(0.6, 1.3), chance.uniform(0.1, 0.6)
        parts.append(
            bars((x, 0, roof - 0.2), (x, 0, top), (0.06, side * 0.95), Skin(DARK * chance.uniform(1.5, 6)))
        )
        parts.append(
            bars(
                [(x, y, roof - 0.5) for y in (side, -side)],
                [(x, y, top) for y in (side, -side)],
                (depth, 0.04),
                paint,
            )
        )
        parts.append(bars((x, 0, top), (x, 0, top + 0.07), (depth, side + 0.04), paint))
    elif chance.odds(0.4):
        half = (chance.uniform(0.25, 0.9), side * chance.uniform(0.3, 0.8))
        parts.append(bars((x, 0, roof - 0.3), (x, 0, roof + chance.uniform(0.1, 0.55)), half, paint))
    if chance.odds(0.16):
        parts += _hoist_platform(
            float(rings[-1, 0, 0]) + 0.8, side, roof, Skin(RED) if chance.odds(0.6) else steel
        )
    return parts


def _hoist_platform(x: float, side: float, roof: float, skin: Skin) -> list[Shell]:
    corners = np.array(
        [(x - 1.2, -side, roof), (x + 1, -side, roof), (x + 1, side, roof), (x - 1.2, side, roof)]
    )
    following = np.roll(corners, 1, axis=0)
    posts = np.linspace(corners, following, 7).reshape(-1, 3)
    heights = [np.array([0, 0, height]) for height in (0.2, 0.4, 0.6)]
    starts = np.concatenate([posts, *(corners + height for height in heights)])
    ends = np.concatenate([posts + heights[-1], *(following + height for height in heights)])
    return [
        bars(starts, ends, (0.02, 0.02), skin),
        bars((x - 0.1, 0, roof - 0.05), (x - 0.1, 0, roof + 0.03), (1.1, side), skin),
    ]

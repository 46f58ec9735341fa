"""A tubular or lattice tower, built about the z axis."""

from __future__ import annotations

import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import X_TO_Z, Shell, bars, lathe, loft, rings_along_x
from train.scenes.skin import RED, Skin
from train.scenes.turbine.foot import foot_parts
from train.scenes.turbine.grime import streak
from train.scenes.turbine.make import Make


def tower_parts(make: Make, chance: Chance, height: float, radius: float) -> list[Shell]:
    neck, outer = -chance.uniform(1.25, 1.7), radius + chance.uniform(0.02, 0.18)
    bearing = lathe(
        [(-0.4, outer), (neck, outer), (neck, 0.2)], Skin(make.paint * chance.triangular(0.6, 1.05, 1))
    )
    parts = [bearing.moved(X_TO_Z)] if chance.odds(0.6) else []
    if make.varied and chance.odds(0.7 if make.family == "egg" else 0.1):
        parts.append(_skirt(make, chance, outer))
    if chance.odds(0.25 if make.family == "stall" else 0.025):
        return [bearing.moved(X_TO_Z), _lattice(make, chance, height, radius)]
    along = np.linspace(0, 1, 14)
    depth = along**2.5
    radii = radius * (1 + depth * chance.uniform(0.5, 1.1))
    skin = make.skin(3, chance.gauss(0.98, 0.03))
    for place in np.linspace(chance.uniform(0.22, 0.4), 0.95, chance.randint(0, 7)):
        skin.ring(place, 0.008, make.seam_darkness * 0.6)
    if chance.odds(0.12):
        skin.band(0.72, 0.75, RED)
    if chance.odds(0.15):
        skin.band(0.93, 1, np.array(chance.choice(((30, 200, 235), (90, 160, 100)))))
    skin.weather(chance, make.dirt)
    if make.varied and chance.odds(make.dirt):
        streak(skin, chance, 0.2, chance.uniform(0.1, 0.4))
    if make.varied:
        parts += foot_parts(make, chance.aside(), -height, radii[-1])
    rings = rings_along_x(-0.5 - depth * (height - 0.5), radii[:, None] * np.ones(make.sides(24) + 1))
    return [*parts, loft(rings, skin, along=along).moved(X_TO_Z)]


def _skirt(make: Make, chance: Chance, radius: float) -> Shell:
    """A fairing that flares from the tower's top into the nacelle's belly."""
    rise, hem = np.linspace(0, 1, 8), -make.back_radius - chance.uniform(0.1, 0.6)
    radii = radius + chance.uniform(0.05, 0.35) * rise**2
    heights = hem + rise * (-0.6 * make.back_radius - hem)
    rings = rings_along_x(heights, radii[:, None] * np.ones(make.sides(24) + 1))
    return loft(rings, Skin(make.paint)).moved(X_TO_Z)


def _lattice(make: Make, chance: Chance, height: float, radius: float) -> Shell:
    depth = np.linspace(0, 1, 17) ** 1.4
    half = radius * 0.7 + depth**1.3 * height * 0.08
    joints = np.stack(
        [
            np.stack([x * half, y * half, -1 - depth * (height - 1)], 1)
            for x, y in ((1, 1), (1, -1), (-1, -1), (-1, 1))
        ]
    )
    beside = np.roll(joints, 1, axis=0)
    starts = np.concatenate([joints[:, :-1], joints[:, :-1], beside[:, :-1]])
    ends = np.concatenate([joints[:, 1:], beside[:, 1:], joints[:, 1:]])
    return bars(starts, ends, (0.05, 0.05), Skin(make.paint * chance.uniform(0.4, 0.85)))

"""A blade along +z: a round root that grows into an aerofoil."""

from __future__ import annotations

import math

import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import X_TO_Z, Shell, lathe, loft, rotation, turns
from train.scenes.skin import GRIME, RED, Skin
from train.scenes.turbine.grime import smear, streak
from train.scenes.turbine.make import Make


def blade_parts(make: Make, chance: Chance, length: float, seam: float) -> list[Shell]:
    """`seam` is how far from the rotor's axis the blade leaves the hub."""
    along = np.linspace(0, 1, 22)
    span = 0.3 + (length - 0.3) * along**2.2  # rings and paint crowd at the root, where the camera looks
    stubby = make.family == "stall" or (make.family == "egg" and chance.odds(0.7))
    neck = seam + (chance.uniform(0.05, 0.5) if make.family == "egg" else chance.uniform(0.3, 1.8))
    shoulder = neck + (chance.uniform(0.4, 2.2) if stubby else chance.uniform(2.5, 5.5))
    if make.varied and chance.odds(0.5 if make.family == "egg" else 0.2):
        # The blade widens from its very seam: a conical root, or a fairing that all but touches the hub.
        neck = seam + chance.uniform(-0.2, 0.15)
        shoulder = neck + chance.uniform(*(0.3, 1.2) if make.family == "egg" else (1.2, 3.5))
    grown = np.clip((span - neck) / (shoulder - neck), 0, 1)
    grown = (grown * grown * (3 - 2 * grown))[:, None]
    outboard = np.clip((span - shoulder) / (length - shoulder), 0, 1)[:, None]
    root = make.root_radius
    widest = 2 * root * (chance.uniform(1.6, 2.4) if stubby else chance.uniform(1.2, 1.85))
    chord = (2 * root + (widest - 2 * root) * grown) * (1 - 0.82 * outboard**0.8)
    chord[-1] *= 0.2
    thickness = 2 * root * (1 - 0.4 * grown) * (0.04 + 0.96 * (1 - outboard) ** 2.2)
    if make.varied and chance.odds(0.25):
        thickness *= 1 + grown * chance.uniform(0, 0.7)
    angles = turns(make.sides(28))
    aft = (1 + np.cos(angles)) / 2
    leading_edge = -root * (1 - 0.8 * outboard)
    across = thickness / 2 * np.sin(angles) * (1 + grown * (0.35 - 1.15 * aft))
    if make.varied and chance.odds(0.4):  # Some of the chord grows ahead of the pitch axis.
        leading_edge = leading_edge - (chord - 2 * root).clip(0) * chance.uniform(0, 0.45)
    chordwise = leading_edge + chord * aft
    twist = chance.uniform(0.1, 0.3) * grown * (1 - outboard) ** 2
    x = across * np.cos(twist) - chordwise * np.sin(twist)
    y = across * np.sin(twist) + chordwise * np.cos(twist)
    prebend = chance.uniform(0, 1.2) * outboard**2
    if make.varied and chance.odds(0.3):
        prebend = prebend * 2 + chance.uniform(-1, 1) * outboard**12
    rings = np.stack([x + prebend, y, span[:, None] + 0 * x], axis=-1)
    parts = [loft(rings, _paint(make, chance, np.interp((seam, seam + 1.5), span, along)), along=along)]
    if chance.odds(0.5 if make.family == "stall" else 0.18):  # a root extender's flange, or a rain collar
        place, outer = chance.uniform(seam + 0.15, max(seam + 0.3, neck)), root + chance.uniform(0.01, 0.07)
        flange = [(place, 0.3), (place, outer), (place + 0.07, outer), (place + 0.07, 0.3)]
        parts.append(lathe(flange, Skin(make.paint * chance.uniform(0.6, 1))).moved(X_TO_Z))
    feathered = make.family != "stall" and chance.odds(0.4)
    pitch = chance.gauss(math.pi / 2, 0.08) if feathered else chance.triangular(-0.1, 1.2, 0)
    return [part.moved(rotation("z", pitch)) for part in parts]


def _paint(make: Make, chance: Chance, root_zone: np.ndarray) -> Skin:
    skin = make.skin(7, chance.gauss(1, 0.015))
    for _ in range(chance.pick({0: 10, 1: 3, 2: 2, 4: 1.5})):
        start = chance.uniform(*root_zone)
        if chance.odds(0.7):
            skin.ring(start, 0.012, make.seam_darkness)
        else:
            skin.band(
                start,
                start + chance.uniform(0.004, 0.025),
                chance.tint(skin.colour, 0.06) * chance.uniform(0.4, 0.95),
            )
    if make.varied and chance.odds(0.2):  # rain deflectors, lightning bands and rows of bolts
        for _ in range(chance.randint(1, 3)):
            place = chance.triangular(root_zone[0], root_zone[1], root_zone[0])
            if chance.odds(0.5):
                skin.ring(place, chance.uniform(0.015, 0.05), chance.uniform(0.3, 0.9))
            else:
                skin.rivets((0, place), (1, place), chance.randint(20, 60))
    if chance.odds(0.05):  # a sleeve of another colour
        skin.band(0, chance.uniform(*root_zone), skin.colour * chance.uniform(0.15, 0.85))
    if chance.odds(0.3):
        skin.line([(0.5, 0), (0.5, 1)], 0.012, make.seam_darkness / 2)
    if chance.odds(0.15):
        turn = chance.random()
        skin.patch((turn, turn + 0.04), (root_zone.mean(), root_zone.mean() + 0.012), GRIME)
    if chance.odds(0.12):  # a serial number
        start = chance.uniform(*root_zone)
        skin.lettering([chance.random(), chance.random()], 0.04, (start, start + 0.025), chance)
    if chance.odds(0.2):
        skin.band(0.93, 1, RED)
        skin.band(0.8, 0.87, RED)
    if make.dirt and chance.odds(0.15 + make.dirt):
        streak(skin, chance, root_zone[0], chance.log_uniform(0.008, 0.12))
    smear(skin, chance, make.dirt * 0.5)
    skin.weather(chance, make.dirt * 0.5)
    return skin

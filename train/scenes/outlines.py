"""The shapes of what is missing from a shell, as square masks: torn ones, and neat ones."""

import math

import cv2
import numpy as np

from train.scenes.chance import Chance

SIDE_PX = 256


def torn_hole(chance: Chance) -> np.ndarray:
    """Laminate breaks along straight runs, with splinters at the corners. A blow leaves a rounder hole."""
    count = chance.choice((4, 5, 6, 8, 11, 16, 26))
    angles = (np.arange(count) + chance.arrays().uniform(-0.4, 0.4, count)) * math.tau / count
    corners = np.exp(1j * angles) * chance.arrays().uniform(chance.uniform(0.35, 0.85), 1, count)
    corners = corners.real + 1j * corners.imag * chance.triangular(0.25, 1, 0.9)
    outline = _frayed(np.append(corners, corners[0]), chance) * np.exp(1j * chance.uniform(0, math.tau))
    return _filled(0.92 * outline / np.abs(outline).max())


def lost_panel(chance: Chance) -> np.ndarray:
    """It came away along its joints, and tore on one side or more."""
    taper, tall = chance.uniform(0.3, 1), chance.uniform(0.5, 0.8)
    corners = np.array([-0.8 - 1j * tall, 0.8 - 1j * tall * taper, 0.8 + 1j * tall * taper, -0.8 + 1j * tall])
    torn = {chance.randrange(4) for _ in range(chance.randint(1, 3))}
    sides = [corners[[side, (side + 1) % 4]] for side in range(4)]
    return _filled(np.concatenate([_frayed(s, chance) if n in torn else s for n, s in enumerate(sides)]))


def torn_across(chance: Chance, roughness: float) -> np.ndarray:
    """The right half is gone. Splinters run from left to right, as a blade's fibres do."""
    count = chance.choice((5, 9, 16, 30, 60))
    down = np.sort(np.r_[-1.1, chance.arrays().uniform(-1, 1, count), 1.1])
    splinters = chance.arrays().laplace(0, 0.3, len(down)) + chance.gauss(0, 0.6) * down
    edge = _frayed(np.clip(roughness * splinters, -0.7, 0.7) + 1j * down, chance, roughness)
    return _filled(np.r_[edge, 2 + 2j, 2 - 2j])


def superellipse(angles: np.ndarray, power: float) -> np.ndarray:
    """Points in the complex plane: on a circle for a power of 2, and ever nearer a square above that."""
    circle = np.exp(1j * angles)
    return circle / (abs(circle.real) ** power + abs(circle.imag) ** power) ** (1 / power)


def neat_outline(chance: Chance, points: int = 49) -> np.ndarray:
    """A closed ellipse or rounded rectangle in the complex plane, from -1 to 1."""
    shape = superellipse(np.linspace(0, math.tau, points), chance.choice((2, 2, 4, 12)))
    return shape.real + 1j * shape.imag * chance.choice((1, chance.uniform(0.5, 1)))


def neat_hole(outline: np.ndarray) -> np.ndarray:
    return _filled(0.9 * outline)


def _frayed(path: np.ndarray, chance: Chance, amount: float = 1.0) -> np.ndarray:
    roughness, generator = amount * chance.log_uniform(0.04, 0.25), chance.arrays()
    for _ in range(3):
        kinks = generator.laplace(0, roughness, len(path) - 1).clip(-0.45, 0.45)
        middles = path[:-1] + np.diff(path) * (0.5 + 1j * kinks)
        path = np.append(np.stack([path[:-1], middles], 1).ravel(), path[-1])
    return path


def _filled(path: np.ndarray) -> np.ndarray:
    points = ((np.c_[path.real, path.imag] + 1) * SIDE_PX * 4).astype(np.int32)
    return cv2.fillPoly(np.zeros((SIDE_PX, SIDE_PX), np.uint8), [points], (255,), shift=3)

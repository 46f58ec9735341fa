"""What the last frame's mask might have been: moved, warped, and now and then plainly wrong."""

import math

import cv2
import numpy as np

from edge.imaging.picture import Pixels
from train.scenes.chance import Chance

GRID = 32


def last_mask(coverage: Pixels, seen: Pixels, chance: Chance) -> Pixels:
    """0 or 255, within the frame that is `seen`. With no hub in view it is a false one, to let go of."""
    side = len(coverage)
    jerk = 0.02 if chance.odds(0.7) else 0.09
    matrix = cv2.getRotationMatrix2D(
        (side / 2, side / 2), chance.gauss(0, 3), math.exp(chance.gauss(0, jerk))
    )
    matrix = matrix + np.array([(0, 0, chance.gauss(0, jerk) * side) for _ in "xy"])
    moved = cv2.warpAffine(coverage, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
    grid = cv2.resize(moved, (GRID, GRID), interpolation=cv2.INTER_AREA)
    is_empty = not cv2.countNonZero(coverage)
    if chance.odds(0.65 if is_empty else 0.2):
        _remnant(grid, seen, chance)
    elif is_empty:
        _blot(grid, (0.3, 0.85), 255, chance)
    for _ in range(chance.choice((0, 0, 0, 0, 1, 2))):
        _blot(grid, (0.1, 0.55), 255 if chance.odds(0.55) else 0, chance)
    wobble = np.frombuffer(chance.randbytes(25), np.uint8).reshape(5, 5)
    strength = chance.uniform(0, 0.8)
    grid = cv2.addWeighted(
        cv2.blur(grid, (3, 3)), 1, cv2.resize(wobble, (GRID, GRID)), strength, -128 * strength
    )
    return cv2.min(cv2.threshold(cv2.resize(grid, (side, side)), 127, 255, cv2.THRESH_BINARY)[1], seen)


def _blot(grid: Pixels, sizes: tuple[float, float], level: int, chance: Chance) -> None:
    centre = [chance.uniform(0.15, 0.85) * GRID for _ in "xy"]
    axes = [chance.uniform(*sizes) * GRID for _ in "xy"]
    cv2.ellipse(grid, (centre, axes, chance.uniform(0, 180)), (level,), -1)


def _remnant(grid: Pixels, seen: Pixels, chance: Chance) -> None:
    """What a hub leaves along the frame's edge as the camera pans off it."""
    x, y, width, height = (value * GRID / len(seen) for value in cv2.boundingRect(seen))
    across, along = chance.choice((0, 1)), chance.random()
    depth, length = chance.uniform(0.15, 0.8), chance.uniform(0.5, 2.5)
    if chance.odds(0.5):
        oval = (x + across * width, y + along * height), (depth * width, length * height)
    else:
        oval = (x + along * width, y + across * height), (length * width, depth * height)
    cv2.ellipse(grid, (*oval, chance.gauss(0, 20)), (255,), -1)

"""Heaps of shaded shapes. A hub is round and has limbs, but so do petals, pipes and people."""

import math

import cv2
import numpy as np

from edge.imaging.box import Box
from train.scenes.chance import Chance


def generate_clutter(seed: int, size: tuple[int, int]) -> np.ndarray:
    """A BGR picture of (width, height) `size`. Many shapes are small and few are large, as in photos."""
    chance = Chance(f"clutter {seed}")
    palette = [_colour(chance) for _ in range(chance.randint(2, 9))]
    canvas: np.ndarray = np.full((size[1], size[0], 3), palette[0], np.float32)
    sun = chance.uniform(0, math.tau)
    for _ in range(chance.randint(1, 4)):
        # Farther layers are out of focus.
        canvas = cv2.GaussianBlur(canvas, (0, 0), chance.log_uniform(0.4, 5))
        smallest = chance.log_uniform(0.012, 0.12) * size[0]
        for _ in range(round(chance.log_uniform(0.3, 2.5) * size[0] / smallest)):
            radius = min(smallest / math.sqrt(1 - chance.random()), 0.4 * size[0])
            _lay(canvas, _silhouette(chance, round(radius)), np.array(chance.choice(palette)), sun, chance)
    return canvas.clip(0, 255).astype(np.uint8)


def _colour(chance: Chance) -> np.ndarray:
    return chance.tint((1, 1, 1), chance.choice((0.03, 0.2, 0.6))) * chance.uniform(30, 235)


def _silhouette(chance: Chance, radius: int) -> np.ndarray:
    """An oval, a shard, or a few ovals that overlap."""
    shape = np.zeros((2 * radius + 1,) * 2, np.uint8)
    if chance.odds(0.3):
        corners = [[chance.randint(1, 2 * radius - 1) for _ in "xy"] for _ in range(chance.randint(3, 6))]
        return cv2.fillConvexPoly(shape, cv2.convexHull(np.array(corners, np.int32)), (255,), cv2.LINE_AA)
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        length = radius * chance.uniform(0.4, 0.95)
        x, y = (radius + (radius - length) * chance.uniform(-1, 1) for _ in "xy")
        oval = (x, y), (2 * length, 2 * length * chance.log_uniform(0.08, 1)), chance.uniform(0, 180)
        cv2.ellipse(shape, oval, (255,), -1, cv2.LINE_AA)
    return shape


def _lay(canvas: np.ndarray, shape: np.ndarray, colour: np.ndarray, sun: float, chance: Chance) -> None:
    side, frame = len(shape), Box(0, 0, *canvas.shape[1::-1])
    box = Box.around((chance.uniform(0, frame.width), chance.uniform(0, frame.height)), side, side)
    cover = shape.astype(np.float32) / 255
    dome = cv2.blur(cv2.blur(cover, (side // 5 + 1,) * 2), (side // 5 + 1,) * 2)
    slope_y, slope_x = np.gradient(dome * side / 4)
    light = chance.uniform(0.7, 1.15) + chance.uniform(0, 0.5) * (
        math.cos(sun) * slope_x + math.sin(sun) * slope_y + dome - 1
    )
    if chance.odds(0.4):
        cells = chance.randint(2, 30), chance.randint(2, 30)
        light *= 1 + chance.uniform(0, 0.25) * chance.noise((side, side), cells)
    seen = box.intersect(frame)
    own = Box(seen.x - box.x, seen.y - box.y, seen.width, seen.height).slices
    beneath = canvas[seen.slices] * (1 - chance.uniform(0, 0.4) * dome[own][..., None])
    canvas[seen.slices] = beneath + cover[own][..., None] * (light[own][..., None] * colour - beneath)

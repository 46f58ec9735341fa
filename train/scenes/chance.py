"""Seeded random choices and noise fields."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from typing import TypeVar

import cv2
import numpy as np

from edge.imaging.box import Box

Option = TypeVar("Option")


class Chance(random.Random):
    def odds(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, weights: Mapping[Option, float]) -> Option:
        return self.choices(list(weights), list(weights.values()))[0]

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def square_in(self, frame: Box, share: float) -> Box:
        """Anywhere in `frame`, and `share` of its short side."""
        side = max(1, round(min(frame.width, frame.height) * share))
        return Box(self.randint(0, frame.width - side), self.randint(0, frame.height - side), side, side)

    def aside(self) -> Chance:
        """Further choices that use up none of this one's, so that a seed keeps the rest of its scene."""
        return Chance(f"aside {self.getstate()}")

    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(63))

    def tint(self, bgr: tuple[float, float, float] | np.ndarray, spread: float) -> np.ndarray:
        return np.array([channel * self.gauss(1, spread) for channel in bgr], np.float32)

    def noise(
        self, size: tuple[int, int], cells: tuple[int, int], octaves: int = 3, roughness: float = 0.55
    ) -> np.ndarray:
        """Fractal noise that tiles, of deviation 1. `cells` counts its largest blobs across and down."""
        generator = self.arrays()
        field: np.ndarray = generator.standard_normal(cells[::-1], np.float32)
        for octave in range(1, octaves):
            if field.shape[0] >= size[1] and field.shape[1] >= size[0]:
                break
            field = cv2.pyrUp(_wrap(field))[4:-4, 4:-4]
            field = field + generator.standard_normal(field.shape, np.float32) * (0.7 * roughness**octave)
        field = (field - field.mean()) / (field.std() + 1e-6)
        rim_x, rim_y = (round(2 * size[0] / field.shape[1]), round(2 * size[1] / field.shape[0]))
        field = cv2.resize(_wrap(field), (size[0] + 2 * rim_x, size[1] + 2 * rim_y))
        return field[rim_y : rim_y + size[1], rim_x : rim_x + size[0]]


def _wrap(field: np.ndarray) -> np.ndarray:
    return cv2.copyMakeBorder(field, 2, 2, 2, 2, cv2.BORDER_WRAP)

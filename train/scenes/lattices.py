"""Cranes and masts against the sky. The even grey between their limbs can pass for a hub's paint."""

import cv2
import numpy as np

from train.scenes.chance import Chance
from train.scenes.skin import blend, flat


def generate_lattices(seed: int, size: tuple[int, int]) -> np.ndarray:
    chance = Chance(f"lattices {seed}")
    sky = flat(chance.tint((1, 1, 1), chance.choice((0.02, 0.08, 0.15))) * chance.uniform(110, 235), size)
    clouds = chance.noise(size, (chance.randint(2, 7), chance.randint(2, 7)), 5) * chance.log_uniform(
        0.03, 0.5
    )
    picture = blend(sky, chance.tint((1, 1, 1), 0.02) * chance.uniform(130, 255), clouds + 0.2)
    colour = (chance.tint((1, 1, 1), chance.choice((0.03, 0.5))) * chance.uniform(30, 220)).tolist()
    start, heading = complex(chance.uniform(0.2, 0.8) * size[0], size[1]), -1j
    half = size[0] * chance.log_uniform(0.005, 0.06)
    for _ in range(chance.randint(0, 3)):
        length = size[1] * chance.uniform(0.4, 0.9)
        spine = start + heading * np.arange(0, length, 2 * half)
        side = 1j * heading * half
        for line in spine + side, spine - side, spine + side * (-1) ** np.arange(len(spine)):
            points = np.c_[line.real, line.imag].astype(np.int32)
            cv2.polylines(picture, [points], False, colour, max(1, round(half / 5)), cv2.LINE_AA)
        start, heading = spine[-1], np.exp(1j * chance.uniform(0, 2 * np.pi))
        start -= heading * length * chance.uniform(0, 0.4)
    return picture

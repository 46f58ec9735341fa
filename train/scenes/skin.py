"""The paint on a part: a picture wrapped round it, with seams, hatches, lettering and dirt."""

from __future__ import annotations

import math
import string

import cv2
import numpy as np

from train.scenes.chance import Chance

DARK = np.array([28, 27, 27], np.float32)
RUST = np.array([40, 85, 150], np.float32)
GRIME = np.array([70, 82, 90], np.float32)
RED = np.array([45, 45, 200], np.float32)
_INKS = (
    (130, 60, 20),
    (170, 100, 20),
    (40, 40, 190),
    (60, 130, 30),
    (40, 40, 40),
    (140, 140, 10),
    (20, 120, 235),
)
_SUBPIXEL_BITS = 4


def blend(picture: np.ndarray, colour: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """An 8-bit picture with one colour, or another picture, laid over it; `cover` is clipped to 0..1."""
    cover = np.clip(cover, 0, 1).astype(np.float32, copy=False)
    over = colour if colour.ndim == 3 else flat(colour, cover.shape[::-1])
    return cv2.blendLinear(over, picture, cover, 1 - cover)


def flat(colour: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    row = np.full((1, size[0], 3), np.clip(colour, 0, 255), np.uint8)
    return np.repeat(row, size[1], axis=0)


def random_ink(chance: Chance) -> np.ndarray:
    return chance.tint(chance.choice(_INKS), 0.15)


class Skin:
    """Places are (turn, along): 0..1 round the part, and 0..1 from its first ring to its last."""

    def __init__(self, colour: np.ndarray, length: float = 0, px_per_unit: float = 1) -> None:
        self.colour = colour
        self.px_per_unit = px_per_unit
        self.size = (max(8, round(math.tau * px_per_unit)), max(4, round(length * px_per_unit)))
        self.bgr = flat(colour, self.size)

    def line(self, places: np.ndarray | list, width: float, darkness: float) -> None:
        width_px = width * self.px_per_unit
        ink = self.colour * (1 - darkness * min(1, width_px / 1.3))  # finer than a pixel means fainter
        points = (np.asarray(places) * self.size * 2**_SUBPIXEL_BITS).astype(np.int32)
        thickness = max(1, round(width_px - 0.5))
        cv2.polylines(self.bgr, [points], False, ink.tolist(), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def ring(self, along: float, width: float, darkness: float) -> None:
        self.line([(0, along), (1, along)], width, darkness)

    def rivets(
        self, start: tuple[float, float], end: tuple[float, float], count: int, width: float = 0.025
    ) -> None:
        for place in np.linspace(start, end, count):
            self.line([place, place], width, 0.55)

    def hatch(self, centre: tuple[float, float], half: tuple[float, float], chance: Chance) -> None:
        self.line(_rounded(centre, half, chance), chance.uniform(0.008, 0.025), chance.uniform(0.15, 0.7))

    def hole(self, centre: tuple[float, float], half: tuple[float, float], chance: Chance) -> None:
        points = (_rounded(centre, half, chance) * self.size).astype(np.int32)
        cv2.fillPoly(self.bgr, [points], (self.colour * chance.uniform(0.1, 0.5)).tolist(), cv2.LINE_AA)

    def patch(self, turns: tuple[float, float], along: tuple[float, float], colour: np.ndarray) -> None:
        self._region(turns, along)[:] = np.clip(colour, 0, 255)

    def band(self, start: float, end: float, colour: np.ndarray) -> None:
        self.patch((0, 1), (start, end), colour)

    def lettering(
        self, turns: list[float], height: float, along: tuple[float, float], chance: Chance
    ) -> None:
        """A made-up maker's name, running along the part at each turn."""
        word = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 8)))
        word = word.upper() if chance.odds(0.6) else word.title()
        stencil: np.ndarray = np.zeros((48, 400), np.uint8)
        cv2.putText(
            stencil, word, (48, 36), chance.choice((0, 2, 4)), 1.2, 255, chance.randint(2, 4), cv2.LINE_AA
        )
        if chance.odds(0.5):
            cv2.circle(stencil, (24, 24), 17, 255, chance.choice((-1, 5)))
        x, y, width, tall = cv2.boundingRect(stencil)
        stencil = cv2.rotate(stencil[y : y + tall, x : x + width], cv2.ROTATE_90_CLOCKWISE)
        ink = random_ink(chance)
        for turn in turns:
            region = self._region((turn - height / 2, turn + height / 2), along)
            if region.size:
                upright = stencil if turn < 0.5 else stencil[::-1, ::-1]
                cover = cv2.resize(upright, region.shape[1::-1], interpolation=cv2.INTER_AREA)
                region[:] = blend(region, ink, cover / np.float32(255))

    def stain(self, colour: np.ndarray, cover: np.ndarray) -> None:
        self.bgr = blend(self.bgr, colour, cv2.resize(cover.astype(np.float32), self.size))

    def weather(self, chance: Chance, dirt: float) -> None:
        """Mottling and streaks, and on a dirty part, blotches of rust or grease."""
        cells = chance.choice(((6, 4), (24, 2), (4, 10)))
        self.stain(GRIME, (chance.noise((96, 64), cells, 4, 0.7) + 0.3) * (0.012 + 0.12 * dirt))
        if chance.odds(dirt):
            blotches = chance.noise(self.size, (chance.randint(6, 24), 5), 5, 0.75) - chance.uniform(1.1, 2.4)
            self.stain(chance.choice((RUST, GRIME)), np.minimum(blotches * chance.uniform(0.5, 2), 0.8))

    def _region(self, turns: tuple[float, float], along: tuple[float, float]) -> np.ndarray:
        left, right = (max(0, round(turn * self.size[0])) for turn in turns)
        top, bottom = (max(0, round(place * self.size[1])) for place in along)
        return self.bgr[top:bottom, left:right]


def _rounded(centre: tuple[float, float], half: tuple[float, float], chance: Chance) -> np.ndarray:
    angles = np.linspace(0, math.tau, 25)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.sign(circle) * np.abs(circle) ** chance.choice((1, 0.4, 0.15)) * half + centre

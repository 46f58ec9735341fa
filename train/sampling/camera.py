"""What light, lens, sensor and codec do to a picture."""

import math
from functools import cache

import cv2
import numpy as np

from edge.imaging.picture import Pixels
from train.scenes.chance import Chance

LEVELS = np.linspace(0, 1, 256, dtype=np.float32)[:, None]
LUMA_BGR = np.array([0.114, 0.587, 0.299], np.float32)
NOISE_SIDE_PX = 1024


def recolour(pixels: Pixels, chance: Chance) -> Pixels:
    """Exposure, white balance, contrast, haze and saturation."""
    balance = np.exp([chance.gauss(0, 0.05) for _ in range(3)])
    if chance.odds(0.1):
        balance *= np.array([0.75, 0.95, 1.15]) ** chance.uniform(-1, 1.5)
    curve = LEVELS ** chance.log_uniform(0.65, 1.55) * balance * math.exp(chance.gauss(0, 0.2))
    if chance.odds(0.25):
        haze = chance.uniform(0, 0.55)
        curve = curve * (1 - haze) + haze * chance.uniform(0.55, 0.95)
    elif chance.odds(0.25):
        curve = (curve - 0.5) * chance.uniform(1, 1.5) + 0.5
    pixels = cv2.LUT(pixels, (curve.clip(0, 1) * 255).astype(np.uint8)[None])
    saturation = chance.uniform(0.5, 1.5) if chance.odds(0.95) else 0.0
    mixing = saturation * np.eye(3) + (1 - saturation) * LUMA_BGR
    return cv2.transform(pixels, mixing[chance.sample(range(3), 3)] if chance.odds(0.08) else mixing)


def degrade(pixels: Pixels, chance: Chance, most_enlargement: float) -> Pixels:
    """Blur, noise and codec damage, at the size a small hub really had before its window was enlarged."""
    height, width = pixels.shape[:2]
    enlargement = chance.log_uniform(1, most_enlargement) if chance.odds(0.5) else 1
    small = round(width / enlargement), round(height / enlargement)
    if enlargement > 2:
        pixels = cv2.blur(pixels, (2 * int(enlargement / 2) + 1,) * 2)
    pixels = cv2.resize(pixels, small)
    effect = chance.random()
    if effect < 0.15:
        pixels = cv2.GaussianBlur(pixels, (5, 5), chance.uniform(0.4, 1.3))
    elif effect < 0.2:
        pixels = cv2.blur(pixels, chance.choice([(1, 3), (3, 1), (1, 5), (5, 1)]))
    elif effect < 0.32:  # Cameras and editors lift local contrast.
        amount = chance.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (15, 15)), -amount, 0)
    elif effect < 0.47:
        amount = chance.uniform(0.3, 1.5)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (3, 3)), -amount, 0)
    if chance.odds(0.35):
        x, y = (chance.randrange(NOISE_SIDE_PX - side) for side in small)
        strength = chance.uniform(1, 7) / 32
        pixels = cv2.addWeighted(
            pixels, 1, _noise()[y : y + small[1], x : x + small[0]], strength, -128 * strength
        )
    if chance.odds(0.45):
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(30, 92)])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return cv2.resize(pixels, (width, height))


@cache
def _noise() -> Pixels:
    noise = np.random.default_rng(0).normal(128, 32, (NOISE_SIDE_PX, NOISE_SIDE_PX, 3))
    return noise.clip(0, 255).astype(np.uint8)

"""What a camera and its encoder do to a patch."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import Pixels
from edge.vision.inspection.scanner import PAINT_LEVEL


def as_filmed(bgr: Pixels, rng: Generator) -> Pixels:
    """Smear, softness or sharpening, the tone curve with warm sun and cool shade, noise and compression."""
    side = len(bgr)
    if rng.random() < 0.2:  # as a small hub is enlarged
        small = cv2.resize(bgr, (round(side / rng.uniform(1.3, 2.3)),) * 2, interpolation=cv2.INTER_LINEAR)
        bgr = cv2.resize(cv2.blur(small, (2, 2)) if rng.random() < 0.3 else small, (side, side))
    elif rng.random() < 0.08:
        bgr = cv2.blur(bgr, (int(rng.choice([3, 5])), 1))
    if rng.random() < 0.7:
        soft = cv2.GaussianBlur(bgr, (5, 5), rng.uniform(0.4, 1.3))
        bgr = soft if rng.random() < 0.7 else cv2.addWeighted(bgr, 1.9, soft, -0.9, 0)
    gammas = np.exp(rng.normal(0.08, 0.26) + rng.normal(0, 0.06) * np.array([-1, 0, 1]))
    black = rng.uniform(0, 50) * (rng.random() < 0.35)
    curves = PAINT_LEVEL * ((np.arange(256)[:, None, None] - black).clip(0) / (PAINT_LEVEL - black)) ** gammas
    bgr = cv2.LUT(bgr, curves.clip(0, 255).astype(np.uint8))
    saturation = np.exp(rng.normal(0, 0.22))
    bgr = cv2.transform(bgr, saturation * np.eye(3) + (1 - saturation) / 3)
    if rng.random() < 0.3:
        grain = np.frombuffer(rng.bytes(bgr.size), np.uint8).reshape(bgr.shape)
        amount = rng.uniform(0.01, 0.07)
        bgr = cv2.addWeighted(bgr, 1, grain, amount, -128 * amount)
    if rng.random() < 0.6:
        jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 95))])[1]
        bgr = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return bgr

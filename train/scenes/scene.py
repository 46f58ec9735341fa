"""Whole pictures, as a camera would give them."""

from __future__ import annotations

from typing import Literal

import cv2
import numpy as np

from train.scenes.backgrounds import generate_background
from train.scenes.camera import Camera
from train.scenes.chance import Chance
from train.scenes.cutout import Placement, render_cutout
from train.scenes.landscape import Landscape
from train.scenes.raycast import Layer
from train.scenes.skin import blend

_BACKGROUND_WIDTH_PX = 640  # enlarged to the frame, it looks out of focus, as it does behind a near subject


def render_scene(
    seed: int,
    size: tuple[int, int] = (512, 384),
    background: np.ndarray | None = None,
    *,
    hub_px: float | None = None,
    framing: Placement | Literal["no turbine"] | None = None,
    clean: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture and its hub mask of 0 and 255. The keywords are those of `render_cutout`."""
    bgr = (
        generate_background(seed, size)
        if background is None
        else cv2.resize(background, size, interpolation=cv2.INTER_AREA)
    )
    hub = np.zeros(size[::-1], np.uint8)
    if framing != "no turbine":
        cutout = render_cutout(seed, size, hub_px, framing, clean)
        bgr = blend(bgr, cutout.bgr, cutout.alpha / np.float32(255))
        hub[cutout.hub > 127] = 255
    return _photograph(bgr, Chance(f"camera {seed}")), hub


def in_landscape(layer: Layer, landscape: Landscape, camera: Camera) -> np.ndarray:
    shrink = min(1, _BACKGROUND_WIDTH_PX / camera.size[0])
    background = cv2.resize(landscape.view(camera.scaled(shrink)), camera.size)
    clear = cv2.cvtColor(255 - cv2.extractChannel(layer.bgra, 3), cv2.COLOR_GRAY2BGR)
    return cv2.add(
        cv2.cvtColor(layer.bgra, cv2.COLOR_BGRA2BGR), cv2.multiply(background, clear, scale=1 / 255)
    )


def _photograph(bgr: np.ndarray, chance: Chance) -> np.ndarray:
    blurred = cv2.GaussianBlur(bgr, (0, 0), chance.log_uniform(0.35, 1.2))
    noise = chance.arrays().standard_normal(bgr.shape, np.float32) * chance.log_uniform(0.5, 4)
    noisy = cv2.add(blurred, noise, dtype=cv2.CV_8U)
    jpeg = cv2.imencode(".jpg", noisy, (cv2.IMWRITE_JPEG_QUALITY, chance.randint(45, 95)))[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))

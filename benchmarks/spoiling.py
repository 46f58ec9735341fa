"""Ways to spoil a picture, each in steps from slight to severe."""

import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture, Pixels
from edge.video.files import read_video

PAN_FRAMES = 9

Spoiler = Callable[[Pixels, float], Pixels | Frame]


def smear(pixels: Pixels, length_px: float, degrees: float) -> Pixels:
    side = int(length_px) | 1
    streak = np.zeros((side, side), np.float32)
    streak[side // 2] = 1
    streak = cv2.warpAffine(streak, cv2.getRotationMatrix2D((side // 2,) * 2, degrees, 1), (side, side))
    return cv2.filter2D(pixels, -1, streak / streak.sum())


def defocus(pixels: Pixels, sigma_px: float) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), sigma_px)


def haze(pixels: Pixels, share: float, grey: int) -> Pixels:
    return cv2.convertScaleAbs(pixels, alpha=1 - share, beta=share * grey)


def exposure(pixels: Pixels, gain: float) -> Pixels:
    return jpeg(cv2.convertScaleAbs(pixels, alpha=gain), 92)


def noise(pixels: Pixels, sigma: float) -> Pixels:
    grain = np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    return jpeg(cv2.add(pixels, grain * sigma, dtype=cv2.CV_8U), 92)


def jpeg(pixels: Pixels, quality: float) -> Pixels:
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(quality)])[1], 1)


def h264(pixels: Pixels, rate_factor: float) -> Frame:
    """The end of a short pan, read back as any video is. The picture's sides must be even."""
    pan = b"".join(np.roll(pixels, (step, 3 * step), (0, 1)).tobytes() for step in range(-PAN_FRAMES, 1))
    options = f"-f rawvideo -pix_fmt bgr24 -s {pixels.shape[1]}x{pixels.shape[0]} -i - -pix_fmt yuv420p"
    options += f" -c:v libx264 -preset veryfast -tune zerolatency -threads 1 -crf {rate_factor}"
    with TemporaryDirectory() as folder:
        path = Path(folder) / "pan.mp4"
        subprocess.run(["ffmpeg", "-v", "error", *options.split(), path], input=pan, check=True)
        return list(read_video(path))[-1]


def as_frame(spoiled: Pixels | Frame) -> Frame:
    return spoiled if isinstance(spoiled, Frame) else Frame(0, PackedPicture(spoiled), 0.0)


SPOILERS: dict[str, tuple[Spoiler, tuple[float, ...]]] = {
    "nothing, but shifted by px": (lambda pixels, shift: np.roll(pixels, (shift, shift), (0, 1)), (3, 6)),
    **{f"smear at {n}°, px": (partial(smear, degrees=n), (3, 5, 7, 9, 13, 25)) for n in (0, 65, 90, 135)},
    "defocus, sigma in px": (defocus, (1, 1.5, 2, 3, 5)),
    "grey haze, share": (partial(haze, grey=128), (0.2, 0.35, 0.5, 0.7)),
    "white haze, share": (partial(haze, grey=220), (0.2, 0.35, 0.5, 0.7)),
    "darkness, gain": (exposure, (0.5, 0.35, 0.25, 0.15)),
    "glare, gain": (exposure, (1.3, 1.6, 2, 3)),
    "noise, sigma": (noise, (4, 8, 12, 20, 35)),
    "JPEG, quality": (jpeg, (50, 30, 20, 10, 5)),
    "H.264, rate factor": (h264, (23, 28, 33, 38, 45)),
}

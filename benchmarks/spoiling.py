"""Ways to spoil a picture, each in steps from slight to severe."""

import subprocess
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from edge.imaging.picture import Pixels

Spoiler = Callable[[Pixels, float], Pixels]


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


def h264(pixels: Pixels, quantiser: float) -> Pixels:
    """One keyframe. The picture's sides must be even."""
    raw, size = "-f rawvideo -pix_fmt bgr24", f"{pixels.shape[1]}x{pixels.shape[0]}"
    encode = f"{raw} -s {size} -i - -c:v libx264 -preset veryfast -qp {quantiser} -pix_fmt yuv420p -f h264 -"
    data = pixels.tobytes()
    for options in encode, f"-f h264 -i - {raw} -":
        command = ["ffmpeg", "-v", "error", *options.split()]
        data = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    return np.frombuffer(data, np.uint8).reshape(pixels.shape)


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
    "H.264, quantiser": (h264, (33, 39, 45, 51)),
}

"""What both methods know of a pixel: its colour, and how rough its surroundings are."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.picture import Picture

WIDTH_PX = 192
Floats = NDArray[np.float32]


def features_of(picture: Picture) -> Floats:
    """Height x width x (L, a, b, roughness) of the reduced picture, all in Lab's units."""
    scale = WIDTH_PX / picture.box.long_side
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    lab = cv2.cvtColor(picture.bgr(picture.box, size).astype(np.float32) / 255, cv2.COLOR_BGR2Lab)
    roughness = cv2.blur(np.abs(cv2.Laplacian(lab[..., 0], cv2.CV_32F)), (3, 3))
    return np.dstack([lab, 4 * np.log1p(roughness)]).astype(np.float32)

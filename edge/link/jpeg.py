"""The pictures that travel on the link."""

import cv2
import numpy as np

from edge.imaging.picture import Picture, Pixels

PREVIEW_QUALITY = 55
MAX_EVIDENCE_BYTES = 2**19


def preview_jpeg(picture: Picture, side: int) -> bytes:
    return _compress(picture.reduced(picture.box, side), PREVIEW_QUALITY)


def fitted_evidence(jpeg: bytes) -> bytes:
    """Halved until it fits in a message: a finding too large to fetch would hold up all later ones."""
    while len(jpeg) > MAX_EVIDENCE_BYTES:
        pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_2)
        jpeg = b"" if pixels is None else _compress(pixels, 85)
    return jpeg


def _compress(pixels: Pixels, quality: int) -> bytes:
    options = cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1
    return cv2.imencode(".jpg", pixels, options)[1].tobytes()

"""LabelMe: a JSON file beside each photo."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path, PureWindowsPath

import cv2
import msgspec
import numpy as np

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from train.labels.folder import PhotoIndex
from train.labels.shapes import LabelledPhoto, Shape, Size, box_shape, polygon_pixels

CIRCLE = np.exp(2j * np.pi * np.arange(180) / 180)


class _LabelmeShape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    mask: bytes | None = None
    """A PNG that starts at the first point."""


class _LabelmeFile(msgspec.Struct, rename="camel"):
    shapes: list[_LabelmeShape]
    image_path: str
    image_width: int | None = None
    image_height: int | None = None


def read_labelme(path: Path, photos: PhotoIndex) -> Iterator[LabelledPhoto]:
    try:
        file = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_LabelmeFile, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HubwatchError(f"{path} is not LabelMe JSON in UTF-8 ({error}): mend or remove it") from error
    # People rename a photo and its labels together, which leaves the name inside stale.
    named = Path(path.name) if path.stem in photos else PureWindowsPath(file.image_path)
    size = (file.image_width, file.image_height) if file.image_width and file.image_height else None
    yield LabelledPhoto(photos.find(named, path), path, size, partial(_shapes, path, file.shapes))


def _shapes(path: Path, shapes: list[_LabelmeShape], size: Size) -> Iterator[Shape]:
    for shape in (shape for shape in shapes if shape.points):
        kind, points = (shape.shape_type or "polygon").strip().lower(), np.array(shape.points)
        if kind == "polygon":
            yield Shape(shape.label, polygon_pixels(points, size, path))
        elif kind == "circle":
            rim = CIRCLE * np.hypot(*(points[-1] - points[0]))
            yield Shape(shape.label, polygon_pixels(points[0] + np.c_[rim.real, rim.imag], size, path))
        elif kind == "mask" and shape.mask:
            yield Shape(shape.label, _placed(shape.mask, points[0].astype(int), size, path))
        else:
            yield box_shape(shape.label, points.min(0), points.max(0) + (kind != "rectangle"), size, path)


def _placed(png: bytes, corner: Pixels, size: Size, path: Path) -> Pixels:
    patch = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
    if patch is None:
        raise HubwatchError(f"a mask in {path} is damaged: draw it again")
    return cv2.warpAffine(patch, np.c_[np.eye(2), corner], size, flags=cv2.INTER_NEAREST)

"""What every label format is read into."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pycocotools import mask as coco_masks

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels

Size = tuple[int, int]
"""(width, height)"""


@dataclass(frozen=True)
class Shape:
    name: str
    pixels: Pixels
    """Of the picture's size, and not zero within the shape."""
    is_outline: bool = True
    """False for a box, a line or a point, which cannot train a segmentation."""
    is_default: bool = False
    """It has no name, only the number that its format gives to a lone class."""


@dataclass(frozen=True)
class LabelledPhoto:
    photo: Path
    labels: Path
    size: Size | None
    """What the labels say the photo's size is."""
    shapes: Callable[[Size], Iterable[Shape]]
    site: str = ""
    is_proportional: bool = False
    """The shapes are shares of the upright photo, even where `size` is that of the photo on its side."""


def polygon_pixels(points: ArrayLike, size: Size, labels: Path) -> Pixels:
    """The pixels whose centres lie within a polygon of (x, y) corners, as COCO counts them."""
    corners = np.asarray(points, float).reshape(-1, 2)
    if not (np.abs(corners / size - 0.5) < 1).all():
        raise HubwatchError(
            f"{labels} has a shape far outside its {size[0]}x{size[1]} photo: "
            "check that the labels were drawn on photos of this size"
        )
    if len(corners) < 3:
        return np.zeros(size[::-1], np.uint8)
    return coco_masks.decode(coco_masks.frPyObjects([corners.ravel().tolist()], size[1], size[0]))[..., 0]


def box_shape(name: str, corner: ArrayLike, opposite: ArrayLike, size: Size, labels: Path) -> Shape:
    (left, top), (right, bottom) = np.asarray(corner), np.asarray(opposite)
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return Shape(name, polygon_pixels(corners, size, labels), is_outline=False)


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()]

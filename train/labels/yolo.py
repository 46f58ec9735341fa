"""YOLO: a text file for each photo, with a class number and corners from 0 to 1 on each line."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from edge.errors import HubwatchError
from train.labels.folder import PhotoIndex
from train.labels.names import LabelMap
from train.labels.shapes import LabelledPhoto, Shape, Size, box_shape, polygon_pixels, read_lines


def read_yolo(path: Path, photos: PhotoIndex, names: LabelMap) -> Iterator[LabelledPhoto]:
    yield LabelledPhoto(photos.find(Path(path.name), path), path, None, partial(_shapes, path, names))


def _shapes(path: Path, names: LabelMap, size: Size) -> Iterator[Shape]:
    for line_number, line in enumerate(read_lines(path), 1):
        if not line:
            continue
        try:
            number, *values = map(float, line.split())
            points = np.reshape(values, (-1, 2))
            if not (number.is_integer() and len(points) >= 2 and np.abs(points - 0.5).max() < 1):
                raise ValueError
        except ValueError:
            raise HubwatchError(
                f"line {line_number} of {path} is not a class number and then x y pairs from 0 to 1: "
                "export the labels as YOLO segmentation"
            ) from None
        name, points = names.get(int(number), f"{number:.0f}"), points * size
        if len(points) == 2:
            yield box_shape(name, points[0] - points[1] / 2, points[0] + points[1] / 2, size, path)
        else:
            yield Shape(name, polygon_pixels(points, size, path), is_default=not names and number == 0)

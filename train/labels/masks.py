"""Mask PNGs: 0 and 1, 0 and 255, class numbers in grey or a palette, or colours."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from train.labels.folder import PhotoIndex
from train.labels.names import Colour, LabelMap
from train.labels.shapes import LabelledPhoto, Shape, Size

MASK_FOLDER = re.compile(r".*masks?|labels?|annotations?|.*annot|segmentationclass(png)?|gt", re.I)
MASK_ENDING = re.compile(r"[_.-](mask|label|class|gt)$", re.I)
UNUSED_FOLDER = re.compile(r"segmentationobject.*|segmentation.*visualization", re.I)
MOST_VALUES = 32
"""More than this in one mask are the shades of a smoothed edge."""
VOID = 255
"""In a palette, PASCAL VOC's number for the pixels that nobody could decide."""


def read_mask(path: Path, photos: PhotoIndex, names: LabelMap) -> Iterator[LabelledPhoto]:
    stem = path.stem if path.stem in photos else MASK_ENDING.sub("", path.stem)
    # Some tools keep the photo's extension, as in a.jpg.png.
    photo = photos.find(Path(f"{stem}.png" if stem in photos else stem), path)
    with _opened(path) as image:
        yield LabelledPhoto(photo, path, image.size, partial(_shapes, path, names))


def _opened(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=["PNG"])
    except (OSError, Image.DecompressionBombError) as error:
        raise HubwatchError(f"{path} is not a PNG of a photo's size: export the masks again") from error


def _shapes(path: Path, names: LabelMap, size: Size) -> Iterator[Shape]:
    with _opened(path) as image:
        try:
            values, is_colour = _values(image, by_colour=any(isinstance(key, tuple) for key in names))
        except (OSError, SyntaxError) as error:
            raise HubwatchError(f"{path} is cut off or damaged ({error}): copy it again") from error
        numbered_palette = image.mode == "P" and not is_colour
    present = np.unique(values).tolist()
    if len(present) > MOST_VALUES and not is_colour and not names and present[-1] == 255:
        values, present = (values > 127) * 255, [255]
    if len(present) > MOST_VALUES:
        raise HubwatchError(f"{path} has {len(present)} shades: save masks without smoothing or JPEG")
    if numbered_palette and VOID not in names and len(present) > 2:
        present = [value for value in present if value != VOID]
    alone = len(set(present) - {0}) == 1
    for value in present:
        key: int | Colour = (value >> 16, value >> 8 & 255, value & 255) if is_colour else value
        if key in names:
            yield Shape(names[key], values == value)
        elif value:
            name = ",".join(map(str, key)) if isinstance(key, tuple) else str(key)
            yield Shape(name, values == value, is_default=alone and value in (1, 255, 65535))


def _values(image: Image.Image, by_colour: bool) -> tuple[Pixels, bool]:
    """Each pixel's number, or its colour as 0xRRGGBB, and which of the two it is."""
    if image.mode in ("1", "L", "I", "I;16") or (image.mode == "P" and not by_colour):
        return np.asarray(image).astype(np.uint16), False
    rgba = np.asarray(image.convert("RGBA"))
    red, green, blue = (np.where(rgba[..., 3] > 127, rgba[..., n], 0).astype(np.uint32) for n in range(3))
    if not by_colour and np.array_equal(red, green) and np.array_equal(red, blue):
        return red, False
    return red << 16 | green << 8 | blue, True

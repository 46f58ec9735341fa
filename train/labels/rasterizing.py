"""One photo's shapes as a class for each pixel, and its defect boxes."""

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.video.photo import read_photo
from train.defects.marks import LabelledMark
from train.labels.classes import BACKGROUND, FOLLOWED, LabelClasses
from train.labels.shapes import LabelledPhoto

SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)


def rasterize(labelled: LabelledPhoto, classes: LabelClasses) -> tuple[Pixels, list[LabelledMark]]:
    """Where shapes overlap, the followed class lies over the others, and background over all."""
    picture = read_photo(labelled.photo)
    upright = picture.width, picture.height
    size = labelled.size or upright
    orientation = None if size == upright else _ignored_orientation(labelled, size, upright)
    if labelled.is_proportional:
        size, orientation = upright, None
    layers: dict[int, Pixels] = {}
    marks = []
    for shape in labelled.shapes(size):
        index, pixels = classes.index(shape), _turned(shape.pixels != 0, orientation)
        if index is not None and not shape.is_outline:
            raise HubwatchError(
                f"{labelled.labels} marks {shape.name!r} in {labelled.photo.name} with a box or a line, and "
                "training needs outlines: draw polygons or masks, and export them for segmentation"
            )
        if index is not None:
            layers[index] = layers.get(index, False) | pixels
        elif kind := classes.kind(shape.name):
            marks.append((kind, Box(*cv2.boundingRect(pixels.astype(np.uint8)))))
        elif not classes.ignores(shape.name):
            raise HubwatchError(
                f"{labelled.labels} has the unknown class {shape.name!r}: if that is the hub, add "
                f"--class 'hub={shape.name}'; if a defect, its kind, as in --defect 'stain={shape.name}'; "
                f"to leave it out, add --ignore {shape.name!r}"
            )
    indices = np.zeros(upright[::-1], np.uint8)
    for index in sorted(layers, key=lambda index: (index == BACKGROUND, index == FOLLOWED, index)):
        indices[layers[index]] = index
    return indices, [(kind, box) for kind, box in marks if box.area]


def _ignored_orientation(labelled: LabelledPhoto, size: tuple[int, int], upright: tuple[int, int]) -> int:
    """Labels of the photo's size as stored were drawn by a tool that ignores its rotation tag."""
    with Image.open(labelled.photo) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    if size[::-1] != upright or orientation not in SIDEWAYS_ORIENTATIONS:
        raise HubwatchError(
            f"{labelled.labels} is for a {size[0]}x{size[1]} photo but {labelled.photo} is "
            f"{upright[0]}x{upright[1]}: import the photos that the labels were drawn on"
        )
    return int(orientation)


def _turned(pixels: Pixels, orientation: int | None) -> Pixels:
    if orientation is None:
        return pixels
    image = Image.fromarray(pixels)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(image, in_place=True)
    return np.asarray(image) != 0

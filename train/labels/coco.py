"""COCO: polygons, and run lengths as numbers or as text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from pycocotools import mask as coco_masks

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from edge.scoring.coco import Annotation, RunLengths, read_coco
from train.labels.folder import PhotoIndex
from train.labels.shapes import LabelledPhoto, Shape, Size, box_shape, polygon_pixels

_LABEL_STUDIO = re.compile(rb'"contributor"\s*:\s*"Label Studio"|"ignore"\s*:\s*0')


def read_coco_labels(path: Path, photos: PhotoIndex) -> Iterator[LabelledPhoto]:
    coco = read_coco(path)
    # Label Studio keeps percentages of the upright photo, and its export scales them to the stored size.
    is_label_studio = bool(_LABEL_STUDIO.search(path.read_bytes()))
    names = {category.id: category.name for category in coco.categories}
    named: dict[int | str, list[tuple[str, Annotation]]] = defaultdict(list)
    for annotation in coco.annotations:
        named[annotation.image_id].append((names[annotation.category_id], annotation))
    for image in coco.images:
        size = (image.width, image.height) if image.width and image.height else None
        shapes = partial(_shapes, path, named[image.id], size)
        yield LabelledPhoto(photos.find(image.path, path), path, size, shapes, image.site, is_label_studio)


def _shapes(
    path: Path, named: list[tuple[str, Annotation]], stated: Size | None, size: Size
) -> Iterator[Shape]:
    scale = np.divide(size, stated or size)
    for name, annotation in named:
        outline, where = annotation.segmentation, f"annotation {annotation.id} of {path}"
        if isinstance(outline, RunLengths):
            yield Shape(name, decode_run_lengths(outline, size, where))
        elif outline and any(outline):
            if any(len(polygon) % 2 for polygon in outline):
                raise HubwatchError(f"{where} has an x with no y: export it again")
            polygons = (np.reshape(polygon, (-1, 2)) * scale for polygon in outline)
            yield Shape(name, np.any([polygon_pixels(corners, size, path) for corners in polygons], axis=0))
        elif annotation.bbox and len(annotation.bbox) == 4:
            x, y, width, height = annotation.bbox
            yield box_shape(name, scale * (x, y), scale * (x + width, y + height), size, path)
        else:
            raise HubwatchError(f"{where} has neither an outline nor a box: export it again")


def decode_run_lengths(runs: RunLengths, size: Size, where: str) -> Pixels:
    if runs.size != size[::-1]:
        raise HubwatchError(
            f"{where} is {runs.size[1]}x{runs.size[0]} but its photo is {size[0]}x{size[1]}: "
            "import the photos that the labels were drawn on"
        )
    damaged = HubwatchError(f"the run lengths in {where} do not fill its photo: export it again")
    encoded = {"size": list(runs.size), "counts": runs.counts}
    if isinstance(runs.counts, list):
        if sum(runs.counts) != size[0] * size[1] or min(runs.counts) < 0:
            raise damaged
        encoded = coco_masks.frPyObjects(encoded, *runs.size)
    # A last character that promises another would send pycocotools past the end of the text.
    elif not (runs.counts.isascii() and "0" <= runs.counts[-1:] < "P"):
        raise damaged
    try:
        pixels = coco_masks.decode(encoded)
    except ValueError:
        raise damaged from None
    if pixels.sum() != coco_masks.area(encoded):  # Past runs that stop short, its memory is left unset.
        raise damaged
    return pixels

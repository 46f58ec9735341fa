"""Lifts a real defect off its photo as a decal: how much darker or lighter it is than the paint round it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.video.photo import read_photo
from edge.vision.inspection.scanner import PAINT_LEVEL
from train.defects.decal import softened

MARGIN_OF_BOX = 0.15
PLAIN_GAIN = 0.1
LEAST_PLAIN_SHARE = 0.6
"""Of the margin. Otherwise the box holds an edge or the sky, which would be lifted too."""
FAINTEST_GAIN = 0.03
LARGEST_PX = 200


class RealDefect(NamedTuple):
    photo: Path
    label: str
    """Its makers' own."""
    box: Box
    mask: Path | None
    kind: str
    outlines: list[NDArray[np.int32]]


def real_defects(folder: Path) -> Iterator[RealDefect]:
    """The boxes in the COCO annotations.json of one of the recipe's own data sets."""
    listed = json.loads((folder / "annotations.json").read_bytes())
    images = {image["id"]: image for image in listed["images"]}
    kinds = {category["id"]: category["name"] for category in listed["categories"]}
    for each in listed["annotations"]:
        image = images[each["image_id"]]
        kind = kinds[each["category_id"]]
        box = Box(*map(round, each["bbox"]))
        mask = folder / image["mask"] if "mask" in image else None
        outlines = [
            np.rint(points).astype(np.int32).reshape(-1, 2) for points in each.get("segmentation", ())
        ]
        yield RealDefect(folder / image["file_name"], each["original"], box, mask, kind, outlines)


def lifted(defect: RealDefect, least_plain: float = LEAST_PLAIN_SHARE) -> Pixels | None:
    bgr = read_photo(defect.photo).pixels
    if defect.mask:
        return lift_line(bgr, read_photo(defect.mask).pixels[..., 0], defect.box)
    return lift_patch(bgr, defect.box, least_plain)


def lift_patch(bgr: Pixels, box: Box, least_plain: float = LEAST_PLAIN_SHARE) -> Pixels | None:
    """None unless the box lies on plain paint."""
    margin = max(4, round(MARGIN_OF_BOX * box.area**0.5))
    region = box.grown(margin).intersect(Box(0, 0, bgr.shape[1], bgr.shape[0]))
    crop = bgr[region.slices].astype(np.float32) + 1
    inside = np.zeros(crop.shape[:2], np.float32)
    inside[box._replace(x=box.x - region.x, y=box.y - region.y).intersect(Box(0, 0, *region[2:])).slices] = 1
    y, x = np.indices(inside.shape) / region.long_side
    terms, plain = np.dstack([np.ones_like(x), x, y]), inside == 0
    for tolerance in 3 * PLAIN_GAIN, 2 * PLAIN_GAIN, PLAIN_GAIN, PLAIN_GAIN:
        if not plain.any():
            return None
        gain = crop / np.maximum(terms @ np.linalg.lstsq(terms[plain], crop[plain], rcond=None)[0], 1)
        difference = np.abs(gain - 1).max(axis=2).astype(np.float32)
        plain = (inside == 0) & (difference < tolerance)
    if plain.sum() < least_plain * (inside == 0).sum():
        return None
    shows = np.clip(softened(difference, 1.5) / FAINTEST_GAIN - 0.5, 0, 1)
    return _as_decal(gain, shows * np.clip(2 * softened(inside, margin / 2) - 0.5, 0, 1))


def lift_line(bgr: Pixels, mask: Pixels, box: Box) -> Pixels:
    """A crack, with as little as may be of the rough surface that it is in."""
    region = box.grown(6).intersect(Box(0, 0, bgr.shape[1], bgr.shape[0]))
    gain = (bgr[region.slices] + 1.0) / (cv2.medianBlur(bgr, 21)[region.slices] + 1.0)
    near = cv2.dilate((mask[region.slices] > 127).view(np.uint8), np.ones((3, 3), np.uint8))
    return _as_decal(gain, np.clip(1.3 * softened(near.astype(np.float32), 1), 0, 1), largest_px=10_000)


def _as_decal(gain: Pixels, opacity: Pixels, largest_px: int = LARGEST_PX) -> Pixels:
    planes = np.dstack([gain * PAINT_LEVEL, opacity * 255]).clip(0, 255).astype(np.uint8)
    side, (height, width) = max(opacity.shape), opacity.shape
    decal = np.full((side, side, 4), (PAINT_LEVEL,) * 3 + (0,), np.uint8)
    decal[Box((side - width) // 2, (side - height) // 2, width, height).slices] = planes
    return cv2.resize(decal, (min(side, largest_px),) * 2, interpolation=cv2.INTER_AREA)

"""Training pictures, each held in memory at about the scale at which it is used."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.scoring.labels import Sample
from edge.video.photo import read_photo
from edge.vision.geometry import Viewpoint

CACHED_PHOTOS = 2000
WIDE_SIDE_PX = 896
HUB_POINT_STEP_PX = 4
NEAR_HUB_PX = 150
NEAR_CONTEXT = 4
CLOSE_HUB_PX = 400
CLOSE_CONTEXT = 1.5
MIN_HUB_PX = 4
NEAREST = cv2.INTER_NEAREST_EXACT


@dataclass(frozen=True, eq=False)
class Still:
    pixels: Pixels
    """BGR, or BGRA for a rendered turbine that still needs a background."""
    coverage: Pixels
    """How much of each pixel is hub, 0 to 255."""
    hubs: list[Box] = field(default_factory=list)
    parts: Pixels | None = None
    """Each pixel's class index, where there are classes besides the hub."""
    viewpoint: Viewpoint | None = None
    survey: Pixels | None = None
    """Of a rendered turbine, at half the size: each pixel's Component and its place."""

    @property
    def is_rendered(self) -> bool:
        return self.survey is not None

    @property
    def box(self) -> Box:
        return Box(0, 0, self.coverage.shape[1], self.coverage.shape[0])


class PhotoStills(NamedTuple):
    wide: Still
    near: list[Still]
    """One for each hub."""
    close: list[Still]
    """Of the largest hub, if there is one."""


def hub_boxes(coverage: Pixels) -> list[Box]:
    """Largest first. Pieces close together, such as the two sides of a blade, are one hub."""
    outlines = cv2.findContours((coverage > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]
    hubs: list[Box] = []
    for piece in sorted((Box(*cv2.boundingRect(outline)) for outline in outlines), key=lambda box: -box.area):
        for index, hub in enumerate(hubs):
            if hub.grown(hub.long_side // 2).overlap(piece):
                hubs[index] = Box.enclosing([hub, piece])
                break
        else:
            hubs.append(piece)
    return [hub for hub in hubs if hub.long_side >= MIN_HUB_PX]


def hub_points(coverage: Pixels) -> NDArray[np.float64]:
    """(x, y) on the hub, at every HUB_POINT_STEP_PX pixels."""
    step = HUB_POINT_STEP_PX
    return (np.argwhere(coverage[::step, ::step] > 127)[:, ::-1] * step).astype(np.float64)


def hub_side_px(points: NDArray[np.float64]) -> float:
    """Of a square with the area that these `hub_points` cover."""
    return HUB_POINT_STEP_PX * len(points) ** 0.5


@lru_cache(CACHED_PHOTOS)
def photo_stills(sample: Sample, with_parts: bool) -> PhotoStills:
    picture, mask = sample.read()
    parts, hubs = sample.parts() if with_parts else None, hub_boxes(mask)

    def crop(region: Box, scale: float, boxes: list[Box]) -> Still:
        scale = min(scale, 1.0)
        size = max(1, round(region.width * scale)), max(1, round(region.height * scale))
        moved = [(box.x - region.x, box.y - region.y, box.width, box.height) for box in boxes]
        return Still(
            picture.bgr(region, size),
            cv2.resize(mask[region.slices], size, interpolation=cv2.INTER_AREA),
            [Box(*(max(1, round(value * scale)) for value in box)) for box in moved],
            None if parts is None else cv2.resize(parts[region.slices], size, interpolation=NEAREST),
            sample.viewpoint if len(hubs) == 1 else None,
        )

    def round_hub(hub: Box, context: float, hub_px: int) -> Still:
        side = hub.long_side * context
        return crop(Box.around(hub.centre, side, side).intersect(picture.box), hub_px / hub.long_side, [hub])

    return PhotoStills(
        crop(picture.box, WIDE_SIDE_PX / picture.box.long_side, hubs),
        [round_hub(hub, NEAR_CONTEXT, NEAR_HUB_PX) for hub in hubs],
        [round_hub(hub, CLOSE_CONTEXT, CLOSE_HUB_PX) for hub in hubs[:1]],
    )


@lru_cache(CACHED_PHOTOS)
def background_still(path: Path) -> Still:
    picture = read_photo(path)
    pixels = picture.reduced(picture.box, WIDE_SIDE_PX)
    return Still(pixels, np.zeros(pixels.shape[:2], np.uint8))


def rendered_still(path: Path) -> Still:
    """One picture of a pool that `python -m train.scenes pool` wrote: a cut-out or a background."""
    pixels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise HubwatchError(f"cannot read {path}: delete it and render the pool again")
    if pixels.shape[2] == 3:
        return Still(pixels, np.zeros(pixels.shape[:2], np.uint8))
    coverage, survey = (
        cv2.imread(str(path.with_suffix(f".{name}.png")), cv2.IMREAD_UNCHANGED) for name in ("hub", "survey")
    )
    if coverage is None or survey is None or not path.with_suffix(".json").exists():
        raise HubwatchError(f"{path} lacks its labels: render the pool again, which adds what is missing")
    viewpoint = msgspec.json.decode(path.with_suffix(".json").read_bytes(), type=Viewpoint)
    return Still(pixels, coverage, hub_boxes(coverage), None, viewpoint, survey)

"""Hubs cut out of photos and renders, from which training patches are drawn."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.scoring.labels import read_split
from edge.vision.inspection.quality import lit_paint
from edge.vision.inspection.scanner import CLASSES
from edge.vision.inspection.view import SMALLEST_HUB_PX
from train.defects.marks import LabelledMark, read_marks
from train.scenes.scene import render_scene

SOUND = 0
BACKGROUND = len(CLASSES)
"""Off the hub. It counts as sound, but for less: rust on a nacelle carries no label."""
UNKNOWN = BACKGROUND + 1
SURROUNDINGS_OF_HUB = 1.4
RENDERED_HUB_PX = (110, 700)
LARGEST_RENDER_PX = 560


@dataclass(frozen=True, eq=False)
class Surface:
    bgr: Pixels
    labels: Pixels
    """For each pixel: an index into CLASSES, BACKGROUND or UNKNOWN."""
    hub_px: int
    paint_bgr: tuple[float, ...]
    hub_points: list[tuple[float, float]]
    mark_points: list[tuple[float, float]]


def surface_of(bgr: Pixels, mask: Pixels, marks: Sequence[LabelledMark] = ()) -> Surface | None:
    """The picture's largest hub, unless it is too small to inspect."""
    count, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2:
        return None
    hub = Box(*stats[1 + stats[1:, cv2.CC_STAT_AREA].argmax(), :4].tolist())
    if hub.long_side < SMALLEST_HUB_PX:
        return None
    labels = np.where(mask > 0, SOUND, BACKGROUND).astype(np.uint8)
    # A box says roughly where a mark is: its middle is taken as damaged, its corners as unknown.
    for _, box in marks:
        cv2.rectangle(labels, Box.around(box.centre, box.width + 4, box.height + 4), UNKNOWN, -1)
    for kind, box in marks:
        cv2.ellipse(
            labels, (box.centre, (0.85 * box.width, 0.85 * box.height), 0), CLASSES.index(kind.value), -1
        )

    side = SURROUNDINGS_OF_HUB * hub.long_side
    crop = Box.around(hub.centre, side, side).intersect(Box(0, 0, mask.shape[1], mask.shape[0]))
    rows, columns = np.nonzero(mask[crop.slices])
    chosen = np.random.default_rng(0).integers(len(rows), size=200)
    return Surface(
        bgr=bgr[crop.slices].copy(),
        labels=labels[crop.slices].copy(),
        hub_px=hub.long_side,
        paint_bgr=lit_paint(bgr[hub.slices], mask[hub.slices]),
        hub_points=list(zip(columns[chosen].tolist(), rows[chosen].tolist(), strict=True)),
        mark_points=[(box.centre[0] - crop.x, box.centre[1] - crop.y) for _, box in marks],
    )


def photographed_surfaces(split: Path, left_out_sites: Collection[str] = ()) -> list[Surface]:
    samples, marks = read_split(split), read_marks(split)
    sites = {sample.site for sample in samples}
    if unknown := set(left_out_sites) - sites:
        raise HubwatchError(f"no site is named {min(unknown)!r}: choose from {sorted(sites)}")
    surfaces = []
    for sample in samples:
        if sample.site not in left_out_sites:
            picture, mask = sample.read()
            if surface := surface_of(picture.pixels, mask, marks[sample.name.casefold()]):
                surfaces.append(surface)
    if not surfaces:
        raise HubwatchError(f"no hub in {split} is {SMALLEST_HUB_PX} px or wider: add closer photos")
    return surfaces


def rendered_surfaces(seeds: Iterable[int]) -> list[Surface]:
    """Sound hubs of many makes, with seams, hatches, bolts, lettering, shadows and glare."""
    surfaces = []
    for seed in seeds:
        hub_px = np.exp(np.random.default_rng(seed).uniform(*np.log(RENDERED_HUB_PX)))
        side = min(LARGEST_RENDER_PX, round(1.2 * hub_px))
        surfaces.append(surface_of(*render_scene(seed, (side, side), hub_px=hub_px, clean=True)))
    return [surface for surface in surfaces if surface]

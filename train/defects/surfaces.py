"""Hubs cut out of photos and renders, from which training patches are drawn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.scoring.labels import read_split, without_sites
from edge.video.photo import list_photos, read_photo
from edge.vision.finding import FindingKind
from edge.vision.inspection.quality import lit_paint
from edge.vision.inspection.scanner import CLASSES, KINDS
from edge.vision.inspection.view import SMALLEST_HUB_PX
from train.defects.marks import LabelledMark, read_marks
from train.defects.renders import cached_render, close_plan
from train.defects.transplants import real_defects
from train.scenes.components import Component

SOUND = 0
BACKGROUND = len(CLASSES)
"""Off the turbine, or in a photo off the hub. It counts as sound, but for less: a nacelle has no labels."""
SOUND_OR_DIRTY = BACKGROUND + 1
"""In photos whose stains were never labelled."""
UNKNOWN = SOUND_OR_DIRTY + 1
SURROUNDINGS_OF_HUB = 1.8
SMALLEST_OUTLINE_PX = 10
CLOSE_UP_AS_HUB_PX = 500
RUSTY_LEVELS = 35
"""Of red over blue, beyond the paint's own."""


@dataclass(frozen=True, eq=False)
class Surface:
    bgr: Pixels
    labels: Pixels
    """For each pixel: an index into CLASSES, BACKGROUND or UNKNOWN."""
    hub_px: int
    paint_bgr: tuple[float, ...]
    hub_points: list[tuple[float, float]]
    marks: list[LabelledMark]
    site: str = ""


def surface_of(
    bgr: Pixels, mask: Pixels, marks: Sequence[LabelledMark] = (), site: str = ""
) -> Surface | None:
    """The picture's largest hub, unless it is too small to inspect."""
    count, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 2:
        return None
    hub = Box(*stats[1 + stats[1:, cv2.CC_STAT_AREA].argmax(), :4].tolist())
    if hub.long_side < SMALLEST_HUB_PX:
        return None
    side = SURROUNDINGS_OF_HUB * hub.long_side
    crop = Box.around(hub.centre, side, side).intersect(Box(0, 0, mask.shape[1], mask.shape[0]))
    paint_bgr = lit_paint(bgr[hub.slices], mask[hub.slices])
    bgr, mask = bgr[crop.slices].copy(), mask[crop.slices]
    marks = [
        (kind, box._replace(x=box.x - crop.x, y=box.y - crop.y)) for kind, box in marks if box.overlap(crop)
    ]
    labels = _labels(bgr, mask, marks, paint_bgr)
    known: list[LabelledMark] = [(kind, box) for kind, box in marks if kind in KINDS]
    return Surface(bgr, labels, hub.long_side, paint_bgr, _points_on(mask), known, site)


def _labels(bgr: Pixels, mask: Pixels, marks: list[LabelledMark], paint_bgr: tuple[float, ...]) -> Pixels:
    labels = np.where(mask > 0, SOUND, BACKGROUND).astype(np.uint8)
    if any(kind is FindingKind.CORROSION for kind, _ in marks):  # Only a rusty hub's worst patches get boxes.
        rusty = cv2.subtract(bgr[..., 2], bgr[..., 0]) > paint_bgr[2] - paint_bgr[0] + RUSTY_LEVELS
        labels[cv2.dilate(rusty.view(np.uint8), np.ones((7, 7), np.uint8)) > 0] = UNKNOWN
    # A box says roughly where a mark is: its middle is taken as damaged, its corners as unknown.
    for _, box in marks:
        cv2.rectangle(labels, box.grown(4 + box.long_side // 10), UNKNOWN, -1)
    for kind, box in marks:
        if kind in KINDS:
            middle = box.centre, (0.85 * box.width, 0.85 * box.height), 0
            cv2.ellipse(labels, middle, CLASSES.index(kind.value), -1)
    return labels


def _points_on(mask: Pixels) -> list[tuple[float, float]]:
    rows, columns = np.nonzero(mask)
    chosen = np.random.default_rng(0).integers(len(rows), size=200)
    return list(zip(columns[chosen].tolist(), rows[chosen].tolist(), strict=True))


def photographed_surfaces(split: Path, left_out_sites: Collection[str] = ()) -> list[Surface]:
    samples, marks, surfaces = without_sites(read_split(split), left_out_sites), read_marks(split), []
    for sample in samples:
        picture, mask = sample.read()
        if surface := surface_of(picture.pixels, mask, marks[sample.name.casefold()], sample.site):
            surfaces.append(surface)
    if not surfaces:
        raise HubwatchError(f"no hub in {split} is {SMALLEST_HUB_PX} px or wider: add closer photos")
    return surfaces


def rendered_surfaces(seeds: Iterable[int], folder: Path, backgrounds: Sequence[Path] = ()) -> list[Surface]:
    """Sound turbines of many makes, kept in `folder`. Most stand before one of the photos `backgrounds`."""
    surfaces = []
    for seed in seeds:
        plan, bgr, components, _ = cached_render(close_plan(seed), folder, backgrounds)
        rotor = np.isin(components, (Component.HUB, Component.ROOT)).view(np.uint8)
        if rotor.any():
            labels = np.where(components > 0, SOUND, BACKGROUND).astype(np.uint8)
            surfaces.append(Surface(bgr, labels, plan.hub_px, lit_paint(bgr, rotor), _points_on(rotor), []))
    return surfaces


def painted_metal(folder: Path, kinds: Collection[FindingKind], elsewhere: int) -> list[Surface]:
    """Close-ups with real rivets, seams and hatches. Outlines of other kinds than `kinds` are unknown."""
    outlines, surfaces = defaultdict(list), []
    for defect in real_defects(folder):
        outlines[defect.photo].append(defect)
    for path in list_photos(folder / "images"):
        bgr = read_photo(path).pixels
        labels, marks = np.full(bgr.shape[:2], elsewhere, np.uint8), []
        for defect in outlines[path]:
            cv2.rectangle(labels, defect.box.grown(6), UNKNOWN, -1)
        for defect in outlines[path]:
            if defect.kind in kinds and defect.box.long_side >= SMALLEST_OUTLINE_PX:
                marks.append((FindingKind(defect.kind), defect.box))
                cv2.fillPoly(labels, defect.outlines, (CLASSES.index(defect.kind),))
        whole, points = np.ones_like(labels), labels != UNKNOWN
        if points.any():
            paint_bgr = lit_paint(bgr, whole)
            surfaces.append(
                Surface(bgr, labels, CLOSE_UP_AS_HUB_PX, paint_bgr, _points_on(points), marks, folder.name)
            )
    return surfaces

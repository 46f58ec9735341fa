"""Training patches: a piece of a hub with defects and look-alikes painted on, as a camera would send it."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import OUTSIDE_GREY, Pixels
from edge.vision.finding import FindingKind
from edge.vision.inspection.scanner import CELL_PX, CLASSES, KINDS, PAINT_LEVEL, balance, level_scales
from train.defects.decal import apply_decal, log_uniform, noise, turned
from train.defects.filming import as_filmed
from train.defects.lookalikes import paint_fitting, paint_seam
from train.defects.painter import SEAM_PAINTERS, paint_decal
from train.defects.surfaces import BACKGROUND, SOUND, SOUND_OR_DIRTY, UNKNOWN, Surface

PATCH_PX = 128
PHOTO_SHARE = 0.45
MARK_SHARE = 0.2
"""Of the patches from photos with real marks."""
REVISIT_SHARE = 0.15
DEFECT_SHARE = 0.7
KIND_SHARES = {
    FindingKind.CRACK: 0.3,
    FindingKind.CORROSION: 0.11,
    FindingKind.PAINT_LOSS: 0.39,
    FindingKind.STAIN: 0.15,
    FindingKind.LIGHTNING: 0.05,
}
ON_SEAM_SHARES = {FindingKind.STAIN: 0.5, FindingKind.CORROSION: 0.3}
TRANSPLANT_SHARE = 0.3
FEWEST_TRANSPLANTS = 60
"""A kind with fewer gets a smaller share."""
SIZES_PX = dict.fromkeys(KINDS, (17, 110)) | {FindingKind.CRACK: (40, 260), FindingKind.STAIN: (26, 170)}
VISIBLE_CHANGE = 8
DECAL_POOL = 1500
FRESH_DECAL_SHARE = 0.12

Transplants = Mapping[FindingKind, Sequence[Pixels]]


class Spot(NamedTuple):
    surface: Surface
    centre: tuple[float, float]
    scale: float


class DecalPool:
    """Painting costs more than a training step, so each decal is used a few times, turned and mirrored."""

    def __init__(self, paint: Callable[[int, Generator], Pixels], sizes_px: tuple[int, int]) -> None:
        self._paint, self._sizes_px = paint, sizes_px
        self._decals: deque[Pixels] = deque(maxlen=DECAL_POOL)

    def draw(self, rng: Generator) -> Pixels:
        if len(self._decals) < 10 or rng.random() < FRESH_DECAL_SHARE:
            self._decals.append(self._paint(round(log_uniform(rng, *self._sizes_px)), rng))
        return cv2.flip(self._decals[rng.integers(len(self._decals))], int(rng.integers(-1, 2)))


class PatchSampler:
    def __init__(
        self,
        photos: Sequence[Surface],
        renders: Sequence[Surface],
        rng: Generator,
        transplants: Transplants | None = None,
    ) -> None:
        self._photos, self._renders, self._rng, self._transplants = photos, renders, rng, transplants or {}
        # A site's photos are much alike, so one with many of them counts for little more.
        sites = Counter(photo.site for photo in photos)
        self._photo_shares = np.cumsum([sites[photo.site] ** -0.8 for photo in photos])
        self._defects = {kind: DecalPool(partial(paint_decal, kind), SIZES_PX[kind]) for kind in KINDS}
        self._leaks = {kind: DecalPool(paint, (30, 170)) for kind, paint in SEAM_PAINTERS.items()}
        self._seams, self._fittings = DecalPool(paint_seam, (140, 280)), DecalPool(paint_fitting, (10, 90))
        self._weathering = DecalPool(_paint_weathering, (256, 256))
        self.hard_negatives: deque[Spot] = deque(maxlen=1500)
        """Where the network lately saw a defect that is not there. These spots are drawn again."""

    def spot(self) -> Spot:
        rng = self._rng
        if len(self.hard_negatives) > 50 and rng.random() < REVISIT_SHARE:
            return self.hard_negatives[rng.integers(len(self.hard_negatives))]
        if not self._renders or rng.random() < PHOTO_SHARE:
            surface = self._photos[self._photo_shares.searchsorted(rng.random() * self._photo_shares[-1])]
        else:
            surface = self._renders[int(rng.integers(len(self._renders)))]
        scale = rng.choice(level_scales(surface.hub_px)) * np.exp(rng.uniform(-0.3, 0.3))
        if rng.random() < 0.12:
            scale = max(scale, rng.uniform(1, 2.5))
        on_mark = surface.marks and rng.random() < MARK_SHARE
        points = [box.centre for _, box in surface.marks] if on_mark else surface.hub_points
        return Spot(surface, points[rng.integers(len(points))], float(scale))

    def patch(self, spot: Spot, side_px: int = PATCH_PX, cell_px: int = CELL_PX) -> tuple[Pixels, Pixels]:
        """Its BGR pixels, and the label of each cell."""
        rng, extent = self._rng, round(side_px / PATCH_PX)
        bgr, labels = self._cut(spot, side_px)
        balance(bgr, tuple(np.array(spot.surface.paint_bgr) * rng.uniform(0.8, 1.3) * rng.normal(1, 0.03, 3)))
        bare = np.uint8(255) * ((labels == SOUND) | (labels == SOUND_OR_DIRTY))
        if rng.random() < 0.4:
            apply_decal(bgr, self._weathering.draw(rng), (side_px / 2,) * 2, bare, rng.random())
        for pool, counts in (self._seams, [0, 0, 0, 1, 1]), (self._fittings, [0, 0, 0, 1, 2]):
            for _ in range(extent * counts[rng.integers(len(counts))]):
                apply_decal(bgr, pool.draw(rng), self._point_on(bare), bare)
        for _ in range(extent * (1 + (rng.random() < 0.4)) if rng.random() < DEFECT_SHARE else 0):
            self._damage(bgr, labels, bare)
        return as_filmed(bgr, rng), labels[cell_px // 2 :: cell_px, cell_px // 2 :: cell_px]

    def _cut(self, spot: Spot, side_px: int) -> tuple[Pixels, Pixels]:
        rng, size, surface = self._rng, (side_px, side_px), spot.surface
        # Any smaller, and the picture's edge would fill the patch.
        scale = max(spot.scale, 1.1 * side_px / len(surface.bgr))
        linear = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), scale)[:, :2]
        linear *= rng.uniform(0.88, 1.12, 2) * np.array([1 - 2 * rng.integers(2), 1])
        matrix = np.c_[linear, side_px * rng.uniform(0.25, 0.75, 2) - linear @ spot.centre]
        bgr = cv2.warpAffine(surface.bgr, matrix, size, borderValue=(OUTSIDE_GREY,) * 3)
        labels = cv2.warpAffine(
            surface.labels, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(BACKGROUND,)
        )
        return bgr, labels

    def _damage(self, bgr: Pixels, labels: Pixels, bare: Pixels) -> None:
        rng, point = self._rng, self._point_on(bare)
        kind = KINDS[rng.choice(len(KINDS), p=[KIND_SHARES[kind] for kind in KINDS])]
        if rng.random() < ON_SEAM_SHARES.get(kind, 0):
            point, degrees = _seam_near(bgr, bare, point)
            decal = turned(self._leaks[kind].draw(rng), degrees)
        elif (real := self._transplants.get(kind)) and rng.random() < TRANSPLANT_SHARE * min(
            1, (len(real) / FEWEST_TRANSPLANTS) ** 0.5
        ):
            decal = real[int(rng.integers(len(real)))]
            scale = float(np.clip(log_uniform(rng, *SIZES_PX[kind]) / len(decal), 0.35, 1.6))
            decal = turned(
                cv2.resize(decal, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), rng.uniform(0, 360)
            )
        else:
            decal = self._defects[kind].draw(rng)
        change = apply_decal(bgr, decal, point, bare, min(1, rng.uniform(0.6, 1.6)))
        _label_change(labels, change, CLASSES.index(kind.value))

    def _point_on(self, mask: Pixels) -> tuple[float, float]:
        points = self._rng.integers(8, len(mask) - 8, (12, 2))
        x, y = points[mask[points[:, 1], points[:, 0]].argmax()].tolist()
        return x, y


def _paint_weathering(size: int, rng: Generator) -> Pixels:
    """Faint, wide unevenness, which every hub has after a winter and no inspector reports."""
    grain = noise(size, rng, int(rng.integers(3, 12)), rng.uniform(0.5, 1))
    grain = cv2.resize(grain[: size // int(rng.choice([1, 1, 3, 8]))], (size, size))
    levels = rng.uniform(2, 7) * np.array([rng.uniform(1, 1.4), 1, 0.9], np.float32)
    shades = PAINT_LEVEL + grain[..., None] * levels
    return cv2.cvtColor(cv2.convertScaleAbs(shades), cv2.COLOR_BGR2BGRA)


def _seam_near(bgr: Pixels, bare: Pixels, point: tuple[float, float]) -> tuple[tuple[float, float], float]:
    """A point on the plainest dark line round `point`, and the line's slope in degrees."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    lines = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)), (7, 7))
    near = cv2.circle(np.zeros_like(bare), (int(point[0]), int(point[1])), 40, 255, -1)
    x, y = cv2.minMaxLoc(lines, near & bare)[3]
    down, across = np.gradient(cv2.getRectSubPix(grey, (21, 21), (x, y)).astype(np.float32))
    normal = math.atan2(2 * (across * down).sum(), (across**2 - down**2).sum()) / 2
    return (x, y), 90 - math.degrees(normal)


def _label_change(labels: Pixels, change: Pixels, label: int) -> None:
    """Every cell that the defect plainly touches is damaged; those that it barely touches are unknown."""
    spread = cv2.dilate(change, np.ones((CELL_PX - 1,) * 2, np.uint8))
    fringe = cv2.dilate(spread, np.ones((5, 5), np.uint8)) > VISIBLE_CHANGE // 2
    labels[fringe & ((labels == SOUND) | (labels >= BACKGROUND))] = UNKNOWN
    if np.count_nonzero(change > 2 * VISIBLE_CHANGE) >= 20:
        labels[spread > max(VISIBLE_CHANGE, change.max() // 6)] = label

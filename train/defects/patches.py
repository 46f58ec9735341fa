"""Training patches: a piece of a hub with defects and look-alikes painted on, as a camera would send it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.picture import OUTSIDE_GREY, Pixels
from edge.vision.finding import FindingKind
from edge.vision.inspection.scanner import CELL_PX, KINDS, balance, level_scales
from train.defects.decal import apply_decal
from train.defects.lookalikes import paint_lookalike
from train.defects.painter import paint_decal
from train.defects.surfaces import BACKGROUND, SOUND, UNKNOWN, Surface

PATCH_PX = 128
PHOTO_SHARE = 0.45
MARK_SHARE = 0.35
"""Of the patches from photos with real marks."""
REVISIT_SHARE = 0.2
DEFECT_SHARE = 0.5
KIND_SHARES = [0.4 if kind is FindingKind.CRACK else 0.2 for kind in KINDS]
VISIBLE_CHANGE = 12
DECAL_POOL = 600
FRESH_DECAL_SHARE = 0.2


class Place(NamedTuple):
    surface: Surface
    centre: tuple[float, float]
    scale: float


class DecalPool:
    """Painting costs as much as a training step, so each decal is used a few times."""

    def __init__(self, paint: Callable[[int, Generator], Pixels], sizes_px: tuple[int, int]) -> None:
        self._paint, self._log_sizes = paint, np.log(sizes_px)
        self._decals: deque[Pixels] = deque(maxlen=DECAL_POOL)

    def draw(self, rng: Generator) -> Pixels:
        if len(self._decals) < 10 or rng.random() < FRESH_DECAL_SHARE:
            self._decals.append(self._paint(round(np.exp(rng.uniform(*self._log_sizes))), rng))
        return self._decals[rng.integers(len(self._decals))]


class PatchSampler:
    def __init__(self, photos: Sequence[Surface], renders: Sequence[Surface], rng: Generator) -> None:
        self._photos, self._renders, self._rng = photos, renders, rng
        self._defects = [DecalPool(partial(paint_decal, kind), (18, 120)) for kind in KINDS]
        self._lookalikes = DecalPool(paint_lookalike, (20, 256))
        self.fooled: deque[Place] = deque(maxlen=1500)
        """Where the network lately saw a defect that is not there. These places are drawn again."""

    def place(self) -> Place:
        rng = self._rng
        if len(self.fooled) > 50 and rng.random() < REVISIT_SHARE:
            return self.fooled[rng.integers(len(self.fooled))]
        surfaces = self._photos if not self._renders or rng.random() < PHOTO_SHARE else self._renders
        surface = surfaces[int(rng.integers(len(surfaces)))]
        scale = rng.choice(level_scales(surface.hub_px)) * np.exp(rng.uniform(-0.3, 0.3))
        if rng.random() < 0.12:
            scale = max(scale, rng.uniform(1, 2.5))
        on_mark = surface.mark_points and rng.random() < MARK_SHARE
        points = surface.mark_points if on_mark else surface.hub_points
        return Place(surface, points[rng.integers(len(points))], float(scale))

    def patch(self, place: Place) -> tuple[Pixels, Pixels]:
        """Its BGR pixels, and the label of each cell."""
        rng = self._rng
        bgr, labels = self._cut(place)
        balance(
            bgr, tuple(np.array(place.surface.paint_bgr) * rng.uniform(0.8, 1.25) * rng.normal(1, 0.025, 3))
        )
        bare = cv2.compare(labels, np.full_like(labels, SOUND), cv2.CMP_EQ)
        if rng.random() < 0.12:
            self._paint_rust_into_shade(bgr, labels, bare)
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            apply_decal(bgr, self._lookalikes.draw(rng), self._point_on(bare), bare)
        for _ in range(rng.choice([1, 1, 2]) if rng.random() < DEFECT_SHARE else 0):
            kind = int(rng.choice(len(KINDS), p=KIND_SHARES))
            change = apply_decal(bgr, self._defects[kind].draw(rng), self._point_on(bare), bare)
            _label_change(labels, change, 1 + kind)
        return _as_filmed(bgr, rng), labels[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX]

    def _cut(self, place: Place) -> tuple[Pixels, Pixels]:
        rng, size = self._rng, (PATCH_PX, PATCH_PX)
        linear = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), place.scale)[:, :2]
        linear *= rng.uniform(0.88, 1.12, 2) * (rng.choice([-1, 1]), 1)
        matrix = np.c_[linear, PATCH_PX * rng.uniform(0.25, 0.75, 2) - linear @ place.centre]
        bgr = cv2.warpAffine(place.surface.bgr, matrix, size, borderValue=(OUTSIDE_GREY,) * 3)
        labels = cv2.warpAffine(
            place.surface.labels, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(BACKGROUND,)
        )
        return bgr, labels

    def _point_on(self, mask: Pixels) -> tuple[float, float]:
        points = self._rng.integers(8, PATCH_PX - 8, (12, 2))
        x, y = points[mask[points[:, 1], points[:, 0]].argmax()].tolist()
        return x, y

    def _paint_rust_into_shade(self, bgr: Pixels, labels: Pixels, bare: Pixels) -> None:
        """Rust starts at joints and bolts, so some is centred on the darkest fitting in sight."""
        shade = cv2.blur(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), (9, 9))
        kind = KINDS.index(FindingKind.CORROSION)
        x, y = cv2.minMaxLoc(shade, bare)[2]
        change = apply_decal(bgr, self._defects[kind].draw(self._rng), (x, y), bare)
        _label_change(labels, change, 1 + kind)


def _label_change(labels: Pixels, change: Pixels, label: int) -> None:
    """Every cell that the defect plainly touches is damaged; those that it barely touches are unknown."""
    spread = cv2.dilate(change, np.ones((CELL_PX - 1,) * 2, np.uint8))
    fringe = cv2.dilate(spread, np.ones((5, 5), np.uint8)) > VISIBLE_CHANGE // 2
    labels[fringe & ((labels == SOUND) | (labels == BACKGROUND))] = UNKNOWN
    if np.count_nonzero(change > 2 * VISIBLE_CHANGE) >= 12:
        labels[spread > VISIBLE_CHANGE] = label


def _as_filmed(bgr: Pixels, rng: Generator) -> Pixels:
    """Softness or sharpening, the tone curve, saturation, noise and compression."""
    if rng.random() < 0.7:
        soft = cv2.GaussianBlur(bgr, (5, 5), rng.uniform(0.4, 1.2))
        bgr = soft if rng.random() < 0.7 else cv2.addWeighted(bgr, 1.8, soft, -0.8, 0)
    levels = np.arange(256) / 190
    bgr = cv2.LUT(bgr, np.clip(190 * levels ** np.exp(rng.normal(0, 0.2)), 0, 255).astype(np.uint8))
    saturation = np.exp(rng.normal(0, 0.22))
    bgr = cv2.transform(bgr, saturation * np.eye(3) + (1 - saturation) / 3)
    if rng.random() < 0.3:
        grain = np.frombuffer(rng.bytes(bgr.size), np.uint8).reshape(bgr.shape)
        amount = rng.uniform(0.01, 0.07)
        bgr = cv2.addWeighted(bgr, 1, grain, amount, -128 * amount)
    if rng.random() < 0.6:
        jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
        bgr = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return bgr

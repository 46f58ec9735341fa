"""Training windows for the look at the whole rotor centre: sound, broken, stained, or no turbine at all."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.box import Box
from edge.imaging.picture import OUTSIDE_GREY, Pixels, resample
from edge.scoring.labels import Sample
from edge.video.photo import read_photo
from edge.vision.finding import FindingKind
from edge.vision.inspection.judge import highlights_of
from edge.vision.inspection.rotor import SMALLEST_HUB_PX, WINDOWS_IN_HUBS
from edge.vision.inspection.scanner import KINDS, balance
from train.defects.decal import apply_decal, log_uniform, turned
from train.defects.filming import as_filmed
from train.defects.large_damage import drawn_hole, flung_grease, lifted_hole, set_in, weathered_band
from train.defects.lookalikes import paint_fitting, paint_seam
from train.defects.marks import LabelledMark
from train.defects.painter import oil, paint_decal, smear
from train.defects.renders import Render
from train.defects.surfaces import SOUND, SOUND_OR_DIRTY, UNKNOWN
from train.sampling.stills import hub_boxes
from train.scenes.backgrounds import generate_background
from train.scenes.chance import Chance
from train.scenes.clutter import generate_clutter
from train.scenes.components import Component
from train.scenes.lattices import generate_lattices

BROKEN, STAIN = 1, 2
OTHER, HUB, BLADE, NOT_HUB = range(4)
PART_OF_COMPONENT = np.array(
    [
        {Component.HUB: HUB, Component.ROOT: BLADE, Component.BLADE: BLADE}.get(one, OTHER)
        for one in Component
    ],
    np.uint8,
)
SHARES = {"render": 0.58, "photo": 0.3, "nothing": 0.12}
EMPTY_SOURCES = {generate_lattices: 2, generate_clutter: 1, generate_background: 1, None: 3}
"""None stands for a photo."""
REVISIT_SHARE = 0.25
KEPT_HUB_PX = 240
SMALLEST_OF_HUB = 0.11
"""The side of a square of the same area. Smaller damage is left to the proposer, and is unknown here."""


class Rotor(NamedTuple):
    bgr: Pixels
    labels: Pixels
    """For each pixel: SOUND, BROKEN, STAIN, SOUND_OR_DIRTY or UNKNOWN, and then the part."""
    hub: Box


def rendered_rotor(render: Render) -> Rotor | None:
    parts = PART_OF_COMPONENT[render.components]
    is_plain = render.broken.sum() > (SMALLEST_OF_HUB * render.plan.hub_px) ** 2
    labels = (
        render.broken * np.uint8(BROKEN)
        if is_plain
        else cv2.dilate(render.broken, np.ones((15, 15))) * np.uint8(UNKNOWN)
    )
    hub = Box(*cv2.boundingRect((parts == HUB).view(np.uint8)))
    return Rotor(render.bgr, np.dstack([labels, parts]), hub) if hub.long_side >= SMALLEST_HUB_PX else None


def photographed_rotor(sample: Sample, marks: Sequence[LabelledMark], blades: Pixels | None) -> Rotor | None:
    picture, mask = sample.read()
    hub = next(iter(hub_boxes(mask)), None)
    if not hub or hub.long_side < SMALLEST_HUB_PX:
        return None
    # Faint stains, and those beyond the roots, were not labelled.
    labels = np.full_like(mask, SOUND_OR_DIRTY if marks else SOUND)
    for kind, box in marks:
        if kind is FindingKind.STAIN and box.area > (SMALLEST_OF_HUB * hub.long_side) ** 2:
            cv2.ellipse(labels, (box.centre, (0.85 * box.width, 0.85 * box.height), 0), STAIN, -1)
    parts = np.where(mask > 0, HUB, NOT_HUB if blades is None else blades * BLADE).astype(np.uint8)
    crop = Box.around(hub.centre, *(4 * hub.long_side,) * 2).intersect(picture.box)
    scale = min(1, KEPT_HUB_PX / hub.long_side)
    size = round(crop.width * scale), round(crop.height * scale)
    planes = cv2.resize(np.dstack([labels, parts])[crop.slices], size, interpolation=cv2.INTER_NEAREST)
    moved = Box(*(round(value * scale) for value in (hub.x - crop.x, hub.y - crop.y, *hub[2:])))
    return Rotor(picture.bgr(crop, size), planes, moved)


class RotorSampler:
    def __init__(
        self,
        photos: Sequence[Rotor],
        renders: Sequence[Render],
        empty: Sequence[Path],
        textures: Sequence[Path],
        rng: Generator,
    ) -> None:
        """The photos `empty` show no hub, so a blade in them counts as no part of a rotor centre.

        Pieces of `textures` show through drawn holes.
        """
        self._photos, self._empty, self._textures, self._rng = photos, empty, textures, rng
        self._renders = list(filter(None, map(rendered_rotor, renders)))
        self._holes = [hole for render in renders if (hole := lifted_hole(render)) is not None]
        self.hard_negatives: deque[Rotor] = deque(maxlen=1500)
        """Where the network lately saw damage that is not there. These are drawn again."""

    def spot(self) -> Rotor:
        rng = self._rng
        if len(self.hard_negatives) > 50 and rng.random() < REVISIT_SHARE:
            return self.hard_negatives[rng.integers(len(self.hard_negatives))]
        source = rng.choice(list(SHARES), p=list(SHARES.values()))
        if source == "nothing":
            return self._nothing()
        rotors = self._photos if source == "photo" and self._photos else self._renders
        return rotors[int(rng.integers(len(rotors)))]

    def patch(self, rotor: Rotor, side_px: int, cell_px: int) -> tuple[Pixels, Pixels]:
        rng = self._rng
        bgr, planes, hub_px = self._cut(rotor, side_px)
        labels, parts = planes[..., 0].copy(), planes[..., 1]
        if np.count_nonzero(parts == HUB) > 300:
            self._add_to(bgr, labels, parts, hub_px)
        balance(bgr, tuple(np.array(highlights_of(bgr)) * rng.uniform(0.85, 1.25) * rng.normal(1, 0.02, 3)))
        if rng.random() < 0.15:  # A far hub.
            bgr = cv2.resize(
                resample(bgr, (round(side_px * min(1, rng.uniform(36, 80) / hub_px)),) * 2), (side_px,) * 2
            )
        cells = np.s_[cell_px // 2 :: cell_px, cell_px // 2 :: cell_px]
        return as_filmed(bgr, rng), np.stack([labels[cells], parts[cells]])

    def _cut(self, rotor: Rotor, side_px: int) -> tuple[Pixels, Pixels, float]:
        rng, hub, size = self._rng, rotor.hub, (side_px, side_px)
        is_close_up = rng.random() < 0.12
        across = (
            rng.uniform(0.6, 1.2) if is_close_up else rng.choice(WINDOWS_IN_HUBS) * np.exp(rng.normal(0, 0.1))
        )
        side = min(across * hub.long_side, max(rotor.bgr.shape))
        centre = hub.centre + rng.normal(0, 0.3 if is_close_up else 0.05, 2) * hub.long_side
        degrees = rng.uniform(0, 360) if rng.random() < 0.2 else rng.normal(0, 3)
        linear = cv2.getRotationMatrix2D((0, 0), degrees, side_px / side)[:, :2]
        linear *= np.exp(rng.normal(0, 0.06, 2)) * (rng.choice([-1, 1]), 1)
        matrix = np.c_[linear, side_px / 2 - linear @ centre]
        twice = cv2.warpAffine(rotor.bgr, 2 * matrix, (2 * side_px,) * 2, borderValue=(OUTSIDE_GREY,) * 3)
        planes = cv2.warpAffine(
            rotor.labels, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(SOUND, OTHER)
        )
        return resample(twice, size), planes, hub.long_side * side_px / side

    def _add_to(self, bgr: Pixels, labels: Pixels, parts: Pixels, hub_px: float) -> None:
        rng, whole = self._rng, (labels != BROKEN) & (labels != UNKNOWN)
        hub, shell = (np.uint8(255) * (whole & np.isin(parts, some)) for some in ((HUB,), (HUB, BLADE)))
        if not hub.any():
            return

        def size_px(low: float, high: float) -> int:
            return max(12, round(min(hub_px, len(bgr)) * log_uniform(rng, low, high)))

        def somewhere() -> tuple[float, float]:
            return tuple(rng.choice(np.argwhere(hub if rng.random() < 0.6 else shell))[::-1].tolist())

        def label(change: Pixels, kind: int) -> None:
            labels[(cv2.dilate(change.view(np.uint8), np.ones((7, 7))) > 0) & (labels != BROKEN)] = UNKNOWN
            if change.sum() > (SMALLEST_OF_HUB * min(hub_px, len(bgr))) ** 2:
                labels[change] = kind

        for paint, sizes in (paint_fitting, (0.1, 0.4)), (paint_seam, (0.4, 1)):
            if rng.random() < 0.25:
                apply_decal(bgr, paint(size_px(*sizes), rng), somewhere(), shell)
        if rng.random() < 0.25:
            point, degrees = _seam_point(parts, rng)
            apply_decal(bgr, turned(weathered_band(size_px(1.6, 2.6), rng), degrees), point, shell & ~hub)
        if rng.random() < 0.15:
            set_in(
                bgr,
                drawn_hole(size_px(0.25, 0.7), self._piece_of(self._textures), rng, is_neat=True),
                hub,
                rng,
            )
        if rng.random() < 0.3:  # What the proposer raises is no break.
            decal = paint_decal(KINDS[rng.integers(len(KINDS))], size_px(0.12, 0.5), rng)
            labels[apply_decal(bgr, decal, somewhere(), shell) > 4] = SOUND_OR_DIRTY
        if rng.random() < 0.3:
            if rng.random() < 0.7:
                point, degrees = _seam_point(parts, rng)
                decal = turned(flung_grease(size_px(1.2, 2.8), rng), degrees)
            else:
                point, decal = somewhere(), (oil, smear)[rng.integers(2)](size_px(0.35, 1.1), rng)
            label(
                cv2.blur(apply_decal(bgr, decal, point, shell), (5, 5)) > 0.06 * cv2.mean(bgr, shell)[1],
                STAIN,
            )
        if whole.all() and rng.random() < 0.3:
            label(set_in(bgr, self._hole(size_px(0.2, 0.8)), hub, rng) > 0.5, BROKEN)

    def _hole(self, size_px: int) -> Pixels:
        rng = self._rng
        if self._holes and rng.random() < 0.4:
            hole = np.rot90(self._holes[rng.integers(len(self._holes))], int(rng.integers(4)))
            return cv2.resize(hole.copy(), (size_px, size_px), interpolation=cv2.INTER_AREA)
        return drawn_hole(size_px, self._piece_of(self._textures), rng)

    def _nothing(self) -> Rotor:
        seed = int(self._rng.integers(2**31))
        generate = Chance(seed).pick(EMPTY_SOURCES)
        bgr = generate(seed, (256, 256)) if generate else self._piece_of(self._empty)
        labels = np.full((*bgr.shape[:2], 2), (SOUND if generate else UNKNOWN, OTHER), np.uint8)
        return Rotor(bgr, labels, Box.around((len(bgr) / 2,) * 2, *(0.6 * len(bgr),) * 2))

    def _piece_of(self, paths: Sequence[Path]) -> Pixels:
        chance = Chance(self._rng.random())
        photo = read_photo(chance.choice(paths))
        return photo.bgr(chance.square_in(photo.box, chance.log_uniform(0.15, 1)), (256, 256))


def _seam_point(parts: Pixels, rng: Generator) -> tuple[tuple[float, float], float]:
    """Where a blade leaves the hub, or else anywhere on it; and the turn that makes a decal run outward."""
    hub = parts == HUB
    seam = (cv2.dilate(hub.view(np.uint8), np.ones((5, 5))) > 0) & (parts == BLADE)
    point = rng.choice(np.argwhere(seam if seam.any() else hub))
    blade = np.argwhere(parts == BLADE)
    near = blade[np.linalg.norm(blade - point, axis=1) < hub.sum() ** 0.5 * 0.8]
    down, right = (near.mean(axis=0) if len(near) else point) - np.argwhere(hub).mean(axis=0)
    return (float(point[1]), float(point[0])), math.degrees(math.atan2(right, down)) + rng.normal(0, 6)

"""Pictures whose defects are known: labelled photos, and sound hubs with a defect laid on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.scoring.labels import Sample, read_split
from edge.vision.finding import FindingKind
from train.defects.decal import apply_decal, log_uniform, turned
from train.defects.marks import LabelledMark, read_marks
from train.defects.painter import paint_decal
from train.defects.transplants import lifted, real_defects
from train.sampling.stills import hub_boxes

JUDGED_HUB_PX = 120
DEFECT_OF_HUB = (0.15, 0.35)
SMALLEST_DEFECT_PX = 30
CRACK_OF_HUB = 0.5
LONGEST_CRACK_PX = 200
HOST_HUB_PX = 200
BLADE_KINDS = {"craze": FindingKind.CRACK, "thunderstrike": FindingKind.LIGHTNING}


class Case(NamedTuple):
    name: str
    bgr: Pixels
    mask: Pixels
    truths: list[LabelledMark]

    @property
    def hub_px(self) -> int:
        return max((box.long_side for box in hub_boxes(self.mask)), default=0)


def labelled(split: Path, prefixes: tuple[str, ...] = ("",), hub_px: int = JUDGED_HUB_PX) -> Iterator[Case]:
    """The photos that have a mark, or a hub large enough for one to have been labelled."""
    marks = read_marks(split)
    for sample in read_split(split):
        if sample.name.startswith(prefixes):
            truths = marks[sample.name.casefold()]
            if truths or _hub_px(sample) >= hub_px:
                picture, mask = sample.read()
                yield Case(sample.name, picture.pixels, mask, truths)


def _hub_px(sample: Sample) -> int:
    return max((box.long_side for box in hub_boxes(sample.mask())), default=0)


def blade_defects(folder: Path, hosts: Sequence[Case], each: int) -> Iterator[Case]:
    """Every defect that lifts off its blade, on `each` hubs."""
    rng = np.random.default_rng(0)
    for defect in real_defects(folder):
        if (decal := lifted(defect, least_plain=0.4)) is not None:
            for host in _chosen(hosts, each, rng):
                decal_px = min(len(decal), _defect_px(host, rng))
                small = cv2.resize(decal, (decal_px, decal_px), interpolation=cv2.INTER_AREA)
                kind = BLADE_KINDS.get(defect.label, FindingKind.PAINT_LOSS)
                yield _laid_on(host, turned(small, rng.uniform(0, 360)), kind, rng)


def thin_cracks(folder: Path, hosts: Sequence[Case]) -> Iterator[Case]:
    """A stretch of each long crack, at the width that it has in its photo."""
    rng = np.random.default_rng(0)
    for defect in real_defects(folder):
        if defect.box.long_side >= LONGEST_CRACK_PX and (decal := lifted(defect)) is not None:
            (host,) = _chosen(hosts, 1, rng)
            side = min(LONGEST_CRACK_PX, round(CRACK_OF_HUB * host.hub_px))
            points = np.argwhere(decal[..., 3] > 200)
            y, x = points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()].tolist()
            stretch = np.pad(decal, ((side,) * 2, (side,) * 2, (0, 0)))[
                Box.around((x + side, y + side), side, side).slices
            ]
            yield _laid_on(host, np.rot90(stretch, int(rng.integers(4))).copy(), FindingKind.CRACK, rng)


def painted_defects(kinds: Iterable[FindingKind], hosts: Sequence[Case]) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for kind in kinds:
        for host in hosts:
            size_px = _defect_px(host, rng) * (1 + (kind is FindingKind.CRACK))
            yield _laid_on(host, paint_decal(kind, size_px, rng), kind, rng)


def _chosen(hosts: Sequence[Case], count: int, rng: Generator) -> list[Case]:
    return [hosts[index] for index in rng.permutation(len(hosts))[:count]]


def _defect_px(host: Case, rng: Generator) -> int:
    return max(SMALLEST_DEFECT_PX, round(host.hub_px * log_uniform(rng, *DEFECT_OF_HUB)))


def _laid_on(host: Case, decal: Pixels, kind: FindingKind, rng: Generator) -> Case:
    """Anywhere that it fits on the hub's paint, and then saved as a camera's JPEG."""
    bgr, grey = host.bgr.copy(), cv2.blur(cv2.cvtColor(host.bgr, cv2.COLOR_BGR2GRAY), (9, 9))
    paint = host.mask * (grey > cv2.mean(grey, host.mask)[0] / 2)
    depth = cv2.distanceTransform(np.pad(paint[1:-1, 1:-1], 1), cv2.DIST_L2, 3)
    y, x = rng.choice(np.argwhere(depth >= min(0.4 * len(decal), 0.9 * depth.max())))
    change = apply_decal(bgr, decal, (float(x), float(y)), host.mask)
    box = Box(*cv2.boundingRect((change > change.max() // 5).view(np.uint8)))
    return Case(host.name, as_jpeg(bgr, 90), host.mask, [(kind, box)])


def as_jpeg(bgr: Pixels, quality: int) -> Pixels:
    return np.asarray(
        cv2.imdecode(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)
    )


def changed_views(case: Case) -> Iterator[Case]:
    """Turned, nearer, further, mirrored, darker and warmer, and more compressed."""
    height, width = case.mask.shape
    centre = Box.enclosing([box for _, box in case.truths]).centre
    for degrees, zoom in (8, 1.0), (0, 1.18), (-3, 0.87):
        matrix = cv2.getRotationMatrix2D(centre, degrees, zoom)
        moved = cv2.warpAffine(case.bgr, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        truths = [
            (kind, Box.around(tuple(matrix @ (*box.centre, 1)), zoom * box.width, zoom * box.height))
            for kind, box in case.truths
        ]
        yield case._replace(bgr=moved, truths=truths)
    mirrored = [(kind, box._replace(x=width - box.right)) for kind, box in case.truths]
    yield case._replace(bgr=cv2.flip(case.bgr, 1), truths=mirrored)
    yield case._replace(bgr=cv2.transform(case.bgr, np.diag([0.62, 0.68, 0.72])))
    yield case._replace(bgr=as_jpeg(case.bgr, 60))

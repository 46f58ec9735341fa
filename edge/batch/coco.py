"""The results of `edge segment` as COCO, which CVAT imports for correcting."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import msgspec
import numpy as np

from edge.atomic import write_atomically
from edge.batch.results import Result, read_folder
from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.scoring.coco import Annotation, Category, Coco, CocoImage, RunLengths
from edge.video.photo import read_photo
from edge.vision.finding import FindingKind

CATEGORY_IDS = {name: n for n, name in enumerate(("hub", *(kind.value for kind in FindingKind)), 1)}
TOLERANCE_OF_HUB = 0.003
"""How far a polygon may stray, so that it has few enough corners to drag."""


def write_coco(folder: Path) -> list[Path]:
    """One file for the photos and one for each video, as each is a task of its own in CVAT."""
    categories = [Category(number, name) for name, number in CATEGORY_IDS.items()]
    files: dict[Path, Coco] = defaultdict(lambda: Coco([], categories))
    for result, entry in read_folder(folder).all_lines():
        if not entry:
            continue
        video = entry.stem.replace("/", "-") + Path(entry.source).suffix
        coco = files[folder / (f"coco-{video}.json" if entry.is_video else "coco.json")]
        name = f"frame_{result.frame:06d}.png" if entry.is_video else entry.name
        coco.images.append(CocoImage(len(coco.images) + 1, name, result.width, result.height))
        for annotation in _annotations(folder, result, len(coco.images)):
            annotation.id = len(coco.annotations) + 1
            coco.annotations.append(annotation)
    for path, coco in files.items():
        write_atomically(path, msgspec.json.encode(coco))
    return list(files)


def _annotations(folder: Path, result: Result, image_id: int) -> Iterator[Annotation]:
    def annotation(name: str, box: Box, area: int, outline: list[list[float]] | RunLengths) -> Annotation:
        return Annotation(
            image_id=image_id,
            category_id=CATEGORY_IDS[name],
            segmentation=outline,
            bbox=list(box),
            area=area,
            iscrowd=int(isinstance(outline, RunLengths)),
        )

    if result.hub_box:
        count, pieces, stats, _ = cv2.connectedComponentsWithStats(
            cv2.extractChannel(read_photo(folder / result.mask).pixels, 0)
        )
        for piece in range(1, count):
            box = Box(*stats[piece, :4].tolist())
            outline = _polygon(pieces[box.slices] == piece, box) or _run_lengths(pieces == piece)
            yield annotation("hub", box, int(stats[piece, cv2.CC_STAT_AREA]), outline)
    for finding in result.findings:
        yield annotation(finding.kind.value, finding.box, finding.box.area, [])


def _polygon(piece: Pixels, box: Box) -> list[list[float]] | None:
    """None for a piece with a hole, which a COCO polygon cannot have."""
    # Contours run through pixel centres; at double size that is close to the true edge.
    doubled = cv2.resize(piece.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    contour, *holes = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    corners = cv2.approxPolyDP(contour, max(1.2, 2 * TOLERANCE_OF_HUB * box.long_side), closed=True)
    if holes or len(corners) < 3:
        return None
    return [((corners + 0.5) / 2 + box[:2]).ravel().tolist()]


def _run_lengths(mask: Pixels) -> RunLengths:
    edges = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return RunLengths((mask.shape[0], mask.shape[1]), np.diff(edges, prepend=0, append=mask.size).tolist())

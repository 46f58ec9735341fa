"""Writes the data set that `edge-train fit` reads. It appears whole, or not at all."""

import os
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import msgspec
import numpy as np

from edge.errors import HubwatchError
from edge.scoring.coco import Annotation, Category, Coco, CocoImage
from edge.scoring.labels import ANNOTATIONS_FILE, CLASSES_FILE
from edge.vision.finding import FindingKind
from train.defects.marks import LabelledMark
from train.labels.classes import FOLLOWED, LabelClasses
from train.labels.rasterizing import rasterize
from train.labels.shapes import LabelledPhoto
from train.labels.split import SPLITS, flight_folders, split_photos

KIND_IDS = {kind: number for number, kind in enumerate(FindingKind, 1)}


@dataclass(frozen=True)
class _ImportedPhoto:
    photo: Path
    stem: str
    site: str
    classes: set[int]
    marks: list[LabelledMark]


def write_dataset(labelled: list[LabelledPhoto], classes: LabelClasses, out: Path) -> list[str]:
    """Returns a line about each split."""
    if not labelled:
        raise HubwatchError("the labels list no photos: export them again")
    root = Path(os.path.commonpath([each.photo.parent for each in labelled]))
    relative = [each.photo.relative_to(root) for each in labelled]
    kinds = ["masks", "parts"] if len(classes.names) > 2 else ["masks"]
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as folder:
        scratch, entries = Path(folder), []
        for each, path, stem in zip(labelled, relative, _unique_stems(relative), strict=True):
            indices, marks = rasterize(each, classes)
            pictures = {"masks": (indices == FOLLOWED) * np.uint8(255), "parts": indices}
            for kind in kinds:
                (scratch / f"{kind}-{stem}.png").write_bytes(cv2.imencode(".png", pictures[kind])[1].data)
            present = {index for index in range(1, len(classes.names)) if (indices == index).any()}
            entries.append(
                _ImportedPhoto(each.photo, stem, each.site or "/".join(flight_folders(path)), present, marks)
            )
        for index, name in enumerate(classes.names[1:], 1):
            if not any(index in entry.classes for entry in entries):
                raise HubwatchError(
                    f"no label is of the class {name!r}: name yours with --class {name}=LABEL"
                )

        splits, lines = split_photos(relative, [FOLLOWED in entry.classes for entry in entries]), []
        for split in SPLITS:
            own = [entry for entry, its_split in zip(entries, splits, strict=True) if its_split == split]
            _write_split(own, scratch, scratch / "data" / split, kinds)
            hubs, marked = sum(FOLLOWED in entry.classes for entry in own), sum(len(e.marks) for e in own)
            lines.append(f"{split}: {len(own)} photos, {hubs} with a {classes.names[1]}, {marked} defects")
        (scratch / "data" / CLASSES_FILE).write_text("\n".join(classes.names) + "\n", encoding="utf-8")
        (scratch / "data").rename(out)
    return lines


def _unique_stems(photos: list[Path]) -> list[str]:
    """Each flight's numbering starts again, so a name that repeats gets its folders and a count."""
    counts = Counter(photo.stem.casefold() for photo in photos)
    return [
        photo.stem
        if counts[photo.stem.casefold()] == 1
        else "-".join([*photo.parts[:-1], photo.stem, str(n)])
        for n, photo in enumerate(photos)
    ]


def _write_split(entries: list[_ImportedPhoto], scratch: Path, folder: Path, kinds: list[str]) -> None:
    coco = Coco([], [Category(number, kind.value) for kind, number in KIND_IDS.items()])
    for kind in ("images", *kinds):
        (folder / kind).mkdir(parents=True)
    for image_id, entry in enumerate(entries, 1):
        name = f"images/{entry.stem}{entry.photo.suffix}"
        shutil.copyfile(entry.photo, folder / name)
        for kind in kinds:
            (scratch / f"{kind}-{entry.stem}.png").rename(folder / kind / f"{entry.stem}.png")
        coco.images.append(CocoImage(image_id, name, site=entry.site))
        for defect, box in entry.marks:
            number = len(coco.annotations) + 1
            coco.annotations.append(
                Annotation(id=number, image_id=image_id, category_id=KIND_IDS[defect], bbox=list(box))
            )
    (folder / ANNOTATIONS_FILE).write_bytes(msgspec.json.encode(coco))

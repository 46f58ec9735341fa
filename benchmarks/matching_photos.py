"""Photos whose defects are known, and their results, kept so that the networks run over them once."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import msgspec
import numpy as np

from edge.batch.pictures import PictureWriter
from edge.batch.results import INPUTS_FILE, RESULTS_FILE, InputFile, InputState, Result
from edge.imaging.box import Box
from edge.imaging.pose import Pose
from edge.logbook.entries import Sighting
from edge.video.photo import read_photo
from edge.vision.finding import FindingKind
from edge.vision.geometry import Place
from edge.vision.inspection.evidence import finding_of
from edge.vision.inspection.scanner import Mark
from edge.vision.pipeline import Pipeline
from train.defects.painter import paint_decal
from train.scenes.orbit import Damage, Orbit

MODES = "marked", "found"
"""The true boxes, and the findings that the bundle raises."""
JUNE_S, YEAR_S = 1_780_000_000, 365 * 86_400
FATES = "unchanged", "grown", "repaired", "new"
KINDS = FindingKind.CRACK, FindingKind.CORROSION, FindingKind.PAINT_LOSS, FindingKind.STAIN
SAME_MARK_IOU = 0.2

Damages = dict[str, tuple[FindingKind, Damage]]
"""By name. Those named "grown", "repaired" and "new" have that fate."""


class TruePhoto(NamedTuple):
    path: str
    marks: list[tuple[str, FindingKind, Box]]
    """Each defect's name, kind and box."""
    pose: Pose | None = None
    yaw: float = 0.0

    @property
    def name(self) -> str:
        return Path(self.path).name


class RenderedDay(NamedTuple):
    photos: list[TruePhoto]
    places: dict[str, Place]


class Names:
    """Which true defect a sighting is of."""

    def __init__(self, photos: Iterable[TruePhoto]) -> None:
        self._marks = {photo.name: photo.marks for photo in photos}

    def of_sighting(self, sighting: Sighting) -> str | None:
        fits = [(box.iou(sighting.box), name) for name, _, box in self._marks[sighting.source]]
        iou, name = max(fits, default=(0, None))
        return name if iou >= SAME_MARK_IOU else None

    def touches_any(self, sighting: Sighting) -> bool:
        return any(box.overlap(sighting.box) for _, _, box in self._marks[sighting.source])

    def of(self, sightings: Iterable[Sighting]) -> list[str]:
        """The commonest first."""
        return [name for name, _ in Counter(filter(None, map(self.of_sighting, sightings))).most_common()]


def dtu_photos(data: Path) -> list[TruePhoto]:
    """In the order in which they were taken."""
    photos = []
    for split in data / "hubs" / "train", data / "hubs" / "val":
        coco = json.loads((split / "annotations.json").read_text())
        kinds, marks = {kind["id"]: kind["name"] for kind in coco["categories"]}, defaultdict(list)
        for mark in coco["annotations"]:
            if mark.get("defect"):
                kind, box = FindingKind(kinds[mark["category_id"]]), Box(*map(round, mark["bbox"]))
                marks[mark["image_id"]].append((mark["defect"], kind, box))
        photos += [TruePhoto(str(split / one["file_name"]), marks[one["id"]]) for one in coco["images"]]
    return sorted((one for one in photos if one.name.startswith("dtu")), key=lambda one: one.name)


def one_of_each_fate(rng: np.random.Generator) -> Damages:
    kinds = rng.choice(4, 4)
    rounds = rng.uniform(0, 360) + rng.permutation(4) * 90 + rng.uniform(-25, 25, 4)
    return {
        fate: (kind, Damage(paint_decal(kind, 128, rng), rng.uniform(25, 60), around, rng.uniform(0.25, 0.4)))
        for fate, index, around in zip(FATES, kinds, rounds, strict=True)
        for kind in [KINDS[index]]
    }


def crowded(rng: np.random.Generator) -> Damages:
    """Pairs of neighbours, most of one kind, which are the hardest to tell apart."""
    damages, names = {}, iter(rng.permutation([*FATES, "a", "b", "c", "d"]).tolist())
    for around in rng.uniform(0, 360) + np.arange(4) * 90 + rng.uniform(-15, 15, 4):
        kind, from_nose = KINDS[rng.integers(4)], rng.uniform(25, 70)
        bearing, step = rng.uniform(0, 2 * np.pi), rng.uniform(7, 15)
        for side in -step, step:
            kind = KINDS[rng.integers(4)] if rng.random() < 0.3 else kind
            place = from_nose + side * np.cos(bearing), around + 1.5 * side * np.sin(bearing)
            damages[next(names)] = kind, Damage(paint_decal(kind, 128, rng), *place, rng.uniform(0.15, 0.35))
    return damages


def rendered_days(
    make: int, work: Path, damages_of: Callable[[np.random.Generator], Damages] = one_of_each_fate
) -> list[RenderedDay]:
    """Two inspections a year apart, with other light, path and rotor angle."""
    folder = work / "renders" / str(make)
    if not (kept := folder / "truth.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        damages, days = damages_of(rng := np.random.default_rng(make)), []
        for day, absent in enumerate(("new", "repaired")):
            present = {name: each for name, each in damages.items() if name != absent}
            decals = [
                one._replace(width=one.width * (1.5 if day and name == "grown" else 1))
                for name, (_, one) in present.items()
            ]
            orbit, photos = Orbit(make, day, decals, hub_px=rng.uniform(340, 440)), []
            for index, yaw in enumerate(np.linspace(-100, 100, 9) + rng.uniform(-11, 11, 9)):
                shot = orbit.shot(float(yaw), rng.uniform(-20, 25), size=(800, 600))
                cv2.imwrite(path := str(folder / f"{day}-{index}.jpg"), shot.bgr)
                boxes = zip(present.items(), shot.defects, strict=True)
                marks = [(name, kind, box) for (name, (kind, _)), box in boxes if box and min(box[2:]) >= 8]
                pose = msgspec.structs.replace(shot.pose, utc_s=JUNE_S + day * YEAR_S + index)
                photos.append(TruePhoto(path, marks, pose, shot.viewpoint.yaw))
            days.append(RenderedDay(photos, dict(zip(present, orbit.places, strict=True))))
        kept.write_bytes(msgspec.json.encode(days, enc_hook=float))
    return msgspec.json.decode(kept.read_bytes(), type=list[RenderedDay])


def inspected(pipeline: Pipeline, photos: Iterable[TruePhoto], folder: Path) -> dict[str, list[Result]]:
    """Each mode's lines, whose views and evidence are in the folder."""
    if not (kept := folder / "lines.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        writer = PictureWriter(folder)
        lines: dict[str, list[Result]] = {mode: [] for mode in MODES}
        for photo in photos:
            picture, stem = read_photo(Path(photo.path)), Path(photo.path).stem
            result = pipeline.photo(picture, photo.pose)
            marked = [
                finding_of(Mark(kind, 0.99, box), picture, result.hub).but(look=look)
                for _, kind, box in photo.marks
                for look in result.looks[:1]
                if result.hub and look.track_id == 0
            ]
            view = writer.view(stem, picture) if result.hub else None
            for mode, findings in zip(MODES, (marked, result.findings), strict=True):
                line = Result(
                    name=photo.name,
                    source=photo.name,
                    width=picture.width,
                    height=picture.height,
                    hub_box=result.hub.box if result.hub else None,
                    inspected=result.inspected,
                    findings=[writer.finding(stem, finding) for finding in findings],
                    flags=result.view.flags,
                    smallest_defect_px=result.view.smallest_defect_px,
                    mask="",
                    view=view,
                    viewpoint=result.viewpoint,
                    pose=photo.pose,
                    looks=result.looks,
                    digest=photo.name,
                    run=1,
                )
                lines[mode].append(line)
        kept.write_bytes(msgspec.json.encode(lines, enc_hook=float))
    return msgspec.json.decode(kept.read_bytes(), type=dict[str, list[Result]])


def card_of(
    folder: Path, lines: Sequence[Result], pose_of: Callable[[Result], Pose | None] = lambda line: line.pose
) -> Path:
    """Makes the folder the results of just these lines."""
    lines = [msgspec.structs.replace(line, pose=pose_of(line)) for line in lines]
    done = InputFile(number=0, name="", state=InputState.DONE, pictures=1, run=1)
    entries = [
        msgspec.structs.replace(done, number=number, name=one.name, pose=one.pose, digest=one.digest)
        for number, one in enumerate(lines, 1)
    ]
    for name, rows in (RESULTS_FILE, lines), (INPUTS_FILE, entries):
        (folder / name).write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return folder

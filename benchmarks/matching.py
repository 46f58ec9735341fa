"""How well the logbook merges sightings, measures and places defects, counts sides, and tells change.

python -m benchmarks.matching real ../shared/data WORK
python -m benchmarks.matching rendered WORK [--first-make N --makes N]

Each runs twice: on the true boxes, which measures the logbook and the hub network, and on the findings that
the defect network raises. WORK keeps the renders, and each bundle's results, for the next run.
"""

from __future__ import annotations

import json
import math
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import cv2
import msgspec
import numpy as np
import typer

from edge.batch.pictures import PictureWriter
from edge.batch.results import INPUTS_FILE, RESULTS_FILE, InputFile, InputState, Result
from edge.console import new_app, run_app
from edge.imaging.box import Box
from edge.imaging.pose import Pose
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect, Inspection, Sighting
from edge.logbook.judging.coverage import is_whole
from edge.logbook.matching.scale import mm_per_px
from edge.logbook.matching.surface import vector
from edge.options import ModelOption
from edge.runtime.model import Model, open_model
from edge.video.photo import read_photo
from edge.vision.finding import FindingKind
from edge.vision.geometry import Place
from edge.vision.inspection.evidence import finding_of
from edge.vision.inspection.scanner import Mark
from edge.vision.pipeline import Pipeline
from train.defects.painter import paint_decal
from train.scenes.orbit import HUB_RADIUS_M, Damage, Orbit

app = new_app("Measure the logbook against known defects.")
MODES = "marked", "found"
JUNE_S, YEAR_S = 1_780_000_000, 365 * 86_400
OVERCAST = range(600, 790)
FATES = "unchanged", "grown", "repaired", "new"
SIDE_YAWS = {"front": 0, "left": 90, "right": -90}


class TruePhoto(NamedTuple):
    path: Path
    marks: list[tuple[str, str, Box]]
    """Each defect's name, kind and box."""
    pose: Pose | None = None
    yaw: float = 0.0


def inspected(pipeline: Pipeline, photos: Iterable[TruePhoto], folder: Path) -> dict[str, list[Result]]:
    """Each mode's lines, whose evidence is in the folder."""
    if not (kept := folder / "lines.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        writer, lines = PictureWriter(folder), {mode: [] for mode in MODES}
        for photo in photos:
            picture = read_photo(photo.path)
            result = pipeline.photo(picture, photo.pose)
            marks = [Mark(FindingKind(kind), 1.0, box) for _, kind, box in photo.marks]
            marked = [
                finding_of(mark, picture, result.hub).but(look=look, pose=photo.pose)
                for mark in marks
                for look in result.looks[:1]
                if look.track_id == 0
            ]
            for mode, findings in zip(MODES, (marked, result.findings), strict=True):
                line = Result(
                    name=photo.path.name,
                    source=photo.path.name,
                    width=picture.width,
                    height=picture.height,
                    hub_box=result.hub and result.hub.box,
                    inspected=bool(result.looks),
                    findings=[writer.finding(photo.path.stem, finding) for finding in findings],
                    flags=result.view.flags,
                    smallest_defect_px=result.view.smallest_defect_px,
                    mask="",
                    pose=photo.pose,
                    looks=result.looks,
                    digest=photo.path.name,
                    run=1,
                )
                lines[mode].append(line)
        kept.write_bytes(msgspec.json.encode(lines))
    return msgspec.json.decode(kept.read_bytes(), type=dict[str, list[Result]])


def logbook_of(folder: Path, lines: list[Result], pose_of: Callable[[Result], Pose | None]) -> Logbook:
    lines = [msgspec.structs.replace(line, pose=pose_of(line)) for line in lines]
    entries = [
        InputFile(
            number=at,
            name=one.name,
            state=InputState.DONE,
            pose=one.pose,
            digest=one.digest,
            pictures=1,
            run=1,
        )
        for at, one in enumerate(lines, 1)
    ]
    for name, rows in (RESULTS_FILE, lines), (INPUTS_FILE, entries):
        (folder / name).write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return Logbook.of([folder])


class Names:
    """Which true defect a sighting is of."""

    def __init__(self, photos: Iterable[TruePhoto]) -> None:
        self._marks = {photo.path.name: photo.marks for photo in photos}

    def of_sighting(self, sighting: Sighting) -> str | None:
        fits = [(box.iou(sighting.box), name) for name, _, box in self._marks[sighting.source]]
        iou, name = max(fits, default=(0, None))
        return name if iou >= 0.2 else None

    def of(self, defect: Defect) -> list[str]:
        """The commonest first."""
        return [
            name for name, _ in Counter(filter(None, map(self.of_sighting, defect.sightings))).most_common()
        ]

    def merging(self, defects: list[Defect]) -> Counter[str]:
        true = [names for defect in defects if (names := self.of(defect))]
        return Counter(
            sightings=sum(bool(self.of_sighting(one)) for defect in defects for one in defect.sightings),
            defects=len({name for names in true for name in names}),
            entries=len(true),
            wrong_merges=sum(len(names) > 1 for names in true),
            other_entries=len(defects) - len(true),
        )


def _say(title: str, counts: dict[str, int]) -> None:
    typer.echo(
        f"{title}: " + ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items())
    )


def _bundle_folder(work: Path, model: Model) -> Path:
    return work / model.name


def _labelled(split: Path) -> list[TruePhoto]:
    coco = json.loads((split / "annotations.json").read_text())
    kinds, marks = {kind["id"]: kind["name"] for kind in coco["categories"]}, defaultdict(list)
    for mark in coco["annotations"]:
        if mark.get("defect"):
            marks[mark["image_id"]].append(
                (mark["defect"], kinds[mark["category_id"]], Box(*map(round, mark["bbox"])))
            )
    return [
        TruePhoto(split / image["file_name"], marks[image["id"]])
        for image in coco["images"]
        if image["id"] in marks
    ]


def _without_places(line: Result) -> Result:
    replace = msgspec.structs.replace
    blind = {"viewpoint": None, "hub_diameter_px": None}
    findings = [
        replace(one, place=None, look=one.look and replace(one.look, **blind)) for one in line.findings
    ]
    return replace(line, findings=findings, looks=[replace(look, **blind) for look in line.looks])


@app.command()
def real(data: Path, work: Path, model: ModelOption = None) -> None:
    """DTU's photos: `val` as one inspection, and the overcast day against the sunny ones."""
    val, train = _labelled(data / "hubs" / "val"), _labelled(data / "hubs" / "train")
    names, in_val = Names(val + train), {photo.path.name for photo in val}
    with open_model(model) as opened:
        folder = _bundle_folder(work, opened) / "dtu"
        by_mode = inspected(Pipeline.of(opened), val + train, folder)
    for mode, lines in by_mode.items():
        of_val = [line for line in lines if line.name in in_val]
        for title, chosen in (
            ("val", of_val),
            ("val, no places", list(map(_without_places, of_val))),
            ("all", lines),
        ):
            with logbook_of(folder, chosen, lambda _: None) as logbook:
                _say(f"{mode}, {title}", names.merging(logbook.defects(logbook.inspections()[0].id)))
        for title, chosen in ("val", of_val), ("all", lines):
            for order, sign in ("sunny first", 1), ("overcast first", -1):

                def dated(line: Result, sign: int = sign) -> Pose:
                    return Pose(utc_s=JUNE_S + sign * YEAR_S * (int(line.name[-8:-4]) in OVERCAST))

                with logbook_of(folder, chosen, dated) as logbook:
                    _say(f"{mode}, {title}, {order}", _two_days(logbook, names))


def _two_days(logbook: Logbook, names: Names) -> dict[str, int]:
    first, second = (
        [(one, names.of(one)) for one in logbook.defects(day.id)] for day in logbook.inspections()
    )
    earlier = {defect.id: of for defect, of in first}
    in_both = {name for _, of in first for name in of} & {name for _, of in second for name in of}
    pairs = [
        (of[0], earlier[one.earlier][0]) for one, of in second if of and one.earlier and earlier[one.earlier]
    ]
    return {
        "in_both": len(in_both),
        "matched": len({now for now, then in pairs if now == then}),
        "wrongly": sum(now != then for now, then in pairs),
        "wrong_merges": sum(len(of) > 1 for _, of in first + second),
        "grown": sum(one.change == "grown" for one, of in second if of),
    }


class RenderedDay(NamedTuple):
    photos: list[TruePhoto]
    places: dict[str, Place]
    mm_per_px: dict[str, float]
    """By photo, from the true distance to the hub's surface."""


def _render(make: int, folder: Path) -> list[RenderedDay]:
    """Two inspections, with other light, path and rotor angle, and one defect of each fate."""
    if not (kept := folder / "truth.pickle").exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng, days = np.random.default_rng(make), []
        kinds, rounds = (
            rng.choice(4, 4),
            rng.uniform(0, 360) + rng.permutation(4) * 90 + rng.uniform(-25, 25, 4),
        )
        damage = {
            fate: (
                kind.value,
                Damage(paint_decal(kind, 128, rng), rng.uniform(25, 60), around, rng.uniform(0.25, 0.4)),
            )
            for fate, index, around in zip(FATES, kinds, rounds, strict=True)
            for kind in [list(FindingKind)[index]]
        }
        for day, absent in enumerate(("new", "repaired")):
            present = {fate: each for fate, each in damage.items() if fate != absent}
            decals = [
                one._replace(width=one.width * (1.5 if day and fate == "grown" else 1))
                for fate, (_, one) in present.items()
            ]
            orbit, photos, scales = Orbit(make, day, decals, hub_px=rng.uniform(340, 440)), [], {}
            for index, yaw in enumerate(np.linspace(-100, 100, 9) + rng.uniform(-11, 11, 9)):
                shot = orbit.shot(yaw, rng.uniform(-20, 25), size=(800, 600))
                cv2.imwrite(str(path := folder / f"{day}-{index}.jpg"), shot.bgr)
                boxes = zip(present.items(), shot.defects, strict=True)
                marks = [(fate, kind, box) for (fate, (kind, _)), box in boxes if box and min(box[2:]) >= 8]
                pose = msgspec.structs.replace(shot.pose, utc_s=JUNE_S + day * YEAR_S + index)
                photos.append(TruePhoto(path, marks, pose, shot.viewpoint.yaw))
                scales[path.name] = shot.pose.mm_per_px(800, 600)
            days.append(
                tuple(
                    RenderedDay(
                        list(map(tuple, photos)), dict(zip(present, orbit.places, strict=True)), scales
                    )
                )
            )
        kept.write_bytes(pickle.dumps(days))
    return [
        RenderedDay([TruePhoto(*one) for one in photos], *rest)
        for photos, *rest in pickle.loads(kept.read_bytes())
    ]


@app.command()
def rendered(work: Path, model: ModelOption = None, first_make: int = 100_300, makes: int = 40) -> None:
    """Orbits of makes that no network was trained on."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    errors: defaultdict[str, list[float]] = defaultdict(list)
    with open_model(model) as opened:
        pipeline = Pipeline.of(opened)
        for make in range(first_make, first_make + makes):
            days = _render(make, work / "renders" / str(make))
            photos, folder = days[0].photos + days[1].photos, _bundle_folder(work, opened) / str(make)
            names = Names(photos)
            for mode, lines in inspected(pipeline, photos, folder).items():
                with logbook_of(folder, lines, lambda line: line.pose) as logbook:
                    inspections = logbook.inspections()
                    for day, inspection in zip(days, inspections, strict=True):
                        counts[f"{mode}, merging"].update(names.merging(logbook.defects(inspection.id)))
                        for title, error in _errors(day, logbook.defects(inspection.id), names):
                            errors[f"{mode}, {title}"].append(error)
                    counts[f"{mode}, change"].update(_fates(logbook, inspections, names))
            for title, error in _listed_size_errors(days, lines):
                errors[title].append(error)
            for title, pose_of in ("with the gimbal", lambda line: line.pose), ("without", lambda _: None):
                for day in days:
                    counts[f"sides, {title}"].update(_sides(day, lines, folder, pose_of))
    for title, counted in counts.items():
        _say(title, dict(sorted(counted.items())))
    for title, values in errors.items():
        within = sum(value <= 0.15 for value in values) / len(values)
        typer.echo(f"{title}: median {median(values):.1%}, {within:.0%} of {len(values)} within 15%")


def _errors(day: RenderedDay, defects: list[Defect], names: Names) -> Iterable[tuple[str, float]]:
    for defect in defects:
        if of := names.of(defect):
            if defect.place:
                yield (
                    "place over the hub's diameter",
                    math.dist(vector(defect.place), vector(day.places[of[0]])) / 2,
                )
            boxes = [(box, photo) for photo in day.photos for name, _, box in photo.marks if name == of[0]]
            true_mm = max(box.long_side * day.mm_per_px[photo.path.name] for box, photo in boxes)
            if defect.size_mm:
                yield "size against its largest true box", abs(defect.size_mm / true_mm - 1)


def _listed_size_errors(days: list[RenderedDay], lines: list[Result]) -> Iterable[tuple[str, float]]:
    true = days[0].mm_per_px | days[1].mm_per_px
    for line in lines:
        for look in line.looks[:1]:
            if scale := mm_per_px(msgspec.structs.replace(look, mm_per_px=None), 2 * HUB_RADIUS_M):
                yield "scale from the listed hub size", abs(scale / true[line.name] - 1)


def _fates(logbook: Logbook, inspections: list[Inspection], names: Names) -> Iterable[str]:
    """Each defect that was raised whenever it was there, by its largest entry."""
    by_day = [
        {
            of[0]: one
            for one in sorted(logbook.defects(day.id), key=lambda one: len(one.sightings))
            if (of := names.of(one))
        }
        for day in inspections
    ]
    states = {one.defect: one.state for one in inspections[1].unseen}
    for fate in FATES:
        then, now = (day.get(fate) for day in by_day)
        if fate == "repaired" and then:
            said = states.get(then.id, "matched")
            yield f"{fate}_{'right' if said == 'no_longer_seen' else said}"
        elif now and (then or fate == "new"):
            earlier = now.earlier and logbook.defect(now.earlier)
            said = "mismatched" if earlier and fate not in names.of(earlier) else now.change
            yield f"{fate}_{'right' if said == fate else said}"
        else:
            yield "not_raised"


def _sides(
    day: RenderedDay, lines: list[Result], folder: Path, pose_of: Callable[[Result], Pose | None]
) -> Iterable[str]:
    """Over arcs of three photos. A side is truly seen by a whole, good view from within 45 degrees."""
    looked = {line.name for line in lines if any(map(is_whole, line.looks[:1]))}
    by_name = {line.name: msgspec.structs.replace(line, findings=[]) for line in lines}
    for start in range(0, len(day.photos) - 2):
        arc = day.photos[start : start + 3]
        with logbook_of(folder, [by_name[photo.path.name] for photo in arc], pose_of) as logbook:
            called = logbook.inspections()[0].sides_seen
        for side, yaw in SIDE_YAWS.items():
            off = min(
                (abs(math.remainder(photo.yaw - yaw, 360)) for photo in arc if photo.path.name in looked),
                default=180,
            )
            if side in called:
                yield "called"
                yield from ["called_but_not_seen"] * (off > 45)
            if off <= 45:
                yield "seen"
                yield from ["seen_but_not_counted"] * (side not in called)


if __name__ == "__main__":
    run_app(app)

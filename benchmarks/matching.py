"""How well the logbook merges sightings, ranks and places defects, counts sides, and tells change.

python -m benchmarks.matching real ../shared/data WORK [--model BUNDLE]
python -m benchmarks.matching rendered WORK [--model BUNDLE] [--first-make N --makes N]
python -m benchmarks.matching fit WORK

Each runs on the true boxes, which measures the logbook and the hub network, and on the findings that the
bundle raises. WORK keeps the renders, and each bundle's results, for the next run.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

import msgspec
import typer

from benchmarks.matching_fit import examples, fitted, imported, without_place
from benchmarks.matching_photos import (
    FATES,
    JUNE_S,
    YEAR_S,
    Names,
    RenderedDay,
    card_of,
    crowded,
    dtu_photos,
    inspected,
    rendered_days,
)
from edge.batch.results import Result
from edge.console import new_app, run_app
from edge.imaging.pose import Pose
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.surface import vector
from edge.logbook.storing.schema import SIGHTINGS
from edge.options import ModelOption
from edge.runtime.model import open_model
from edge.vision.pipeline import Pipeline
from edge.vision.sides import SIDE_YAWS, is_fine_enough, is_whole, sure

app = new_app("Measure the logbook against known defects.")
OVERCAST = range(600, 790)
CARDS = {"first half (settings)": range(400), "second half": range(400, 1000), "as one card": range(1000)}
"""By the number in a DTU photo's name."""
FITTED_MAKES = range(100_000, 100_020)


def _say(title: str, counts: Mapping[str, object]) -> None:
    typer.echo(f"{title}: " + ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in counts.items()))


def _number(line: Result) -> int:
    return int(line.name[-8:-4])


def _merging(defects: Sequence[Defect], names: Names) -> Counter[str]:
    true = [of for defect in defects if (of := names.of(defect.sightings))]
    return Counter(
        defects=len({name for of in true for name in of}),
        their_entries=len(true),
        wrong_merges=sum(len(of) > 1 for of in true),
        other_entries=len(defects) - len(true),
    )


@app.command()
def real(data: Path, work: Path, model: ModelOption = None) -> None:
    """DTU's photos: as one card, by halves, and the overcast day against the sunny ones."""
    photos = dtu_photos(data)
    names = Names(photos)
    with open_model(model) as opened:
        by_mode = inspected(Pipeline.of(opened), photos, folder := work / opened.name / "dtu")
    for title, numbers in CARDS.items():
        lines = [line for line in by_mode["found"] if _number(line) in numbers]
        labelled = {name for photo in photos if int(photo.name[-8:-4]) in numbers for name, *_ in photo.marks}
        with Logbook.of([card_of(folder, lines)]) as logbook:
            _say(f"DTU, {title}", _queue(logbook, names, len(labelled)))
    with Logbook.of([card_of(folder, by_mode["marked"])]) as logbook:
        _say("true boxes, as one card", _merging(logbook.defects(logbook.inspections()[0].id), names))
    for mode, lines in by_mode.items():
        for order, sign in ("sunny first", 1), ("overcast first", -1):

            def dated(line: Result, sign: int = sign) -> Pose:
                return Pose(utc_s=JUNE_S + sign * YEAR_S * (_number(line) in OVERCAST))

            with Logbook.of([card_of(folder, lines, dated)]) as logbook:
                _say(f"{mode}, {order}", _two_days(logbook, names))


def _queue(logbook: Logbook, names: Names, labelled: int) -> dict[str, object]:
    (inspection,) = logbook.inspections()
    entries, faint = logbook.defects(inspection.id), logbook.faint(inspection.id)
    listed, raised = (_merging(each, names) for each in (entries, entries + faint))
    by_score = sorted(entries, key=lambda one: -one.score)
    return {
        "entries": len(entries),
        "defects among them": f"{listed['defects']} of {labelled}",
        "real in the queue's top ten": sum(bool(names.of(one.sightings)) for one in entries[:10]),
        "in the top ten by score": sum(bool(names.of(one.sightings)) for one in by_score[:10]),
        # This hub has neither.
        "false cracks": sum(one.kind == "crack" for one in entries),
        "false broken shells": sum(one.kind == "broken_shell" for one in entries),
        "faint": len(faint),
        "defects that are only faint": raised["defects"] - listed["defects"],
        "wrong merges": raised["wrong_merges"],
    }


def _two_days(logbook: Logbook, names: Names) -> dict[str, int]:
    first, second = (logbook.defects(day.id) + logbook.faint(day.id) for day in logbook.inspections())
    of = {one.id: names.of(one.sightings) for one in first + second}
    then, now = ({name for one in day for name in of[one.id]} for day in (first, second))
    pairs = [(of[one.id][0], of[one.earlier][0]) for one in second if of[one.id] and of.get(one.earlier)]
    return {
        "in_both": len(then & now),
        "matched": len({name for name, earlier in pairs if name == earlier}),
        "wrongly": sum(name != earlier for name, earlier in pairs),
        "called_new": sum(one.change == "new" for one in second),
        "called_grown": sum(one.change == "grown" for one in second),
    }


@app.command()
def rendered(work: Path, model: ModelOption = None, first_make: int = 100_500, makes: int = 40) -> None:
    """Pairs of inspections of makes that nothing was trained or chosen on."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    errors: defaultdict[str, list[float]] = defaultdict(list)
    with open_model(model) as opened:
        for make in range(first_make, first_make + makes):
            days, folder = rendered_days(make, work), work / opened.name / str(make)
            names = Names(photos := days[0].photos + days[1].photos)
            for mode, lines in inspected(Pipeline.of(opened), photos, folder).items():
                with Logbook.of([card_of(folder, lines)]) as logbook:
                    for day, inspection in zip(days, logbook.inspections(), strict=True):
                        defects, faint = logbook.defects(inspection.id), logbook.faint(inspection.id)
                        counts[f"{mode}, merging"].update(_merging(defects, names))
                        counts[f"{mode}, faint"].update(_merging(faint, names))
                        for title, error in _errors(day, defects, names):
                            errors[f"{mode}, {title}"].append(error)
                    counts[f"{mode}, change"].update(_fates(logbook, names))
                counts[f"{mode}, new views"].update(_new_views(days, names, folder, lines))
            for title, pose_of in ("with the gimbal", lambda line: line.pose), ("without", lambda _: None):
                for day in days:
                    counts[f"sides, {title}"].update(_sides(day, lines, folder, pose_of))
    for title, counted in counts.items():
        _say(title, dict(sorted(counted.items())))
    for title, values in errors.items():
        within = sum(value <= 0.15 for value in values) / len(values)
        typer.echo(f"{title}: median {median(values):.1%}, {within:.0%} of {len(values)} within 15%")


def _errors(day: RenderedDay, defects: list[Defect], names: Names) -> Iterator[tuple[str, float]]:
    for defect in defects:
        if of := names.of(defect.sightings):
            if defect.place:
                apart = math.dist(vector(defect.place), vector(day.places[of[0]]))
                yield "place over the hub's diameter", apart / 2
            true_mm = max(
                box.long_side * photo.pose.mm_per_px(800, 600)
                for photo in day.photos
                for name, _, box in photo.marks
                if name == of[0]
            )
            if defect.size_mm:
                yield "size against its largest true box", abs(defect.size_mm / true_mm - 1)


def _largest(defects: Iterable[Defect], names: Names) -> dict[str, Defect]:
    by_size = sorted(defects, key=lambda one: len(one.sightings))
    return {of[0]: one for one in by_size if (of := names.of(one.sightings))}


def _fates(logbook: Logbook, names: Names) -> Iterator[str]:
    """Each defect that was raised whenever it was there, by its largest entry.

    A repaired one is right if it is left for the inspector to close, and not taken for another.
    """
    first, second = logbook.inspections()
    before, after = (_largest(logbook.defects(day.id), names) for day in (first, second))
    for fate in FATES:
        then, now = before.get(fate), after.get(fate)
        if fate == "repaired" and then:
            said = fate if any(one.defect == then.id for one in second.unseen) else "mismatched"
        elif now and (then or fate == "new"):
            earlier = now.earlier and logbook.defect(now.earlier)
            is_mismatched = earlier and fate not in names.of(earlier.sightings)
            said = "mismatched" if is_mismatched else now.change or "untold"
        else:
            yield "not_raised"
            continue
        yield from ("all", "all_right", f"{fate}_right") if said == fate else ("all", f"{fate}_{said}")
    for one in logbook.defects(second.id):
        if one.change in ("new", "grown") and not {"new", "grown"} & set(names.of(one.sightings)):
            yield f"other_entries_called_{one.change}"


def _new_views(
    days: Sequence[RenderedDay], names: Names, folder: Path, lines: Sequence[Result]
) -> Iterator[str]:
    """With the unchanged defect's later findings taken away, as if the bundle had missed it."""
    marks = {photo.name: {name: box for name, _, box in photo.marks} for photo in days[1].photos}

    def missed(line: Result) -> Result:
        box = marks.get(line.name, {}).get("unchanged")
        return msgspec.structs.replace(
            line, findings=[f for f in line.findings if not (box and box.overlap(f.box))]
        )

    with Logbook.of([card_of(folder, list(map(missed, lines)))]) as logbook:
        first, second = logbook.inspections()
        then = _largest(logbook.defects(first.id), names).get("unchanged")
        for one in logbook.earlier_defects(second.id):
            if then and one.defect.id == then.id:
                view = logbook.new_views(second)[then.id]
                picture, box = view and logbook.picture(view.picture), view and view.box
                true = picture and marks[picture.source].get("unchanged")
                yield "all"
                yield from ["picture_shows_it"] * bool(true)
                yield from ["boxed"] * bool(box)
                yield from ["box_meets_it"] * bool(true and box and true.overlap(box))


def _sides(
    day: RenderedDay, lines: list[Result], folder: Path, pose_of: Callable[[Result], Pose | None]
) -> Iterator[str]:
    """Over arcs of three photos. A side is truly seen by a whole, good view from within 45 degrees."""
    looked = {
        line.name for line in lines if any(is_whole(one) and is_fine_enough(one) for one in line.looks[:1])
    }
    by_name = {line.name: msgspec.structs.replace(line, findings=[]) for line in lines}
    for start in range(0, len(day.photos) - 2):
        arc = day.photos[start : start + 3]
        with Logbook.of([card_of(folder, [by_name[photo.name] for photo in arc], pose_of)]) as logbook:
            called = logbook.inspections()[0].sides_seen
        for side, yaw in SIDE_YAWS.items():
            offs = (abs(math.remainder(photo.yaw - yaw, 360)) for photo in arc if photo.name in looked)
            is_seen = min(offs, default=180) <= 45
            if side in called:
                yield from ["called"] + ["called_but_not_seen"] * (not is_seen)
            if is_seen:
                yield from ["seen"] + ["seen_but_not_counted"] * (side not in called)


@app.command()
def fit(work: Path, model: ModelOption = None) -> None:
    """Prints the weights for edge/logbook/matching/sameness.py."""
    placed, unplaced = [], []
    with open_model(model) as opened:
        for make in FITTED_MAKES:
            days, folder = rendered_days(make, work, crowded), work / opened.name / str(make)
            for lines in inspected(Pipeline.of(opened), days[0].photos + days[1].photos, folder).values():
                store = imported(card_of(folder, lines))
                sightings = sorted(SIGHTINGS.rows(store.database), key=lambda one: (one.source, one.box))
                with_places = [one for one in sightings if one.place and sure(one.viewpoint)]
                placed += examples(days, with_places, Comparer(store))
                if make % 2:  # Without places, far more pairs are within reach.
                    unplaced += examples(
                        days, list(map(without_place, sightings)), Comparer(imported(folder))
                    )
    typer.echo(f"PLACED = {fitted(placed)}\nUNPLACED = {fitted(unplaced)}")


if __name__ == "__main__":
    run_app(app)

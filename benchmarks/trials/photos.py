"""Hits and false findings in photos. Real, transplanted and painted defects are kept apart."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.trials.cases import (
    HOST_HUB_PX,
    Case,
    blade_defects,
    changed_views,
    labelled,
    painted_defects,
    thin_cracks,
)
from benchmarks.trials.gross import sharp_renders
from edge.imaging.picture import PackedPicture
from edge.vision.inspection.scanner import KINDS, Mark
from edge.vision.pipeline import Pipeline
from train.defects.scores import DefectScores, match, share

CLOSE_HUB_PX = 300
SECOND_HALF = "0600"
SHIFTS_PX = (3, 2), (-5, 7)
SCORE_BANDS = (0.1, 0.35, 0.7, 1.0)


def raised_in(case: Case, pipeline: Pipeline) -> list[Mark]:
    return [Mark(one.kind, one.score, one.box) for one in pipeline.photo(PackedPicture(case.bgr)).findings]


def scores_on(cases: Iterable[Case], pipeline: Pipeline) -> DefectScores:
    scores = DefectScores()
    for case in cases:
        scores.add(case.truths, raised_in(case, pipeline))
    return scores


def sound_hubs(data: Path) -> list[Case]:
    return [case for case in labelled(data / "hubs" / "tune") if not case.truths]


def host_hubs(data: Path) -> list[Case]:
    return [case for case in sound_hubs(data) if case.hub_px >= HOST_HUB_PX]


def real_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    scores, outcomes = DefectScores(), []
    for case in labelled(data / "hubs" / "val"):
        result = pipeline.photo(PackedPicture(case.bgr))
        scores.add(case.truths, [Mark(one.kind, one.score, one.box) for one in result.findings])
        outcomes += [
            (mark.score, any(mark.box.overlap(box) for _, box in case.truths)) for mark in result.marks
        ]
    yield f"val: {scores}"
    for low, high in pairwise(SCORE_BANDS):
        band = [is_real for score, is_real in outcomes if low < score <= high]
        yield f"  scored {low} to {high}, and on a labelled mark: {share(sum(band), len(band))}"
    yield f"tune's root close-ups: {scores_on(labelled(data / 'hubs' / 'tune', ('root_',)), pipeline)}"


def false_trials(data: Path, footage: Path, pipeline: Pipeline) -> Iterator[str]:
    for name, cases in (
        ("tune's sound hubs", sound_hubs(data)),
        ("sharp renders", sharp_renders(data, footage)),
    ):
        results = [pipeline.photo(PackedPicture(case.bgr)) for case in cases]
        inspected, false = sum(one.inspected for one in results), sum(len(one.findings) for one in results)
        yield f"{name}: {false} findings on {inspected} inspected, {false / max(inspected, 1):.2f} a hub"
    # DTU's roots carry stains and rust that were never labelled, so only the hub itself counts.
    halves: dict[bool, list[DefectScores]] = {
        half: [DefectScores(), DefectScores()] for half in (False, True)
    }
    for case in labelled(data / "hubs" / "train", ("dtu",)):
        on_hub = [mark for mark in raised_in(case, pipeline) if _is_labelled_for(mark, case)]
        halves[case.name[-4:] >= SECOND_HALF][case.hub_px >= CLOSE_HUB_PX].add(case.truths, on_hub)
    for is_second, (far, close) in halves.items():
        yield f"DTU {'from' if is_second else 'before'} {SECOND_HALF}, close views: {close}"
        yield f"  other views: {far}"


def _is_labelled_for(mark: Mark, case: Case) -> bool:
    x, y = map(int, mark.box.centre)
    return bool(case.mask[y, x]) or any(mark.box.overlap(box) for _, box in case.truths)


def shift_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    scores = DefectScores()
    for case in labelled(data / "hubs" / "val"):
        raised = raised_in(case, pipeline)
        hits = [
            raised[n] for n in match([box for _, box in case.truths], [mark.box for mark in raised]).values()
        ]
        for x, y in SHIFTS_PX if hits else ():
            moved = [(mark.kind, mark.box._replace(x=mark.box.x + x, y=mark.box.y + y)) for mark in hits]
            scores.add(moved, raised_in(case._replace(bgr=np.roll(case.bgr, (y, x), (0, 1))), pipeline))
    yield f"val's findings that are kept after a shift of a few pixels: {share(scores.hits, scores.marks)}"


def leak_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    """Only of a bundle that left `iliad` out."""
    cases = labelled(data / "hubs" / "train", ("iliad_", "mosaic_"))
    yield f"leaks at iliad's blade roots: {scores_on(cases, pipeline)}"


def transplant_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    hosts, folder = host_hubs(data), data / "defects"
    for name, cases in (
        ("transplanted from wtbd's blades", blade_defects(folder / "wtbd", hosts, each=4)),
        ("cracks transplanted from cracks-concrete", thin_cracks(folder / "cracks-concrete", hosts)),
        ("painted", painted_defects(KINDS, hosts)),
    ):
        scores = scores_on(cases, pipeline)
        found, named = (share(count, scores.marks) for count in (scores.hits, scores.named))
        yield f"{name}: found {found}, as the right kind {named}"


def stability_trials(data: Path, pipeline: Pipeline) -> Iterator[str]:
    for name, cases in (
        ("val's marks", list(labelled(data / "hubs" / "val"))[::3]),
        ("wtbd's transplants", blade_defects(data / "defects" / "wtbd", host_hubs(data), each=1)),
    ):
        scores = DefectScores()
        for case in cases:
            hits = match([box for _, box in case.truths], [mark.box for mark in raised_in(case, pipeline)])
            for view in (
                changed_views(case._replace(truths=[case.truths[row] for row in hits])) if hits else ()
            ):
                scores.add(view.truths, raised_in(view, pipeline))
        yield f"{name}, found again after a small change: {share(scores.hits, scores.marks)}"

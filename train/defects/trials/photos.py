"""Hits and false findings in photos. Real, transplanted and painted defects are kept apart."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from edge.imaging.picture import PackedPicture
from edge.vision.inspection.scanner import KINDS, Mark
from edge.vision.pipeline import Pipeline
from train.defects.scores import DefectScores, match, share
from train.defects.trials.cases import (
    HOST_HUB_PX,
    Case,
    blade_defects,
    changed_views,
    labelled,
    painted_defects,
    thin_cracks,
)

FALSE_A_HUB = 0.15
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
    results = [pipeline.photo(PackedPicture(case.bgr)) for case in sound_hubs(data)]
    inspected = [result for result in results if result.view.smallest_defect_px]
    false = sum(len(result.findings) for result in results)
    yield f"tune's sound hubs inspected: {share(len(inspected), len(results))}"
    yield f"  false findings: {false}, {false / max(len(inspected), 1):.2f} a hub"
    false_scores = [[mark.score for mark in result.marks] for result in inspected]
    crossed = 0
    for index, own in enumerate(false_scores):
        others = sorted(
            (score for n, scores in enumerate(false_scores) if n != index for score in scores), reverse=True
        )
        threshold = [*others[int(FALSE_A_HUB * (len(inspected) - 1)) :], 0][0]
        crossed += sum(score > threshold for score in own)
    yield f"  with each hub's threshold chosen on the others, for {FALSE_A_HUB} a hub: {crossed}"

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

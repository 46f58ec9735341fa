"""Setting the findings' thresholds from footage of sound hubs, which needs no labels."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from calib.frames import read_footage
from edge.errors import HubwatchError
from edge.options import BackendOption, ModelOption
from edge.runtime.bundle_writer import bundle_at, write_bundle
from edge.runtime.model import open_model
from edge.vision.finding import FindingKind
from edge.vision.inspection.detector import INSPECT, Thresholds, as_settings
from edge.vision.inspection.scanner import KINDS, Mark
from edge.vision.pipeline import Pipeline

LOWEST_THRESHOLD = 0.25
"""Footage that fools the network nowhere says nothing about marks fainter than this."""
NEARLY_BLIND = 0.99

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FalseMark:
    mark: Mark
    where: str


def choose_thresholds(marks: Iterable[Mark], allowed: int, kinds: Iterable[FindingKind]) -> Thresholds:
    """The lowest thresholds that let at most `allowed` of the marks through.

    The kinds take turns at the allowance, so that a logo which looks like lost paint costs no cracks.
    """
    ranked = sorted((mark for mark in marks if mark.score > LOWEST_THRESHOLD), key=lambda mark: mark.score)
    barred = {kind: [mark.score for mark in ranked if mark.kind is kind] for kind in kinds}
    while allowed and any(barred.values()):
        for scores in sorted(filter(None, barred.values()), key=max, reverse=True)[:allowed]:
            scores.pop()
            allowed -= 1
    return {kind: max(scores, default=LOWEST_THRESHOLD) for kind, scores in barred.items()}


def scan_footage(sources: list[Path], pipeline: Pipeline) -> tuple[int, list[FalseMark]]:
    """How many pictures could be inspected, and every mark on them."""
    inspected, false_marks = 0, []
    for path, number, picture in read_footage(sources):
        result = pipeline.photo(picture)
        inspected += any(look.conclusive for look in result.looks)
        where = str(path) if number is None else f"frame {number} of {path}"
        false_marks += [FalseMark(mark, where) for mark in result.marks]
    return inspected, false_marks


def keep_to_rate(
    sources: list[Path], pipeline: Pipeline, kinds: list[FindingKind], rate: float
) -> tuple[Thresholds, int, list[FalseMark]]:
    """A mark near its threshold gets further looks, which move its score. So each choice is tried in turn."""
    assert pipeline.detector
    chosen = dict.fromkeys(kinds, LOWEST_THRESHOLD)
    while True:
        detector = replace(pipeline.detector, thresholds=pipeline.detector.thresholds | chosen)
        inspected, false_marks = scan_footage(sources, replace(pipeline, detector=detector))
        allowed = math.floor(round(rate * inspected, 6))
        if not allowed:
            raise HubwatchError(
                f"Only {inspected} pictures show a hub that can be inspected, and a rate of {rate:g} needs "
                f"{math.ceil(1 / rate)}. Give more footage (video yields two a second), or raise --rate."
            )
        raised = [false.mark for false in false_marks if detector.is_convincing(false.mark)]
        if len(raised) <= allowed:
            return chosen, inspected, false_marks
        chosen = {
            kind: max(chosen[kind], needed)
            for kind, needed in choose_thresholds(raised, allowed, kinds).items()
        }


def thresholds(
    sources: Annotated[list[Path], typer.Argument(help="Photos, folders and videos of hubs with no defect.")],
    out: Annotated[Path, typer.Option(help="A new folder, or a bundle to replace.")],
    rate: Annotated[float, typer.Option(help="False findings to accept for each inspected picture.")] = 0.05,
    model: ModelOption = None,
    backend: BackendOption = None,
) -> None:
    """Copy a bundle, with thresholds that give a chosen rate of false findings on your clean footage."""
    if not 1e-6 <= rate <= 10:
        raise HubwatchError(f"--rate {rate} is out of range. Give 0.05 for one false finding in 20 pictures.")
    bundle_at(out)
    with open_model(model, backend) as opened:
        bundle = opened.bundle
        pipeline = Pipeline.of(opened)
        if pipeline.detector is None:
            raise HubwatchError(
                f"{bundle.folder} has no defect network. Add one with edge-export bundle --inspect."
            )
        kinds = [
            kind for kind, threshold in pipeline.detector.thresholds.items() if kind in KINDS or threshold < 1
        ]
        chosen, inspected, false_marks = keep_to_rate(sources, pipeline, kinds, rate)
    network = bundle.manifest.networks[INSPECT]
    network = msgspec.structs.replace(network, settings=network.settings | as_settings(chosen))
    write_bundle(out, bundle.manifest.name, {INSPECT: network}, {}, bundle)
    for kind, threshold in chosen.items():
        own = [false for false in false_marks if false.mark.kind is kind]
        passing = sum(false.mark.score > threshold for false in own)
        print(f"{kind.value}: threshold {threshold:.4f}, {passing} false findings in {inspected} pictures")
        if threshold > NEARLY_BLIND:
            worst = max(own, key=lambda false: false.mark.score)
            log.warning(
                "warning: most real %s will be missed at this threshold. Check that %s is sound at %s.",
                kind.value,
                worst.where,
                list(worst.mark.box),
            )
    print(f"Wrote {out}. Use it with --model.")

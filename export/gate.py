"""How much a graph may lose against the float network, measured through the code that flies."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.runtime.runner import Logits, Runner
from edge.scoring.labels import Sample
from edge.scoring.metrics import Scores, evaluate
from edge.video.photo import read_photo
from edge.vision.inspection.judge import MARK, ROTOR, Judge
from edge.vision.inspection.scanner import chances_of, sigmoid
from edge.vision.mask import HubMask, union
from edge.vision.segmenter import Segmenter

MAX_HUB_IOU_LOSS = 0.005
MIN_HUB_AGREEMENT = 0.97
MAX_YAW_ERROR = 5.0
SURE_SCORE = 0.95
MIN_MARK_AGREEMENT = 0.9
MARK_PROBABILITY = 0.25
Runners = Mapping[str, Runner]


class Gate(NamedTuple):
    metric: str
    score: Callable[[Runners], float]
    baseline: float
    """The float network's score."""
    floor: float


def photo_and_video(segmenter: Segmenter, picture: Picture) -> tuple[list[HubMask], list[HubMask]]:
    """The hubs in a photo, and the same as the next frame of a video would show them."""
    hubs = segmenter.hubs(picture)
    if not segmenter.tracks:
        return hubs, hubs
    return hubs, [tracked for hub in hubs if (tracked := segmenter.track(picture, hub))]


def video_shortfall(exact: Runners, hub_class: int, photos: list[Path]) -> Callable[[Runners], float]:
    """How far the pass `track` and the viewpoint, which photos' masks don't show, stray too far."""
    reference = Segmenter(exact, hub_class)
    found = {path: photo_and_video(reference, read_photo(path))[1] for path in photos if reference.tracks}
    sure = [(path, hub) for path, hubs in found.items() for hub in hubs if hub.score >= SURE_SCORE]

    def shortfall(runners: Runners) -> float:
        scores, turns = Scores(), [0.0]
        for number, (path, last) in enumerate(sure):
            picture = read_photo(path)
            hub, true = Segmenter(runners, hub_class).track(picture, last), reference.track(picture, last)
            scores.add(str(number), *(union(filter(None, [each]), picture) for each in (hub, true)))
            if hub and true and hub.viewpoint and true.viewpoint:
                turns.append(
                    true.viewpoint.confidence
                    * abs(math.remainder(hub.viewpoint.yaw - true.viewpoint.yaw, 360))
                )
        return max(0, MIN_HUB_AGREEMENT - scores.hub_iou, fmean(turns) / MAX_YAW_ERROR - 1) if sure else 0

    return shortfall


def with_video(gate: Gate, shortfall: Callable[[Runners], float]) -> Gate:
    """The gate, failed by as much as the graphs fall short in video."""

    def score(runners: Runners) -> float:
        short = shortfall(runners)
        return gate.floor - short if short else gate.score(runners)

    return gate._replace(score=score)


def labelled_gate(exact: Runners, hub_class: int, samples: list[Sample], classes: Sequence[str]) -> Gate:
    """Hub IoU; with several classes, the mean of that and of each one's IoU in the whole frame."""

    def score(runners: Runners) -> float:
        scores = evaluate(Segmenter(runners, hub_class), samples, classes)
        return fmean([scores.hub_iou, *scores.part_ious.values()])

    baseline = score(exact)
    if baseline <= MAX_HUB_IOU_LOSS:
        raise HubwatchError(
            "The float network matches none of the labelled hubs, so there is nothing to gate on. Check the "
            "masks; for your own ONNX file, check --colours, --mean, --std and --hub-class."
        )
    return Gate("mean_iou" if len(classes) > 2 else "hub_iou", score, baseline, baseline - MAX_HUB_IOU_LOSS)


def hub_agreement_gate(exact: Runners, hub_class: int, photos: list[Path]) -> Gate:
    """Hub IoU, with the float network's masks for labels."""
    found = {path: hubs for path in photos if (hubs := Segmenter(exact, hub_class).hubs(read_photo(path)))}
    # A hub that is only just accepted comes and goes with any noise, so it says nothing about INT8.
    expected = {path: hubs for path, hubs in found.items() if min(hub.score for hub in hubs) >= SURE_SCORE}

    def score(runners: Runners) -> float:
        scores, segmenter = Scores(), Segmenter(runners, hub_class)
        for path, hubs in (expected or found).items():
            picture = read_photo(path)
            scores.add(path.name, union(segmenter.hubs(picture), picture), union(hubs, picture))
        return scores.hub_iou

    return Gate("hub_agreement", score, 1.0, MIN_HUB_AGREEMENT)


def scanned_damage(runner: Runner) -> Logits:
    return 1 - chances_of(runner.infer())[0]


def judged_damage(runner: Runner, classes: Sequence[str]) -> Logits:
    judged = Judge(runner, classes).answer(Box(0, 0, 1, 1))
    return 1 - sigmoid(np.stack([judged.log_odds(question, "sound") for question in (MARK, ROTOR)]))


def mark_agreement_gate(
    exact: Runners,
    inputs: Mapping[str, Iterable[Pixels]],
    damage_in: Callable[[Runner], Logits] = scanned_damage,
) -> Gate:
    """A soft IoU wherever either network suspects a mark, since nearly all is clean: the worse pass's."""

    def damage(runner: Runner, pictures: Iterable[Pixels]) -> Logits:
        chances = []
        for picture in pictures:
            runner.picture[:] = picture
            chances.append(damage_in(runner))
        return np.stack(chances)

    expected = {name: damage(exact[name], pictures) for name, pictures in inputs.items()}
    if not all((chances > MARK_PROBABILITY).any() for chances in expected.values()):
        raise HubwatchError("The defect network sees no mark to gate on. Add footage of a marked hub.")

    def agreement(runner: Runner, name: str) -> float:
        low, high = np.sort([expected[name], damage(runner, inputs[name])], axis=0)
        return float(low[high > MARK_PROBABILITY].sum() / high[high > MARK_PROBABILITY].sum())

    def score(runners: Runners) -> float:
        return min(agreement(runner, name) for name, runner in runners.items())

    return Gate("mark_agreement", score, 1.0, MIN_MARK_AGREEMENT)

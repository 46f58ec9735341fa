"""Rendered fly-bys: one defect must give one finding, promptly, and a sound hub none.

Rendering is dear, so only one frame for each look is rendered, and it stands for all the frames of that look.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.imaging.box import Box
from edge.video.files import read_video
from edge.vision.finding import Finding, FindingKind, View
from edge.vision.follower import Follower
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.video import LOOK_EVERY_FRAMES, VideoInspector
from edge.vision.inspection.view import ViewJudge
from edge.vision.segmenter import Segmenter
from train.defects.painter import paint_decal
from train.defects.trials.matching import MATCH_IOU
from train.scenes.clip import kept_clip
from train.scenes.flyby import FlightPlan

LOOKS_PER_S = 30 / LOOK_EVERY_FRAMES
PLAN = FlightPlan(
    size=(960, 540), seconds=30, fps=LOOKS_PER_S, hub_px=(80, 380), clean=True, keyframe_every=4
)
CLEAN_SEEDS = range(200, 220)
DAMAGED_SEEDS = range(300, 308)


def damaged_trials(footage: Path, segmenter: Segmenter, detector: Detector) -> Iterator[str]:
    for seed in DAMAGED_SEEDS:
        kind = list(FindingKind)[seed % len(FindingKind)]
        leaves = seed >= DAMAGED_SEEDS.start + len(FindingKind)
        video = _filmed(footage, replace(PLAN, seed=seed, leaves=leaves), kind)
        with video.with_suffix(".csv").open() as table:
            truths = [
                Box(*(int(row[f"defect_{name}"]) for name in Box._fields)) for row in csv.DictReader(table)
            ]
        looks = list(_fly(video, segmenter, detector))
        resolvable = next(
            (
                n
                for n, (view, _) in enumerate(looks)
                if truths[n].long_side >= (view.smallest_defect_px or np.inf)
            ),
            len(looks),
        )
        raised = [
            f"{finding.kind.value} {(n - resolvable) / LOOKS_PER_S:.1f} s after it was resolvable"
            if finding.box.iou(truths[finding.frame // LOOK_EVERY_FRAMES]) > MATCH_IOU
            else f"a false {finding.kind.value}"
            for n, (_, findings) in enumerate(looks)
            for finding in findings
        ]
        yield f"{kind.value}{', hub lost midway' * leaves}: {'; '.join(raised) or 'no finding'}"


def clean_trials(footage: Path, segmenter: Segmenter, detector: Detector) -> Iterator[str]:
    videos = (_filmed(footage, replace(PLAN, seed=seed), None) for seed in CLEAN_SEEDS)
    looks = [look for video in videos for look in _fly(video, segmenter, detector)]
    inspected = sum(view.smallest_defect_px is not None for view, _ in looks)
    yield (
        f"{len(looks) / LOOKS_PER_S / 60:.0f} minutes of sound hubs, {inspected / len(looks):.0%} inspected: "
        f"{sum(len(findings) for _, findings in looks)} findings"
    )


def _filmed(footage: Path, plan: FlightPlan, kind: FindingKind | None) -> Path:
    decal = paint_decal(kind, 64, np.random.default_rng(plan.seed)) if kind else None
    return kept_clip(footage / f"flyby-{plan.seed}.mp4", plan, decal)


def _fly(video: Path, segmenter: Segmenter, detector: Detector) -> Iterator[tuple[View, list[Finding]]]:
    follower, judge, inspector = Follower(segmenter), ViewJudge(), VideoInspector(detector)
    for frame in read_video(video):
        hub = follower.step(frame.picture)
        view = [judge.judge(frame.picture, hub) for _ in range(LOOK_EVERY_FRAMES)][-1]
        inspector.offer(replace(frame, index=frame.index * LOOK_EVERY_FRAMES), hub, view)
        yield view, inspector.work()

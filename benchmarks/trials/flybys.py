"""Rendered fly-bys: one defect must give one finding, promptly, and a sound hub none.

Rendering is dear, so only the five frames a second that are inspected are rendered.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.made_up.clips import cached_clip
from edge.imaging.box import Box
from edge.video.files import read_video
from edge.vision.finding import Finding, FindingKind, View
from edge.vision.inspection.scanner import KINDS
from edge.vision.pipeline import Pipeline
from train.defects.painter import paint_decal
from train.defects.scores import MATCH_IOU
from train.scenes.flyby import FlightPlan

LOOKS_PER_S = 5.0
PLAN = FlightPlan(
    size=(960, 540), seconds=30, fps=LOOKS_PER_S, hub_px=(80, 380), clean=True, keyframe_every=4
)
CLEAN_SEEDS = range(200, 220)
DAMAGED_SEEDS = range(300, 300 + 2 * len(KINDS))


def damaged_trials(footage: Path, pipeline: Pipeline) -> Iterator[str]:
    for seed in DAMAGED_SEEDS:
        kind = KINDS[seed % len(KINDS)]
        leaves = seed >= DAMAGED_SEEDS.start + len(KINDS)
        video = _filmed(footage, replace(PLAN, seed=seed, leaves=leaves), kind)
        with video.with_suffix(".csv").open() as table:
            truths = [
                Box(*(int(row[f"defect_{name}"]) for name in Box._fields)) for row in csv.DictReader(table)
            ]
        looks = list(_fly(video, pipeline))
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
            if finding.box.iou(truths[finding.frame]) > MATCH_IOU
            else f"a false {finding.kind.value}"
            for n, (_, findings) in enumerate(looks)
            for finding in findings
        ]
        yield f"{kind.value}{', hub lost midway' * leaves}: {'; '.join(raised) or 'no finding'}"


def clean_trials(footage: Path, pipeline: Pipeline) -> Iterator[str]:
    videos = (_filmed(footage, replace(PLAN, seed=seed), None) for seed in CLEAN_SEEDS)
    looks = [look for video in videos for look in _fly(video, pipeline)]
    inspected = sum(view.smallest_defect_px is not None for view, _ in looks)
    yield (
        f"{len(looks) / LOOKS_PER_S / 60:.0f} minutes of sound hubs, {inspected / len(looks):.0%} inspected: "
        f"{sum(len(findings) for _, findings in looks)} findings"
    )


def _filmed(footage: Path, plan: FlightPlan, kind: FindingKind | None) -> Path:
    decal = paint_decal(kind, 64, np.random.default_rng(plan.seed)) if kind else None
    footage.mkdir(parents=True, exist_ok=True)
    return cached_clip(footage / f"flyby-{plan.seed}.mp4", plan, decal)


def _fly(video: Path, pipeline: Pipeline) -> Iterator[tuple[View, list[Finding]]]:
    return ((result.view, result.findings) for result in pipeline.video(read_video(video)))

"""Video of real hubs that fill the frame, made by panning over photos, and what its networks cost."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.trials.cases import Case, labelled
from edge.bench.metering import MeteredRunner
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.runtime.model import Model
from edge.vision.inspection.detector import INSPECT
from edge.vision.inspection.judge import JUDGE
from edge.vision.inspection.scanner import Mark
from edge.vision.pipeline import Pipeline
from train.defects.scores import DefectScores

LEAST_HUB_PX, SHOWN_HUB_PX = 420, 600
SECONDS, LOOKS_PER_S = 8, 5
SWAY_PX = 120
NOISE_LEVELS = 2


def close_up_trials(data: Path, model: Model) -> Iterator[str]:
    runners = {name: MeteredRunner(runner) for name, runner in model.runners.items()}
    model.runners = dict(runners)
    pipeline, scores = Pipeline.of(model), DefectScores()
    for split in "train", "val":
        for case in labelled(data / "hubs" / split, ("dtu",)):
            if case.truths and case.hub_px >= LEAST_HUB_PX:
                scores.add(case.truths, list(_raised(case, pipeline)))
    tiles, windows = (runners[name].runs / scores.pictures / SECONDS for name in (INSPECT, JUDGE))
    yield f"{SECONDS} s over each of DTU's close views: {scores}"
    yield f"  {tiles:.0f} tiles and {windows:.1f} of the judge's windows a second"


def _raised(case: Case, pipeline: Pipeline) -> Iterator[Mark]:
    """In the photo's own pixels."""
    scale, rng = max(1, SHOWN_HUB_PX / case.hub_px), np.random.default_rng(0)
    bgr = cv2.resize(case.bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    times_s = np.arange(SECONDS * LOOKS_PER_S) / LOOKS_PER_S
    shifts = np.column_stack([SWAY_PX * np.sin(0.6 * times_s), SWAY_PX / 3 * np.sin(0.9 * times_s)])

    def frame(index: int) -> Frame:
        motion = np.column_stack([np.eye(2), shifts[index]])
        moved = cv2.warpAffine(bgr, motion, bgr.shape[1::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        noise = rng.integers(-NOISE_LEVELS, NOISE_LEVELS + 1, bgr.shape[:2], np.int8)
        picture = PackedPicture(cv2.add(moved, cv2.merge([noise] * 3), dtype=cv2.CV_8U))
        return Frame(index, picture, times_s[index], position_s=times_s[index])

    for result in pipeline.video(map(frame, range(len(times_s)))):
        for one in result.findings:
            x, y, width, height = np.subtract(one.box, [*shifts[one.frame], 0, 0]) / scale
            yield Mark(one.kind, one.score, one.box._make(map(round, (x, y, width, height))))

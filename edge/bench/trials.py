"""The runs that make up one benchmark."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.bench.aircraft import BenchPlan
from edge.bench.figures import Accuracy, BenchReport, Trial
from edge.bench.listening import measure_run
from edge.bench.machine import describe_machine
from edge.bench.playing import Playing
from edge.options import Backend
from edge.runtime.bundle import Precision
from edge.runtime.model import open_model
from edge.scoring.labels import Sample, read_split
from edge.scoring.metrics import evaluate
from edge.video.files import file_origin
from edge.vision.segmenter import Segmenter

MOST_FRAMES_UNASKED = 600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Benchmark:
    source: Path
    bundle: Path | None = None
    backend: Backend | None = None
    precisions: Sequence[Precision | None] = (None,)
    rate_fps: float = 30.0
    frames: int | None = None
    sustain_s: float | None = None
    labelled: Path | None = None

    def measure(self) -> BenchReport:
        file_origin(self.source)  # Bad inputs are refused before anything is timed.
        samples = read_split(self.labelled) if self.labelled else []
        trials = [self._trial(precision) for precision in self.precisions]
        # Last, or this process would hold the GPU's memory while the daemon is timed.
        for trial in trials if samples else ():
            trial.accuracy = self._accuracy(Precision(trial.paced.precision), samples)
        return BenchReport.of(str(self.source), describe_machine(), trials)

    def _trial(self, precision: Precision | None) -> Trial:
        source, bundle = str(self.source), str(self.bundle) if self.bundle else None
        frames, loops = self.frames or MOST_FRAMES_UNASKED, bool(self.frames)
        paced = Playing(source, self.rate_fps, frames, loops=loops)
        flat_out = Playing(source, None, frames, loops=loops)
        if self.sustain_s:
            flat_out = Playing(source, None, seconds=self.sustain_s, loops=True)
        runs = []
        for name, playing in ("Flat out", flat_out), (f"Paced at {self.rate_fps:g} FPS", paced):
            log.info("%s%s...", name, f", {precision.value}" if precision else "")
            runs.append(measure_run(BenchPlan(playing, bundle, self.backend, precision)))
        return Trial(runs[0], runs[1])

    def _accuracy(self, precision: Precision, samples: list[Sample]) -> Accuracy:
        log.info("Scoring %d pictures, %s...", len(samples), precision.value)
        with open_model(self.bundle, self.backend, precision) as model:
            scores = evaluate(Segmenter(model.runners, model.hub_class), samples)
        return Accuracy(
            len(samples), scores.hub_iou, scores.miou, scores.f1, len(scores.false_hubs), scores.hub_free
        )

"""The figures of docs/findings.md: `python -m benchmarks.findings ../shared/data`."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.made_up.bundles import without
from benchmarks.trials.bolts import bolt_trials
from benchmarks.trials.close_ups import close_up_trials
from benchmarks.trials.filter import RidgeAndColourFilter
from benchmarks.trials.flybys import clean_trials, damaged_trials
from benchmarks.trials.gross import gross_trials, no_turbine_trials
from benchmarks.trials.photos import (
    false_trials,
    leak_trials,
    real_trials,
    shift_trials,
    stability_trials,
    transplant_trials,
)
from benchmarks.verdicts import verdict_trial
from edge.bench.trials import Benchmark
from edge.console import new_app, run_app
from edge.errors import HubwatchError
from edge.options import ModelOption
from edge.runtime.bundle import Bundle, Precision
from edge.runtime.model import open_model
from edge.vision.finding import FindingKind
from edge.vision.inspection.detector import INSPECT, Detector
from edge.vision.inspection.judge import JUDGE
from edge.vision.inspection.scanner import KINDS
from edge.vision.pipeline import Pipeline
from edge.vision.segmenter import Segmenter

app = new_app("Measure findings on real photos, transplanted and painted defects, and rendered fly-bys.")


class Trial(str, Enum):
    REAL = "real"
    FALSE = "false"
    GROSS = "gross"
    NO_TURBINE = "no-turbine"
    SHIFT = "shift"
    LEAKS = "leaks"
    TRANSPLANTS = "transplants"
    STABILITY = "stability"
    BOLTS = "bolts"
    VERDICTS = "verdicts"
    DAMAGED = "damaged"
    CLEAN = "clean"
    CLOSE_UPS = "close-ups"
    RATE = "rate"


def rate_trial(video: Path, bundle: Bundle) -> Iterator[str]:
    """The daemon's mask rate with this bundle, and with a copy that has no defect network."""
    with without(bundle, INSPECT, JUDGE) as blind:
        on, off = (Benchmark(video, folder).measure().trials[0] for folder in (bundle.folder, blind))
    yield f"masks a second at 30 FPS, with and without inspection: {on.paced.fps}, {off.paced.fps}"
    yield f"flat out: {on.flat_out.fps}, {off.flat_out.fps}"


@app.command()
def findings(
    data: Annotated[Path, typer.Argument(help="The photos: hubs/, defects/ and clips/.")],
    footage: Annotated[Path, typer.Option(help="Where rendered video is kept.")] = Path("footage"),
    only: Annotated[list[Trial] | None, typer.Option(help="Default: all.")] = None,
    model: ModelOption = None,
    precision: Precision | None = None,
    baseline: Annotated[bool, typer.Option(help="The ridge-and-colour filter, not the network.")] = False,
    threshold: Annotated[float | None, typer.Option(help="For every kind. Default: the bundle's.")] = None,
) -> None:
    with open_model(model, precision=precision) as opened:
        segmenter, bundled = Segmenter(opened.runners, opened.hub_class), Detector.of(opened)
        if bundled is None:
            raise HubwatchError(
                "The bundle has no defect network. Add one with edge-export bundle --inspect."
            )
        detector = Detector(RidgeAndColourFilter(), KINDS[:4], bundled.thresholds) if baseline else bundled
        if threshold is not None:
            detector = replace(detector, thresholds=dict.fromkeys(FindingKind, threshold))
        pipeline = Pipeline(segmenter, detector)
        trials = {
            Trial.REAL: real_trials(data, pipeline),
            Trial.FALSE: false_trials(data, footage, pipeline),
            Trial.GROSS: gross_trials(data, footage, pipeline),
            Trial.NO_TURBINE: no_turbine_trials(data, pipeline),
            Trial.SHIFT: shift_trials(data, pipeline),
            Trial.LEAKS: leak_trials(data, pipeline),
            Trial.TRANSPLANTS: transplant_trials(data, pipeline),
            Trial.STABILITY: stability_trials(data, pipeline),
            Trial.BOLTS: bolt_trials(data, pipeline),
            Trial.VERDICTS: verdict_trial(data, opened.bundle),
            Trial.DAMAGED: damaged_trials(footage, pipeline),
            Trial.CLEAN: clean_trials(footage, pipeline),
            Trial.CLOSE_UPS: close_up_trials(data, opened),
            Trial.RATE: rate_trial(data / "clips" / "approach-1080p.mp4", opened.bundle),
        }
        for trial in only or Trial:
            for line in trials[trial]:
                print(line, flush=True)


if __name__ == "__main__":
    run_app(app)

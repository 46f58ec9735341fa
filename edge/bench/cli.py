"""The `edge-bench` program."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from edge.console import new_app, run_app
from edge.errors import HubwatchError
from edge.options import BackendOption, ModelOption
from edge.runtime.bundle import Precision


def bench(
    source: Annotated[Path | None, typer.Option(help="A video file. Default: the demo's clip.")] = None,
    model: ModelOption = None,
    backend: BackendOption = None,
    precision: Annotated[
        Precision | None, typer.Option(case_sensitive=False, help="Default: the one that the daemon takes.")
    ] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Measure INT8, FP16 and FP32.")] = False,
    frames: Annotated[
        int | None,
        typer.Option(min=1, help="Frames in a run, looping the video. Default: the video once, 600 at most."),
    ] = None,
    rate: Annotated[float, typer.Option(min=1, max=1000, help="The paced run's frames a second.")] = 30,
    sustain: Annotated[
        float | None,
        typer.Option(min=0.01, max=1440, help="Run flat out for this many minutes, to show throttling."),
    ] = None,
    labelled: Annotated[
        Path | None, typer.Option(help="A folder with images/ and masks/, to measure accuracy too.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    out: Annotated[Path | None, typer.Option(help="A folder for bench.md, bench.json and bench.svg.")] = None,
    min_fps: Annotated[
        float | None, typer.Option(min=0, help="Exit with status 1 if the flat-out rate is lower.")
    ] = None,
) -> None:
    """Time the daemon from a frame's arrival to a subscriber, flat out and at a camera's rate."""
    import msgspec

    from edge.bench.plot import plot_svg
    from edge.bench.table import report_text
    from edge.bench.timeline import lasting_fps
    from edge.bench.trials import Benchmark
    from edge.demo import CLIP

    if compare and precision:
        raise HubwatchError("--compare measures every precision: leave out --precision.")
    if out:
        out.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the daemon and its folder go too.
    precisions = list(Precision) if compare else [precision]
    sustain_s = sustain and 60 * sustain
    report = Benchmark(
        source or CLIP, model, backend, precisions, rate, frames, sustain_s, labelled
    ).measure()
    text, json = report_text(report), msgspec.json.format(msgspec.json.encode(report)).decode()
    typer.echo(json if as_json else text)
    if out:
        for name, content in ("bench.md", text), ("bench.json", json), ("bench.svg", plot_svg(report)):
            (out / name).write_text(content + "\n", encoding="utf-8")
    slowest = min((trial.flat_out for trial in report.trials), key=lasting_fps)
    if min_fps and lasting_fps(slowest) < min_fps:
        raise HubwatchError(f"{slowest.precision} holds {lasting_fps(slowest):.1f} FPS, under {min_fps:g}.")


def main() -> None:
    app = new_app("")
    app.command()(bench)
    run_app(app)

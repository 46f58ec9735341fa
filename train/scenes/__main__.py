"""python -m train.scenes: render a training pool, a fly-by or the demo."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from edge.console import new_app, run_app
from edge.vision.finding import FindingKind
from train.scenes.clip import write_clip
from train.scenes.flyby import FlightPlan, Flyby
from train.scenes.pool import write_pool

app = new_app("Render turbines with exact hub masks.")


@app.command()
def pool(
    out: Annotated[Path, typer.Option(help="Folder for near/, wide/ and backgrounds/.", file_okay=False)],
    seeds: Annotated[str, typer.Option(help="FIRST:END, without END. One picture a seed.")] = "0:7000",
) -> None:
    """Render the training pool, skipping pictures that are already there."""
    first, _, end = seeds.partition(":")
    if not (first.isdecimal() and end.isdecimal() and int(first) < int(end)):
        raise typer.BadParameter("give a rising range, such as 0:7000", param_hint="--seeds")
    typer.echo(f"Rendered {write_pool(out, range(int(first), int(end)))} pictures into {out}")


@app.command()
def flyby(
    out: Annotated[Path, typer.Option(help="The .mp4; masks and boxes go beside it.", dir_okay=False)],
    seed: int = 0,
    size: Annotated[tuple[int, int], typer.Option(help="Width and height.")] = (1280, 720),
    seconds: Annotated[float, typer.Option(min=0.1)] = 10,
    hub_px: Annotated[tuple[float, float], typer.Option(help="The hub's long side, first and last.")] = (
        80,
        300,
    ),
    neighbour: Annotated[bool, typer.Option(help="Stand a second turbine behind.")] = False,
    leaves: Annotated[bool, typer.Option(help="Pan off the hub and back.")] = False,
    defect: Annotated[FindingKind | None, typer.Option(help="Mark an otherwise clean hub.")] = None,
    keyframe_every: Annotated[int, typer.Option(min=1, help="1 casts rays for every frame.")] = 5,
    crf: Annotated[int, typer.Option(min=0, max=51, help="x264 quality; higher is smaller.")] = 23,
) -> None:
    """Render an approach to a hub as H.264, with the true masks and boxes."""
    from train.defects.painter import paint_decal

    plan = FlightPlan(
        seed,
        size,
        seconds,
        hub_px=hub_px,
        neighbour=neighbour,
        leaves=leaves,
        clean=bool(defect),
        keyframe_every=keyframe_every,
    )
    decal = paint_decal(defect, 128, np.random.default_rng(seed)) if defect else None
    write_clip(Flyby(plan, decal), out, crf)


@app.command()
def demo(out: Annotated[Path, typer.Option(help="The folder for its files.", file_okay=False)]) -> None:
    """Render the two inspections that `edge demo` plays."""
    from train.scenes.demo import write_demo

    write_demo(out)


if __name__ == "__main__":
    run_app(app, workstation=True)

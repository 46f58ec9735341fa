"""edge-train."""

from enum import Enum
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from edge.console import new_app, run_app
from edge.errors import HubwatchError
from edge.options import BackendOption, ModelOption
from train.defects.command import defects
from train.labels.command import import_labels

app = new_app('Train and score the hub network. Needs `pip install ".[train]"`.')


class Size(str, Enum):
    EDGE = "edge"
    PAPER = "paper"


class Preset(NamedTuple):
    batch: int
    learning_rate: float
    muon: bool


PRESETS = {Size.EDGE: Preset(16, 2e-3, muon=True), Size.PAPER: Preset(8, 1e-3, muon=False)}
FINE_TUNING_RATE = 5e-4
NEW_CLASS_RATE = 3e-3
"""At the gentler rate, a class that the network took for background stays unseen for hundreds of steps."""
RENDERED_SHARE = 0.7


Data = Annotated[Path, typer.Argument(help="A folder with train/ and val/, each with images/ and masks/.")]
Out = Annotated[Path, typer.Option(help="The run's folder. The same command again resumes it.")]
Renders = Annotated[Path | None, typer.Option(help="A pool from `python -m train.scenes pool`.")]
Steps = Annotated[int, typer.Option(min=1)]
Workers = Annotated[int, typer.Option(min=0, help="Processes that cut batches: give a GPU several.")]


app.command("import")(import_labels)


@app.command()
def fit(
    data: Data,
    out: Out,
    size: Annotated[
        Size, typer.Option(help="`paper` also takes the paper's optimizer, batch and learning rate.")
    ] = Size.EDGE,
    start_from: Annotated[
        Path | None, typer.Option(help="A checkpoint to fine-tune, or `shipped`. Default: ImageNet weights.")
    ] = None,
    renders: Renders = None,
    rendered_share: Annotated[float, typer.Option(min=0, max=1)] = RENDERED_SHARE,
    leave_out: Annotated[list[str] | None, typer.Option(help="A site to score on, not train on.")] = None,
    steps: Steps = 4000,
    batch: Annotated[int | None, typer.Option(min=2, help="For each process. Default: 16.")] = None,
    learning_rate: Annotated[
        float | None,
        typer.Option(min=0, help="Default: 0.002. With --start-from, 0.0005, or 0.003 for several classes."),
    ] = None,
    muon: Annotated[
        bool | None, typer.Option(help="Muon beside AdamW. Default: only for the `edge` size from ImageNet.")
    ] = None,
    threshold_loss: Annotated[
        bool | None,
        typer.Option(help="The paper's loss in place of cross-entropy. Default: only for `paper`."),
    ] = None,
    seed: int = 0,
    workers: Workers = 0,
) -> None:
    """Fit the network, then report hub IoU, mIoU and F1 on val."""
    from edge.runtime.bundle import SHIPPED_BUNDLE
    from edge.scoring.labels import read_classes
    from train.design import Design
    from train.fit import Recipe, recipe_of
    from train.plan import CHECKPOINT_FILE, Plan, train_and_score

    preset = PRESETS[size]
    tuning_rate = NEW_CLASS_RATE if len(read_classes(data)) > 2 else FINE_TUNING_RATE
    rate = learning_rate or (tuning_rate if start_from else preset.learning_rate)
    # What is not given is as the run began. What is given must match it, or the run refuses to resume.
    begun = recipe_of(out / CHECKPOINT_FILE) if (out / CHECKPOINT_FILE).exists() else None
    if muon is None:
        muon = begun.muon if begun else preset.muon and not start_from
    if threshold_loss is None:
        threshold_loss = begun.threshold_loss if begun else size is Size.PAPER
    share = rendered_share if renders else 0.0
    recipe = Recipe(
        steps, batch or preset.batch, rate, share, tuple(leave_out or ()), seed, threshold_loss, muon
    )
    start_from = SHIPPED_BUNDLE / "hub.safetensors" if start_from == Path("shipped") else start_from
    scores = train_and_score(
        Plan(data, out, Design(size.value, geometry=bool(renders)), recipe, start_from, renders, workers)
    )
    if scores:
        typer.echo(f"wrote {out / CHECKPOINT_FILE}")
    for name, split_scores in scores.items():
        typer.echo(f"{name}: {split_scores}")


@app.command()
def ablation(
    data: Data,
    out: Out,
    renders: Renders = None,
    steps: Steps = 2000,
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    workers: Workers = 0,
) -> None:
    """Fit the `edge` size with and without each of the paper's three parts, and print the table."""
    from train.ablation import ablation_table
    from train.design import Design
    from train.fit import Recipe
    from train.plan import Plan

    batch, rate, muon = PRESETS[Size.EDGE]
    recipe = Recipe(steps, batch, rate, RENDERED_SHARE if renders else 0.0, (), 0, muon=muon)
    for row in ablation_table(Plan(data, out, Design(), recipe, None, renders, workers), seeds):
        typer.echo(row)


@app.command()
def score(
    split: Annotated[Path, typer.Argument(help="A folder with images/ and masks/.")],
    model: ModelOption = None,
    backend: BackendOption = None,
    prefix: Annotated[str, typer.Option(help="Only the photos whose names start with this.")] = "",
    worst: Annotated[Path | None, typer.Option(help="A .jpg to draw the twelve worst pictures in.")] = None,
) -> None:
    """Report a bundle's hub IoU, mIoU and F1, through the code that `edge segment` runs."""
    from edge.runtime.model import open_model
    from edge.scoring.labels import read_split
    from edge.scoring.metrics import evaluate
    from edge.vision.segmenter import Segmenter
    from train.worst import draw_worst

    if worst and worst.suffix.lower() not in (".jpg", ".jpeg"):
        raise HubwatchError(f"--worst {worst} is not a JPEG's name: give one such as worst.jpg")
    samples = [sample for sample in read_split(split) if sample.name.startswith(prefix)]
    if not samples:
        raise HubwatchError(f"no photo's name in {split} starts with {prefix!r}: change --prefix")
    with open_model(model, backend) as opened:
        segmenter = Segmenter(opened.runners, opened.hub_class)
        scores = evaluate(segmenter, samples, opened.classes)
        typer.echo(scores)
        if worst:
            draw_worst(segmenter, samples, scores, worst)
            typer.echo(f"wrote {worst}: labels in green, the model in red")


@app.command()
def baselines(data: Data) -> None:
    """Tune fuzzy clustering and an offline Gaussian model on train, and score them on val."""
    from edge.scoring.labels import read_split
    from train.baselines.tuning import score_baselines

    for line in score_baselines(read_split(data / "train"), read_split(data / "val")):
        typer.echo(line)


app.command()(defects)


def main() -> None:
    run_app(app, workstation=True)

"""edge-train defects."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from edge.atomic import write_atomically
from edge.errors import HubwatchError


def defects(
    data: Annotated[Path, typer.Argument(help="A folder with train/ and val/, as edge-train import writes.")],
    out: Annotated[Path, typer.Option(help="The checkpoint to write, for edge-export bundle --inspect.")],
    start_from: Annotated[
        Path | None, typer.Option(help="A checkpoint to fine-tune, or `shipped`. Default: ImageNet weights.")
    ] = None,
    leave_out: Annotated[list[str] | None, typer.Option(help="A site not to train on.")] = None,
    renders: Annotated[int, typer.Option(min=0, max=20_000, help="Sound hubs to render first.")] = 500,
    steps: Annotated[int, typer.Option(min=1)] = 5000,
    learning_rate: Annotated[float, typer.Option(min=0)] = 3e-3,
    examples: Annotated[
        int, typer.Option(min=20, max=50_000, help="Windows for the judge, 0.3 MB each.")
    ] = 4000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fit the defect networks to the labelled marks and to painted ones, and score them on val."""
    import numpy as np

    from train.defects.checkpoint import load_defect_networks
    from train.defects.patches import PatchSampler
    from train.defects.surfaces import photographed_surfaces, rendered_surfaces
    from train.defects.training import DefectRecipe, train_defects
    from train.defects.validation import score_on_split

    if out.exists():
        raise HubwatchError(f"{out} exists: name a new file, such as defects-2.safetensors")
    photos, val = photographed_surfaces(data / "train", leave_out or ()), data / "val"
    out.parent.mkdir(parents=True, exist_ok=True)
    before = (
        load_defect_networks() if start_from in (None, Path("shipped")) else load_defect_networks(start_from)
    )
    scores_before = score_on_split(before, val) if val.is_dir() else None
    with tempfile.TemporaryDirectory() as folder:
        sampler = PatchSampler(
            photos, rendered_surfaces(range(renders), Path(folder)), np.random.default_rng(seed)
        )
    recipe = DefectRecipe(steps, learning_rate, examples, seed)
    after = train_defects(sampler, recipe, before.proposer if start_from else None, before.heads)
    write_atomically(out, after.packed())
    typer.echo(f"wrote {out}")
    if scores_before:
        typer.echo(f"On {val}, within the labelled outlines:")
        typer.echo(f"  {'before' if start_from else 'shipped'}: {scores_before}")
        typer.echo(f"  after: {score_on_split(after, val)}")
    else:
        typer.echo(f"There is no {val} to score it on.")

"""Makes the shipped bundle from nothing: renders, both trainings, calibration and the gate.

Run it again to carry on from where it stopped.
"""

from pathlib import Path
from typing import Annotated

import typer

from edge.console import new_app, run_app
from edge.runtime.bundle import SHIPPED_BUNDLE
from edge.video.photo import list_photos
from export.from_torch import defect_source, hub_source
from export.pipeline import Options, export_bundle
from train.defects.shipped import train_shipped_defects
from train.shipped import bare_blades, train_shipped_hub

CALIBRATION_SITES = ("wta", "iliad", "mosaic", "fans")
"""INT8 ranges are learnt too, so they come only from photos that the weights may learn from."""


def calibration_photos(data: Path) -> list[Path]:
    folders = data / "unlabelled", data / "hubs" / "train" / "images"
    photos = [path for folder in folders for path in list_photos(folder)]
    return [path for path in photos if path.name.startswith(CALIBRATION_SITES)]


def make_shipped(
    data: Annotated[Path, typer.Argument(exists=True, help="The photos: hubs/, defects/ and unlabelled/.")],
    work: Annotated[Path, typer.Option(help="Keeps the renders and checkpoints.")] = Path("runs/shipped"),
    out: Annotated[Path, typer.Option(help="The bundle to write.")] = SHIPPED_BUNDLE,
    workers: Annotated[int, typer.Option(min=0, help="Processes that cut batches: give a GPU several.")] = 0,
) -> None:
    hub = train_shipped_hub(data, work, workers)
    defects = train_shipped_defects(data, work / "defects", bare_blades(data, held_back=False))
    options = Options(calibration_photos(data), labelled=data / "hubs" / "val")
    written = export_bundle(out, hub_source(hub), defect_source(defects), options)
    print(f"Wrote {written.name} to {written.folder}.")


if __name__ == "__main__":
    app = new_app("")
    app.command(help=__doc__)(make_shipped)
    run_app(app, workstation=True)

"""edge-train import."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import HubwatchError


class LabelFormat(str, Enum):
    COCO = "coco"
    LABELME = "labelme"
    YOLO = "yolo"
    MASKS = "masks"


def import_labels(
    source: Annotated[Path, typer.Argument(help="An export's folder, or one COCO file.")],
    out: Annotated[Path, typer.Option(help="A new folder, for train/, val/ and test/.")],
    images: Annotated[Path | None, typer.Option(help="The photos' folder, if they are elsewhere.")] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class", help="NAME or NAME=LABEL. Repeat for more; the first is followed. Default: hub."
        ),
    ] = None,
    defects: Annotated[
        list[str] | None,
        typer.Option("--defect", help="KIND=LABEL, such as corrosion=rust. Repeat for more."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A label to leave out; '*' for all others.")
    ] = None,
    label_map: Annotated[Path | None, typer.Option(help="The file that names numbers or colours.")] = None,
    label_format: Annotated[
        LabelFormat | None, typer.Option("--format", case_sensitive=False, help="If the folder has several.")
    ] = None,
) -> None:
    """Turn COCO, YOLO, LabelMe or mask labels into a data set, split 70/15/15."""
    from train.labels.classes import LabelClasses
    from train.labels.dataset import write_dataset
    from train.labels.formats import read_export

    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise HubwatchError(f"{out} is not empty: name a new folder")
    wanted = LabelClasses(classes or ["hub"], ignore or [], defects or [])
    labelled, unlabelled = read_export(
        source, images, label_map, label_format.value if label_format else None
    )
    for line in write_dataset(labelled, wanted, out.resolve()):
        typer.echo(line)
    if unlabelled:
        typer.echo(f"{unlabelled} photos have no labels, not even empty ones, and were left out")

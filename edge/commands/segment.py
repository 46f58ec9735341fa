import logging
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from edge.options import BackendOption, ModelOption

INTERRUPTED_STATUS = 130


def segment(
    path: Annotated[Path, typer.Argument(help="A photo, a video, or a folder such as the SD card.")],
    out: Annotated[Path, typer.Option(help="The folder for masks/, evidence/, views/ and results.jsonl.")],
    coco: Annotated[bool, typer.Option("--coco", help="Also write COCO, to correct in CVAT.")] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Files to work on at once. Default: one for each core.")
    ] = None,
    model: ModelOption = None,
    backend: BackendOption = None,
) -> None:
    """Segment and inspect photos and video, skipping no frame. Run it again to carry on."""
    from rich.console import Console
    from rich.progress import Progress

    from edge.batch.card import segment_card

    console = Console(stderr=True)
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            for handler in logging.getLogger().handlers:
                if isinstance(handler, logging.StreamHandler):
                    handler.setStream(sys.stderr)  # The bar has replaced it, to keep messages above itself.
            bar = progress.add_task("Listing", total=None)

            def show(share: float, files_left: int) -> None:
                progress.update(bar, total=1, completed=share, description=f"{files_left} files left")

            folder = segment_card(path, out, model=model, backend=backend, workers=workers, on_progress=show)
    except KeyboardInterrupt:
        typer.echo("Stopped before the end. Run the same command again to carry on.", err=True)
        raise typer.Exit(INTERRUPTED_STATUS) from None

    counts: Counter[str] = Counter()
    for line in folder.results():
        counts.update(pictures=1, hub=bool(line.hub_box), inspected=line.inspected, found=len(line.findings))
    missing = sum(entry.is_missing for entry in folder.inputs)
    if counts:
        summary = "{pictures} pictures, {hub:d} with a hub, {inspected:d} inspected, {found} findings"
        typer.echo(f"{summary.format_map(counts)}: {out}")
        if skipped := sum(not (entry.pictures or entry.is_missing) for entry in folder.inputs):
            typer.echo(f"Files left out as copies or raw twins of others: {skipped}")
        if missing:
            typer.echo(f"Files that could not be read to their end: {missing}")
        if coco:
            from edge.batch.coco import write_coco

            typer.echo(f"For CVAT: {', '.join(map(str, write_coco(out)))}")
    raise typer.Exit(1 if missing else 0)

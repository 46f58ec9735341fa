"""The `edge-calib` program."""

from pathlib import Path
from typing import Annotated

import typer

from calib.frames import DEFAULT_COUNT, MAX_COUNT, choose_frames
from calib.learn import learn
from calib.sheet import write_contact_sheet
from calib.thresholds import thresholds
from edge.console import new_app, run_app
from edge.errors import HubwatchError
from edge.options import ModelOption
from edge.runtime.model import open_model
from edge.vision.segmenter import Segmenter

app = new_app("Choose calibration frames, set thresholds from clean footage, and learn from verdicts.")
app.command()(thresholds)
app.command()(learn)


@app.command()
def frames(
    sources: Annotated[list[Path], typer.Argument(help="Photos, folders of photos, and videos.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder, for frames/ and contact-sheet.jpg.")],
    count: Annotated[
        int, typer.Option(min=4, max=MAX_COUNT, help="The most frames to keep.")
    ] = DEFAULT_COUNT,
    model: ModelOption = None,
) -> None:
    """Choose varied frames: near and far, bright and dark, and no two alike."""
    folder, sheet = out / "frames", out / "contact-sheet.jpg"
    if any(path.is_file() for path in out.rglob("*")):
        raise HubwatchError(f"{out} is not empty. Name a new folder, so that no old frame is mixed in.")
    with open_model(model) as opened:
        folder.mkdir(parents=True, exist_ok=True)
        choices = choose_frames(sources, Segmenter(opened.runners, opened.hub_class), count, folder)
    write_contact_sheet(choices, sheet)
    print(f"{len(choices)} frames are in {folder}. Look over {sheet}, and delete any that do not belong.")


def main() -> None:
    run_app(app, workstation=True)

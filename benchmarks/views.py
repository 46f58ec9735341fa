"""The figures of docs/views.md: `python -m benchmarks.views ../shared/data/hubs`.

Marked photos are spoiled in steps and go through the whole pipeline. A view that still passes as inspected
should keep the findings that it had. Run it again when the defect network changes.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import cv2
import typer

from benchmarks.spoiling import SPOILERS, as_frame
from benchmarks.trials.cases import JUDGED_HUB_PX
from edge.console import new_app, run_app
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture, Pixels
from edge.options import ModelOption
from edge.runtime.model import open_model
from edge.scoring.labels import read_split
from edge.vision.pipeline import FrameResult, Pipeline
from train.defects.marks import read_marks
from train.defects.scores import share
from train.sampling.stills import hub_boxes

SAME_MARK_OVERLAP = 0.3
GRID_PX = 16

app = new_app("Measure where spoiled views start to lose findings, and whether they are flagged by then.")


def hub_crops(split: Path, every: int, marked: bool) -> Iterator[tuple[Pixels, list[Box]]]:
    """Each photo's largest hub with its surroundings, cut on the JPEG's own grid, and the marks there."""
    marks = read_marks(split)
    for sample in [one for one in read_split(split) if marks[one.name.casefold()] or not marked][::every]:
        picture, mask = sample.read()
        hub = max(hub_boxes(mask), key=lambda box: box.area, default=None)
        if hub and hub.long_side >= JUDGED_HUB_PX:
            near = hub.grown(hub.long_side // 2).intersect(picture.box)
            x, y = near.x - near.x % GRID_PX, near.y - near.y % GRID_PX
            crop = Box(x, y, (near.right - x) // 2 * 2, (near.bottom - y) // 2 * 2)
            boxes = [Box(box.x - x, box.y - y, *box[2:]) for _, box in marks[sample.name.casefold()]]
            yield picture.pixels[crop.slices].copy(), boxes


def found(result: FrameResult, marks: list[Box]) -> list[Box]:
    return [
        mark for mark in marks if any(mark.overlap(one.box) > SAME_MARK_OVERLAP for one in result.findings)
    ]


def sweep(pipeline: Pipeline, hubs: list[tuple[Pixels, list[Box]]], only: str) -> Iterator[str]:
    yield "| spoiled by | step: hubs that pass, and the findings that those keep | kept in all |"
    yield "|---|---|---|"
    for name, (spoil, steps) in SPOILERS.items():
        if only not in name:
            continue
        cells, total = [], Counter[str]()
        for step in steps:
            tally = Counter[str]()
            for pixels, marks in hubs:
                if (result := pipeline.still(as_frame(spoil(pixels, step)))).inspected:
                    tally.update(hubs=1, marks=len(marks), kept=len(found(result, marks)))
            total += tally
            kept = f", {tally['kept'] / tally['marks']:.0%}" if tally["marks"] else ""
            cells.append(f"{step}: {tally['hubs']}{kept}")
            if not tally:
                break
        yield f"| {name} | {'; '.join(cells)} | {share(total['kept'], total['marks'])} |"


@app.command()
def views(
    data: Annotated[Path, typer.Argument(help="The labelled photos, with train/, val/ and tune/.")],
    every: Annotated[int, typer.Option(min=1, help="Spoil one marked photo in so many.")] = 3,
    only: Annotated[str, typer.Option(help="Only the spoilers with this in their name.")] = "",
    model: ModelOption = None,
) -> None:
    cv2.setNumThreads(1)
    with open_model(model) as opened:
        pipeline = Pipeline.of(opened)
        tuned = [pipeline.photo(PackedPicture(pixels)) for pixels, _ in hub_crops(data / "tune", 1, False)]
        flags = Counter(flag.value for one in tuned if not one.inspected for flag in one.view.flags)
        passed = sum(one.inspected for one in tuned)
        print(f"tune's hubs inspected: {share(passed, len(tuned))}; flags: {dict(flags)}")
        hubs = [
            (pixels, hits)
            for split in ("val", "train")
            for pixels, marks in hub_crops(data / split, every, True)
            if (result := pipeline.photo(PackedPicture(pixels))).inspected and (hits := found(result, marks))
        ]
        print(f"{len(hubs)} hubs, with {sum(len(hits) for _, hits in hubs)} marks found before spoiling\n")
        for line in sweep(pipeline, hubs, only):
            print(line, flush=True)


if __name__ == "__main__":
    run_app(app)

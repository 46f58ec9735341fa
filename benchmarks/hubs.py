"""The model card's figures on real photos: outlines, false hubs, viewpoints, and video made from photos.

python -m benchmarks.hubs ../shared/data
"""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Annotated

import cv2
import numpy as np
import typer

from edge.console import new_app, run_app
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.options import ModelOption
from edge.runtime.model import open_model
from edge.scoring.labels import Sample, read_split
from edge.scoring.metrics import Scores
from edge.video.photo import read_photo
from edge.vision.follower import Follower
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter
from train.sampling.stills import hub_boxes
from train.shipped import bare_blades

FRAME = 640, 360
SMALLEST_ZOOMED_HUB_PX = 200
Shots = list[tuple[tuple[float, float], float]]
"""Each frame's centre and height, in the photo's pixels."""


def photos(segmenter: Segmenter, samples: list[Sample]) -> tuple[Scores, list[float]]:
    """With each sure label's yaw error. A hub that is not found, or has no viewpoint, errs by 180."""
    scores, errors = Scores(), []
    for sample in samples:
        picture, true = sample.read()
        hubs = segmenter.hubs(picture)
        scores.add(sample.name, union(hubs, picture), true)
        if sample.viewpoint:
            found = hubs[0].viewpoint if hubs else None
            errors.append(abs(math.remainder(found.yaw - sample.viewpoint.yaw, 360)) if found else 180)
    return scores, errors


def film(segmenter: Segmenter, sample: Sample, shots: Shots) -> Iterator[tuple[float, float, float]]:
    """For each frame: the IoU, and the shares of the frame that are masked and that are hub."""
    (photo, mask), follower = sample.read(), Follower(segmenter)
    for number, ((x, y), height) in enumerate(shots):
        scale = FRAME[1] / height
        matrix = np.array([[scale, 0, FRAME[0] / 2 - scale * x], [0, scale, FRAME[1] / 2 - scale * y]])
        pixels, true = (
            cv2.warpAffine(each, matrix, FRAME, borderMode=cv2.BORDER_REPLICATE)
            for each in (photo.pixels, mask)
        )
        picture = PackedPicture(pixels)
        hub = follower.step(picture, number / 30)
        found, true = union([hub] if hub else [], picture) > 0, true > 127
        yield (found & true).sum() / max(1, (found | true).sum()), found.mean(), true.mean()


def _aim(sample: Sample) -> tuple[Box, tuple[float, float]]:
    """The hub, and a seeded point on it."""
    mask = sample.mask()
    hub = hub_boxes(mask)[0]
    rows, columns = np.nonzero(mask[hub.slices])
    index = np.random.default_rng(hub).integers(len(rows))
    return hub, (hub.x + columns[index], hub.y + rows[index])


def _zoom(sample: Sample, frames_high: float, frames: int) -> Shots:
    hub, aim = _aim(sample)
    heights = np.geomspace(2.2 * hub.height, hub.height / frames_high, frames)
    centres = np.linspace(hub.centre, aim, frames // 2).tolist() + [aim] * (frames - frames // 2)
    return list(zip(centres, heights, strict=True))


def zoomed_in(segmenter: Segmenter, sample: Sample) -> list[float]:
    """IoU in the frames of a two-second zoom in which the hub is 2 to 5 frames high."""
    shots, hub = _zoom(sample, 5, 60), _aim(sample)[0]
    frames = zip(film(segmenter, sample, shots), shots, strict=True)
    return [iou for (iou, _, _), (_, height) in frames if hub.height >= 2 * height]


def panned_off(segmenter: Segmenter, sample: Sample) -> list[bool]:
    """Zooms in, then pans to the brightest place near by with no hub. Is each hub-free frame masked?"""
    shots, (photo, mask) = _zoom(sample, 2, 30), sample.read()
    start, height = shots[-1]
    places = [np.add(start, 3 * height * np.array([math.cos(turn), math.sin(turn)])) for turn in range(6)]
    views = [(place, Box.around(place, height * 16 / 9, height)) for place in places]
    clear = [
        (place, view) for place, view in views if view.lies_in(photo.box) and not mask[view.slices].any()
    ]
    if not clear:
        return []
    end = max(clear, key=lambda entry: photo.pixels[entry[1].slices].min(2).mean())[0]
    shots += [(centre, height) for centre in np.linspace(start, end, 30)] + [(end, height)] * 15
    return [masked > 0 for _, masked, hub in film(segmenter, sample, shots) if not hub]


def report(segmenter: Segmenter, data: Path, splits: list[str], video: bool) -> None:
    errors = []
    for split in splits:
        folder, _, prefix = split.partition("/")
        samples = [each for each in read_split(data / "hubs" / folder) if each.name.startswith(prefix)]
        scores, turns = photos(segmenter, samples)
        errors += turns
        print(f"{split}: {scores}", flush=True)
    if errors:
        within = sum(error <= 45 for error in errors)
        print(f"Yaw is within 45° in {within} of {len(errors)}; the median error is {median(errors):.0f}°.")
    blades = bare_blades(data, held_back=True)
    false = sum(bool(segmenter.hubs(read_photo(path))) for path in blades)
    print(f"A hub is reported in {false} of {len(blades)} photos of bare blades.", flush=True)
    if video:
        samples = read_split(data / "hubs" / "val") + read_split(data / "hubs" / "tune")
        large = [
            each
            for each in samples
            if any(hub.height >= SMALLEST_ZOOMED_HUB_PX for hub in hub_boxes(each.mask()))
        ]
        ious = [iou for sample in large for iou in zoomed_in(segmenter, sample)]
        lost = ious.count(0) / len(ious)
        print(f"Zooming into {len(large)} photos: IoU {fmean(ious):.3f}, and 0 in {lost:.0%} of frames.")
        masked = [each for sample in large for each in panned_off(segmenter, sample)]
        print(f"Panning off the hub: a mask in {sum(masked)} of {len(masked)} frames that show none of it.")


def main(
    data: Path,
    model: ModelOption = None,
    split: Annotated[list[str] | None, typer.Option(help="A split and a prefix, as in tune/makes.")] = None,
    video: bool = True,
) -> None:
    with open_model(model) as opened:
        splits = split or ["val", "tune/makes", "tune/root", "tune/campus"]
        report(Segmenter(opened.runners, opened.hub_class), data, splits, video)


if __name__ == "__main__":
    app = new_app("")
    app.command(help=__doc__)(main)
    run_app(app)

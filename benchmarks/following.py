"""The model card's figures on rendered pictures: following a hub in video, and scenes with no turbine.

python -m benchmarks.following --footage DIR
"""

from itertools import pairwise
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from benchmarks.made_up.clips import cached_clip
from edge.console import new_app, run_app
from edge.imaging.picture import PackedPicture
from edge.options import ModelOption
from edge.runtime.model import open_model
from edge.video.files import read_video
from edge.vision.follower import Follower
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter
from train.scenes.flyby import FlightPlan
from train.scenes.scene import render_scene

FLYBY_SEEDS = range(400, 406)
EMPTY_SEEDS = range(200_000, 200_100)
SIZE = 960, 540
IN_VIEW_SHARE = 0.5
"""Of the most that has been seen of the hub so far."""


def follow(segmenter: Segmenter, video: Path) -> str:
    follower, ious, areas, reported = Follower(segmenter), [], [], []
    for frame, truth in zip(read_video(video), read_video(video.with_suffix(".hub.mkv")), strict=True):
        hub = follower.step(frame.picture, frame.position_s)
        found = union([hub] if hub else [], frame.picture)
        true = cv2.inRange(truth.picture.bgr(truth.picture.box, SIZE), (128,) * 3, (255,) * 3)
        ious.append(cv2.countNonZero(found & true) / max(1, cv2.countNonZero(found | true)))
        areas.append(cv2.countNonZero(true))
        reported.append(hub is not None)
    iou, area, has_mask = np.array(ious), np.array(areas), np.array(reported)
    gone = np.flatnonzero(area == 0)
    in_view = area > IN_VIEW_SHARE * np.maximum.accumulate(area)
    back = gone[-1] + in_view[gone[-1] :].argmax()
    regained = np.append(iou[back:] > 0.5, True).argmax()
    steps = [abs(iou[b] - iou[a]) for a, b in pairwise(np.flatnonzero(in_view)) if b == a + 1]
    strays = (in_view & has_mask & (iou == 0))[: gone[0]].sum()
    return (
        f"| {video.stem} | {iou[in_view].mean():.2f} | {np.mean(steps):.3f} | {strays} "
        f"| {has_mask[gone].sum()} of {len(gone)} | {regained} |"
    )


def main(
    footage: Annotated[Path, typer.Option(help="Where rendered video is kept for the next run.")],
    model: ModelOption = None,
) -> None:
    with open_model(model) as opened:
        segmenter = Segmenter(opened.runners, opened.hub_class)
        print("| clip | hub IoU | its change a frame | frames on something else |", end="")
        print(" masks while it is gone | frames to regain it |\n|---|---|---|---|---|---|")
        for seed in FLYBY_SEEDS:
            plan = FlightPlan(seed, SIZE, 6, hub_px=(50, 200), neighbour=True, leaves=True, keyframe_every=8)
            print(follow(segmenter, cached_clip(footage / f"follow-{seed}.mp4", plan)), flush=True)
        scenes = (render_scene(seed, framing="no turbine")[0] for seed in EMPTY_SEEDS)
        false = sum(bool(segmenter.hubs(PackedPicture(scene))) for scene in scenes)
        print(f"\nA hub is reported in {false} of {len(EMPTY_SEEDS)} scenes with no turbine.")


if __name__ == "__main__":
    app = new_app("")
    app.command(help=__doc__)(main)
    run_app(app)

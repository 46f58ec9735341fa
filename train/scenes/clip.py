"""Saves a fly-by as H.264, with its true masks and boxes beside it."""

from __future__ import annotations

import csv
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from edge.errors import HubwatchError
from edge.imaging.box import Box
from train.scenes.flyby import FlightPlan, Flyby

BT709 = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709"


def write_clip(flyby: Flyby, path: Path, crf: int = 23) -> None:
    """NAME.mp4, its lossless masks in NAME.hub.mkv, and a row of boxes for each frame in NAME.csv."""
    if not shutil.which("ffmpeg"):
        raise HubwatchError("ffmpeg is not installed; install it to write video")
    if any(side % 2 for side in flyby.plan.size):
        raise HubwatchError("H.264 needs an even width and height; choose another size")
    path.parent.mkdir(parents=True, exist_ok=True)
    h264 = f"-c:v libx264 -preset veryfast -crf {crf} -g {round(flyby.plan.fps)} -bf 0 -pix_fmt yuv420p"
    with (
        video_encoder(path, flyby.plan, "bgr24", f"{h264} {BT709}") as write_picture,
        video_encoder(path.with_suffix(".hub.mkv"), flyby.plan, "gray", "-c:v ffv1") as write_mask,
        path.with_suffix(".csv").open("w", newline="") as table,
    ):
        rows = csv.writer(table)
        rows.writerow(
            ["frame", *(f"{thing}_{field}" for thing in ("hub", "defect") for field in Box._fields)]
        )
        for index, frame in enumerate(flyby):
            write_picture(frame.bgr)
            write_mask(frame.hub)
            rows.writerow([index, *cv2.boundingRect(frame.hub), *(frame.defect or Box(0, 0, 0, 0))])


@contextmanager
def video_encoder(
    path: Path, plan: FlightPlan, pixel_format: str, options: str
) -> Iterator[Callable[[np.ndarray], object]]:
    source = f"-f rawvideo -pix_fmt {pixel_format} -s {plan.size[0]}x{plan.size[1]} -r {plan.fps} -i -"
    command = ["ffmpeg", "-v", "error", "-y", *source.split(), *options.split(), str(path.resolve())]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        yield ffmpeg.stdin.write  # type: ignore[misc]
    if ffmpeg.returncode:
        raise HubwatchError(f"ffmpeg could not write {path}; its reason is above")

"""The pipeline for a user's own Python: `edge.inspect` and `edge.inspect_video`."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture, Pixels
from edge.imaging.pose import Pose
from edge.runtime.model import Model, open_model
from edge.video.files import read_video
from edge.video.photo import bgr_of, read_photo
from edge.video.photo_tags import photo_pose
from edge.vision.pipeline import FrameResult, Pipeline

FilePath = str | PathLike[str]

_of_thread = threading.local()


def inspect(
    photo: FilePath | Pixels | Image.Image, *, model: FilePath | Model | None = None, pose: Pose | None = None
) -> FrameResult:
    """Segment and inspect a photo's file, a Pillow image, or a uint8 array in OpenCV's BGR order.

    `model` is a bundle's folder, or for many calls what `open_model` gave. A file's tags give its pose.
    """
    if isinstance(photo, str | PathLike):
        path = Path(photo).expanduser()
        picture, pose = read_photo(path), pose or photo_pose(path)
    elif isinstance(photo, Image.Image):
        picture = PackedPicture(bgr_of(ImageOps.exif_transpose(photo)))
    else:
        picture = PackedPicture(_checked(photo))
    with _pipeline(model) as pipeline:
        return pipeline.photo(picture, pose)


def inspect_video(video: FilePath, *, model: FilePath | Model | None = None) -> Iterator[FrameResult]:
    """A result for each frame of a recording. A finding comes with the frame that confirms it."""
    with _pipeline(model) as pipeline, closing(read_video(Path(video).expanduser())) as frames:
        yield from pipeline.video(frames)


@contextmanager
def _pipeline(model: FilePath | Model | None) -> Iterator[Pipeline]:
    if model is None:  # A model's buffers serve one thread at a time.
        if not hasattr(_of_thread, "model"):
            _of_thread.model = open_model()
        yield Pipeline.of(_of_thread.model)
    elif isinstance(model, Model):
        yield Pipeline.of(model)
    else:
        with open_model(model) as opened:
            yield Pipeline.of(opened)


def _checked(pixels: Pixels) -> Pixels:
    if not isinstance(pixels, np.ndarray):
        raise HubwatchError(
            f"give a photo's path, a Pillow image or a numpy array, not {type(pixels).__name__}"
        )
    if pixels.dtype != np.uint8:
        raise HubwatchError(f"the array holds {pixels.dtype}: scale it to 0-255 and convert it to uint8")
    if not (pixels.size and pixels.ndim >= 2 and pixels.shape[2:] in ((), (1,), (3,), (4,))):
        raise HubwatchError(f"the array's shape is {pixels.shape}: give one picture as height x width x 3")
    pixels = np.ascontiguousarray(pixels)
    return pixels if pixels.shape[2:] in ((3,), (4,)) else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)

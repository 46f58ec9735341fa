"""Choosing varied frames from photos and video, in one reading and in fixed memory."""

import logging
import math
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import HubwatchError
from edge.imaging.picture import Picture
from edge.video.files import read_video
from edge.video.photo import is_photo, list_photos, read_photo
from edge.vision.segmenter import Segmenter

log = logging.getLogger(__name__)

DEFAULT_COUNT = 64
MAX_COUNT = 1000
VIDEO_STEP_FRAMES = 15
LAYOUT_SIZE = (32, 18)
DUPLICATE_LEVELS = 5.0
"""Two layouts whose RMS difference is below this show the same view."""
LEVELS_PER_HUB_DOUBLING = 25.0
BRIGHTNESS_WEIGHT = 1.5


@dataclass(frozen=True)
class Choice:
    path: Path
    hub_share: float | None
    """The largest hub's long side over the picture's."""
    brightness: float


class _Pool:
    """Holds up to `room` frames. One more pushes out the frame that adds least."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.choices: list[Choice] = []
        self._layouts: list[NDArray[np.float32]] = []
        self._distances = np.zeros((0, 0))

    def layout_distances(self, layout: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.array([cv2.norm(layout, other) for other in self._layouts]) / math.sqrt(layout.size)

    def add(self, choice: Choice, layout: NDArray[np.float32]) -> Choice | None:
        """The frame that had to leave, if any."""
        apart = self.layout_distances(layout) + [_contrast(choice, other) for other in self.choices]
        self._distances = np.pad(self._distances, (0, 1), constant_values=np.inf)
        self._distances[-1, :-1] = self._distances[:-1, -1] = apart
        self.choices.append(choice)
        self._layouts.append(layout)
        if len(self.choices) <= self.room:
            return None
        # Of the closest pair, the one that is also closer to its next neighbour.
        nearest = np.sort(self._distances, axis=1)
        leaver = int(np.lexsort((nearest[:, 1], nearest[:, 0]))[0])
        self._distances = np.delete(np.delete(self._distances, leaver, 0), leaver, 1)
        del self._layouts[leaver]
        return self.choices.pop(leaver)


def _contrast(one: Choice, other: Choice) -> float:
    doublings = abs(math.log2((one.hub_share or 1) / (other.hub_share or 1)))
    return BRIGHTNESS_WEIGHT * abs(one.brightness - other.brightness) + LEVELS_PER_HUB_DOUBLING * doublings


def read_footage(sources: Iterable[Path]) -> Iterator[tuple[Path, int | None, Picture]]:
    """(file, frame number in a video, picture)"""
    for source in sources:
        if source.is_dir() and (photos := list_photos(source)):
            for path in photos:
                try:
                    yield path, None, read_photo(path)
                except HubwatchError as error:
                    log.warning("skipped: %s", error)
        elif is_photo(source):
            yield source, None, read_photo(source)
        else:
            for frame in islice(read_video(source), 0, None, VIDEO_STEP_FRAMES):
                yield source, frame.index, frame.picture


def choose_frames(sources: list[Path], segmenter: Segmenter, count: int, folder: Path) -> list[Choice]:
    """Put up to `count` frames in `folder`. A quarter of the places go to frames without a hub."""
    hub_free = _Pool(max(1, count // 4))
    with_hub = _Pool(count - hub_free.room)
    for serial, (path, number, picture) in enumerate(read_footage(sources)):
        layout = picture.bgr(picture.box, LAYOUT_SIZE).astype(np.float32)
        if any((pool.layout_distances(layout) < DUPLICATE_LEVELS).any() for pool in (with_hub, hub_free)):
            continue
        hubs = segmenter.hubs(picture)
        name = path.name if number is None else f"{path.stem}-{number}.png"
        share = hubs[0].box.long_side / picture.box.long_side if hubs else None
        choice = Choice(folder / f"{serial:05}-{name}", share, float(layout.mean()))
        leaver = (with_hub if hubs else hub_free).add(choice, layout)
        if leaver is choice:
            continue
        if leaver:
            leaver.path.unlink()
        if number is None:
            shutil.copyfile(path, choice.path)
        else:
            choice.path.write_bytes(cv2.imencode(".png", picture.bgr(picture.box, picture.box[2:]))[1].data)
    if not with_hub.choices:
        raise HubwatchError(
            f"The network finds no hub in {', '.join(map(str, sources))}. Give photos or video of hubs; "
            "for your own ONNX file, check --colours, --mean, --std and --hub-class."
        )
    return sorted(with_hub.choices + hub_free.choices, key=lambda choice: choice.hub_share or 0)

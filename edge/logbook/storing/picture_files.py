"""A picture's pixels and outline, which for photos and videos stay in their results folder."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from edge.imaging.picture import Pixels
from edge.link.outline import Outline, trace_outline
from edge.logbook.entries import HubPicture
from edge.logbook.importers.results import file_stamp, read_within
from edge.logbook.storing.schema import COPIES, PICTURE_FILES
from edge.logbook.storing.store import LogbookStore
from edge.vision.mask import HubMask


def decoded(content: bytes, mode: int = cv2.IMREAD_COLOR) -> Pixels | None:
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), mode) if content else None
    return None if pixels is None else np.asarray(pixels, np.uint8)


def _result_file(store: LogbookStore, picture: HubPicture, kind: Literal["view", "mask"]) -> bytes:
    """From any copy of the results that is still there."""
    copies = PICTURE_FILES.select(store.database, "WHERE picture = ? ORDER BY folder", picture.id)
    files = (read_within(Path(copy.folder), name) for copy in copies if (name := getattr(copy, kind)))
    return next(filter(None, files), b"")


def picture_jpeg(store: LogbookStore, picture: HubPicture) -> bytes:
    return store.jpeg(picture.id) or _result_file(store, picture, "view")


def picture_outline(store: LogbookStore, picture: HubPicture) -> Outline:
    if picture.outline or not (box := picture.hub_box):
        return picture.outline
    mask = decoded(_result_file(store, picture, "mask"), cv2.IMREAD_GRAYSCALE)
    if mask is None or mask.shape != (picture.height, picture.width):
        return ()
    return trace_outline(HubMask(box, mask[box.slices], score=1.0))


def original_file(store: LogbookStore, picture: HubPicture) -> Path | None:
    """Only if it is still the file that was read: the next card is mounted at the same path."""
    for copy in COPIES.rows(store.database, "WHERE input = ? AND original IS NOT NULL", picture.input):
        path = Path(copy.original or "")
        if (
            path.is_file()
            and file_stamp(path.name, path.stat().st_size, path.stat().st_mtime_ns) == copy.stamp
        ):
            return path
    return None

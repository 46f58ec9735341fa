"""A picture's pixels and outline, which for photos and videos stay in their results folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Literal

import cv2
import numpy as np

from edge.batch.listing import digest_of
from edge.imaging.picture import Pixels
from edge.link.outline import Outline, trace_outline
from edge.logbook.entries import HubPicture
from edge.logbook.importers.results import read_within
from edge.logbook.storing.schema import COPIES, PICTURE_FILES
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import short_id
from edge.video.photo import is_photo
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
    """Only a photo with the very bytes that were inspected. The next card is mounted at the same path, and
    results from someone else may name any file, but only who has a file can know its digest."""
    for copy in COPIES.rows(store.database, "WHERE input = ? AND original IS NOT NULL", picture.input):
        for path in _places_of(copy.original or "", Path(copy.folder)):
            with suppress(OSError, ValueError):
                is_there = is_photo(path) and path.is_file()
                if is_there and short_id(digest_of(path), 0) == picture.input:
                    return path
    return None


def _places_of(original: str, results: Path) -> Iterator[Path]:
    """Where it was read, and where it would be had it moved with its results, perhaps from another system."""
    yield Path(original)
    parts = PureWindowsPath(original).parts[1:]  # It takes either kind of slash.
    for folder in results, *results.parents:
        yield from (folder.joinpath(*parts[start:]) for start in range(len(parts)))

"""A photo in full, from where `edge segment` read it."""

from contextlib import suppress

import cv2

from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.logbook.entries import HubPicture
from edge.video.photo import read_photo

JPEG_START = b"\xff\xd8\xff"


def original_jpeg(logbook: Logbook, picture: HubPicture) -> bytes:
    """Empty unless it is at hand."""
    with suppress(OSError, HubwatchError):
        if picture.frame is None and (path := logbook.original(picture)):
            content = path.read_bytes()
            if content.startswith(JPEG_START):
                return content
            return cv2.imencode(".jpg", read_photo(path).pixels)[1].tobytes()
    return b""

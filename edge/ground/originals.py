"""A photo in full, from where `edge segment` read it."""

import hashlib
from contextlib import suppress

import cv2

from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.logbook.entries import HubPicture
from edge.logbook.storing.table import short_id
from edge.video.photo import is_photo, read_photo

JPEG_START = b"\xff\xd8\xff"


def original_jpeg(logbook: Logbook, picture: HubPicture) -> bytes:
    """Empty unless the file holds the very bytes that were inspected.

    Results may come from someone else and name any path, but only who has a file can know its digest.
    """
    with suppress(OSError, HubwatchError):
        if picture.frame is None and (path := logbook.original(picture)) and is_photo(path):
            content = path.read_bytes()
            if short_id(hashlib.sha256(content).hexdigest(), 0) != picture.input:
                return b""
            if content.startswith(JPEG_START):
                return content
            return cv2.imencode(".jpg", read_photo(path).pixels)[1].tobytes()
    return b""

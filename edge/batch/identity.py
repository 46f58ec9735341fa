"""Whether the results folder has met a file before. When in doubt it is not, and both are kept."""

from contextlib import closing
from pathlib import Path

import cv2
import simplejpeg

from edge.batch.listing import digest_of
from edge.batch.pictures import VIEW_SIDE_PX, view_jpeg
from edge.batch.results import InputFile, Result
from edge.errors import HubwatchError
from edge.imaging.picture import Picture
from edge.video.dji_names import parse_name
from edge.video.files import read_video
from edge.video.photo import read_photo

SAME_VIEW_LEVELS = 6
SAME_PLACE_M = 1.0


def is_unchanged(earlier: InputFile, entry: InputFile) -> bool:
    return (earlier.size, earlier.modified_ns, earlier.head) == (entry.size, entry.modified_ns, entry.head)


def tags_differ(one: InputFile, other: InputFile) -> bool:
    """Whether their tags show that two files of one name were taken apart, as on two cards."""
    if not (one.pose and other.pose):
        return False
    times, here, there = (one.pose.local_time, other.pose.local_time), one.pose.position, other.pose.position
    # A damaged file's time may be from its name, which can be a second off its tags'.
    if all(times) and times[0] != times[1] and not parse_name(Path(one.source)).time:
        return True
    return bool(here and there and here.distance_m(there) > SAME_PLACE_M)


def is_whole_copy(whole: InputFile, missing: InputFile) -> bool:
    """Of two files of one name, where only the first was read to its end."""
    if missing.size > whole.size or tags_differ(whole, missing):
        return False
    return whole.head == missing.head or all(
        entry.pose and entry.pose.local_time for entry in (whole, missing)
    )


def has_same_content(path: Path, entry: InputFile, earlier: InputFile, line: Result, out: Path) -> bool:
    """`line` is the earlier file's first with a view. Pictures decide where a digest cannot: after a
    photo's tags were edited, for a video that was damaged, and for an input that was never listed."""
    try:
        if is_unchanged(earlier, entry) or (earlier.head == entry.head and digest_of(path) == earlier.digest):
            return True
        if tags_differ(earlier, entry) or (entry.is_video and earlier.head and not earlier.is_missing):
            return False
        picture = _frame(path, line.frame or 0) if entry.is_video else read_photo(path)
        if not picture or (picture.width, picture.height) != (line.width, line.height):
            return False
        return not line.view or _is_view_of(picture, read_photo(out / line.view))
    except (HubwatchError, OSError, MemoryError, cv2.error):
        return False


def _frame(path: Path, index: int) -> Picture | None:
    with closing(read_video(path)) as frames:
        return next((frame.picture for frame in frames if frame.index >= index), None)


def _is_view_of(picture: Picture, view: Picture) -> bool:
    """Compressed as the view was, the same picture loses the same detail."""
    jpeg = view_jpeg(picture)
    again = simplejpeg.decode_jpeg(jpeg, "BGR")
    stored = view.reduced(view.box, VIEW_SIDE_PX)
    return again.shape == stored.shape and cv2.norm(again, stored, cv2.NORM_INF) <= SAME_VIEW_LEVELS

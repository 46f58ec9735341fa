"""Recordings: video files, raw H.264 files, and folders of either photos or raw H.264."""

import logging
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from edge.errors import HubwatchError
from edge.imaging.frame import Frame
from edge.video import ffmpeg
from edge.video.containers import has_blank_frames, is_cut_off
from edge.video.gstreamer import require_gstreamer
from edge.video.h264.splitter import DEFAULT_FPS
from edge.video.h264.stream import decode
from edge.video.numbering import FrameNumbering
from edge.video.photo import UNREAD_PHOTO_SUFFIXES, is_photo, list_photos, read_photo, unread_photo
from edge.video.photo_tags import photo_pose
from edge.video.reading import Chunk, Decoded, Feed, NoPicture, Origin
from edge.video.subtitles import VideoPoses

H264_SUFFIXES = (".h264", ".264", ".avc")
PHOTOS_PER_S = 10
CHUNK_BYTES = 1 << 16
FLAT_OUT_THREADS = 2
"""A file that is read as fast as it is taken is decoded ahead, on this many threads."""

log = logging.getLogger(__name__)


def read_video(path: Path) -> Generator[Frame, None, None]:
    """Every undamaged frame, upright, as fast as it is taken. Damaged ones leave a gap in `index`."""
    numbering, usable = FrameNumbering(live=False), 0
    origin = file_origin(path, FLAT_OUT_THREADS)
    raw_poses = VideoPoses.of(path) if path.suffix.lower() in H264_SUFFIXES and path.is_file() else None
    with closing(decode(origin.open())) as readings:
        for reading in readings:
            if isinstance(reading, Decoded) and (frame := numbering.frame(reading)):
                usable += 1
                yield replace(frame, pose=raw_poses.at(frame.position_s)) if raw_poses else frame
    if raw_poses:
        _refuse_blank_frames(path)
    if not usable:
        raise no_usable_frame(str(path))
    if damaged := numbering.count - usable:
        log.warning("%s: left out %d damaged frames of %d", path, damaged, numbering.count)


def stated_frames(path: Path) -> int:
    """For the progress bar of a video that has opened. It is 0 where the file doesn't say."""
    return 0 if path.suffix.lower() in H264_SUFFIXES else ffmpeg.stated_frames(path)


def no_usable_frame(name: str) -> HubwatchError:
    return HubwatchError(f"{name} holds no undamaged picture: it is too short, or it isn't video")


def file_origin(path: Path, threads: int = 1) -> Origin:
    """Raises at once if there is nothing to play."""
    try:
        origin = _folder_origin(path) if path.is_dir() else _single_origin(path, threads)
        with closing(origin.open()) as feed:
            next(feed, None)
    except OSError as error:
        raise HubwatchError(f"cannot read {path}: {error.strerror}") from None
    return origin


def _single_origin(path: Path, threads: int) -> Origin:
    if not path.stat().st_size:
        raise HubwatchError(f"{path} is empty")
    if is_photo(path):
        read_photo(path)
        return _photo_origin(path, [path])
    if path.suffix.lower() in H264_SUFFIXES:
        return _h264_origin(path, [path])
    if path.suffix.lower() in UNREAD_PHOTO_SUFFIXES:
        raise unread_photo(path)  # FFmpeg would play some as a video of one frame.
    if is_cut_off(path):
        raise HubwatchError(f"{path} is cut off: copy it again, or mend it with ffmpeg -i IN -c copy OUT")
    return Origin(str(path), partial(_read_container, path, VideoPoses.of(path), threads), live=False)


def _read_container(path: Path, poses: VideoPoses, threads: int) -> Feed:
    position_s, offset_s, step_s = None, 0.0, 1 / DEFAULT_FPS
    try:
        with closing(ffmpeg.read_file(path, threads)) as readings:
            for decoded in readings:
                if position_s is None:
                    position_s = decoded.position_s
                else:
                    # Some containers give no time to the frames that a decoder holds back, and the
                    # clock of joined recordings starts again.
                    if decoded.position_s + offset_s > position_s:
                        step_s = decoded.position_s + offset_s - position_s
                    elif decoded.position_s:
                        offset_s = position_s + step_s - decoded.position_s
                    position_s += step_s
                yield replace(decoded, position_s=round(position_s, 6), pose=poses.at(position_s))
    except HubwatchError:
        if position_s is None:
            _refuse_blank_frames(path)  # Most cameras put the index last, where the zeros are.
        raise
    _refuse_blank_frames(path)


def _refuse_blank_frames(path: Path) -> None:
    if has_blank_frames(path):
        raise HubwatchError(f"{path} is damaged, with blank bytes in place of some frames: copy it again")


def _folder_origin(folder: Path) -> Origin:
    if photos := list_photos(folder):
        stems = {photo.stem.casefold() for photo in photos}
        for path in sorted(folder.glob("[!.]*")):
            if path.suffix.lower() in UNREAD_PHOTO_SUFFIXES and path.stem.casefold() not in stems:
                log.warning("skipped: %s", unread_photo(path))
        return _photo_origin(folder, photos)
    parts = [p for p in folder.iterdir() if p.suffix.lower() in H264_SUFFIXES and not p.name.startswith(".")]
    if not parts:
        raise HubwatchError(f"{folder} holds no photos and no .h264 files")
    return _h264_origin(folder, sorted(parts))


def _photo_origin(path: Path, photos: list[Path]) -> Origin:
    def read() -> Feed:
        yield NoPicture.SILENCE  # Checking that the origin opens needn't decode, and report, a photo.
        for number, photo in enumerate(photos):
            started_s = time.monotonic()
            try:
                picture = read_photo(photo)
            except HubwatchError as error:
                log.warning("skipped: %s", error)
                continue
            decode_ms = (time.monotonic() - started_s) * 1000
            position_s, pose = number / PHOTOS_PER_S, photo_pose(photo)
            yield Decoded(picture, started_s, "pillow", decode_ms, position_s, stands_alone=True, pose=pose)

    return Origin(str(path), read, live=False, lossless=True)


def _h264_origin(path: Path, parts: list[Path]) -> Origin:
    def read() -> Feed:
        for part in parts:
            with part.open("rb") as file:
                while data := file.read(CHUNK_BYTES):
                    yield Chunk(data)
        yield Chunk(b"", ends_frame=True)

    require_gstreamer(str(path), decoding=True)
    return Origin(str(path), read, live=False)

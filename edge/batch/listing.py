"""The photos and videos on a card, at any depth, with what their tags say."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from edge.batch.results import OUTPUT_FOLDERS, InputFile, InputState, is_results_folder
from edge.errors import HubwatchError
from edge.video.dji_names import parse_name
from edge.video.files import H264_SUFFIXES
from edge.video.photo import UNREAD_PHOTO_SUFFIXES, is_photo, natural_order, unread_photo
from edge.video.photo_tags import photo_pose
from edge.video.subtitles import VideoPoses

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".mkv", ".avi", ".ts", ".mts", ".m2ts", ".webm", ".mpg", ".mpeg", ".wmv"),
    *(".flv", ".3gp", ".h265", ".hevc", ".mjpeg", ".mjpg", *H264_SUFFIXES),
)
SIDECAR_SUFFIXES = (".thm", ".scr", ".lrf", ".lrv", ".srt", ".m4a")
"""Thumbnails, small twins, subtitles and sound, which a camera saves beside the real file."""
SYSTEM_FOLDERS = ("__macosx", "system volume information", "$recycle.bin", "lost+found", "@eadir", "thm")
ROUTE_STEP_S = 2.0
SAME_SHOT_S = 3
HEAD_BYTES = 1 << 16

_PHOTO_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|RIFF....WEBP|GIF8|....ftyp(hei|mif|avif)", re.S
)
_VIDEO_START = re.compile(rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI ", re.S)


def text_of(path: os.PathLike[str] | str) -> str:
    """Valid text, whatever bytes the disk holds."""
    return os.fsencode(path).decode(errors="replace")


def find_files(card: Path) -> list[Path]:
    """The file itself, or all under a folder that looks like a photo or a video, or won't open."""
    if not card.exists():
        raise HubwatchError(f"{card} does not exist: give a photo, a video or a folder of them")
    paths = list(_walk(card, set())) if card.is_dir() else [card]
    if not paths:
        raise HubwatchError(f"{card} holds no photos or videos: give the card, or a copy of its folders")
    return paths


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    try:
        children = sorted(folder.iterdir(), key=natural_order)
        left_out = SYSTEM_FOLDERS + (OUTPUT_FOLDERS if is_results_folder(folder) else ())
        children = [path for path in children if not path.name.startswith(".")]
        folders = dict.fromkeys(path for path in children if path.is_dir())
    except OSError:
        yield folder
        return
    visited.add(folder.resolve())
    yield from (path for path in children if path not in folders and _is_video(path) is not None)
    for path in folders:
        if path.name.lower() not in left_out and path.resolve() not in visited:  # Links may form a ring.
            yield from _walk(path, visited)


def _is_video(path: Path) -> bool | None:
    """None for a file that is no picture at all. Its content decides where its name doesn't."""
    suffix = path.suffix.lower()
    if suffix in VIDEO_SUFFIXES or suffix in UNREAD_PHOTO_SUFFIXES or is_photo(path):
        return suffix in VIDEO_SUFFIXES
    try:
        head = b"" if suffix in SIDECAR_SUFFIXES else _head(path)
    except OSError:
        return None
    return False if _PHOTO_START.match(head) else True if _VIDEO_START.match(head) else None


def _head(path: Path) -> bytes:
    if not stat.S_ISREG(path.stat().st_mode):
        if path.is_dir():
            next(path.iterdir(), None)
        raise OSError(0, "it is not a file")
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def describe_files(card: Path, paths: list[Path]) -> list[tuple[Path, InputFile]]:
    """In the order of work. Photos come first, and of two copies of a video the one with subtitles."""
    files = [(path, _describe(path, card)) for path in paths]
    photos = {(path.parent, path.stem.casefold()) for path in paths if is_photo(path)}
    for path, entry in files:
        if path.suffix.lower() in UNREAD_PHOTO_SUFFIXES:
            entry.state, entry.reason = InputState.FAILED, text_of(str(unread_photo(Path(entry.name))))
            if (path.parent, path.stem.casefold()) in photos:
                entry.state, entry.reason = InputState.SKIPPED, "the photo of the same name stands for it"
    _name_shots(files)
    return sorted(files, key=lambda file: (file[1].is_video, file[1].is_video and not file[1].route))


def _describe(path: Path, card: Path) -> InputFile:
    name = text_of(path.name if path == card else path.relative_to(card).as_posix())
    entry = InputFile(number=0, name=name, path=text_of(os.path.abspath(path)))  # noqa: PTH100  keeps links
    try:
        entry.head = hashlib.sha256(_head(path)).hexdigest()[:16]
        entry.size, entry.modified_ns = (status := path.stat()).st_size, status.st_mtime_ns
        entry.is_video = _is_video(path) is not False
        if entry.is_video:
            poses = VideoPoses.of(path, warn=False)
            entry.route = poses.route(ROUTE_STEP_S)
            entry.pose = entry.route[0] if entry.route else poses.at(0)
        else:
            entry.pose = photo_pose(path)
        entry.reason = "the run stopped before it was read"
    except OSError as error:
        entry.state, entry.reason = InputState.FAILED, f"cannot read {name}: {error.strerror}"
    return entry


def _name_shots(files: list[tuple[Path, InputFile]]) -> None:
    """The lenses of one shot share a number, and a time to within a second or two."""
    named = [(parse_name(path), entry) for path, entry in files]
    firsts: dict[tuple[int | None, bool], tuple[float, str]] = {}
    for name, entry in sorted(named, key=lambda pair: str(pair[0].time)):
        if name.lens and name.time:
            key, time_s = (name.number, entry.is_video), name.time.timestamp()
            if key not in firsts or time_s - firsts[key][0] > SAME_SHOT_S:
                firsts[key] = time_s, f"{name.time:%Y%m%d%H%M%S}_{name.number:04}"
            entry.shot = firsts[key][1]
        elif name.lens:
            entry.shot = f"{Path(entry.path or '').parent.as_posix()}/{name.number:04}"


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()

"""What the index of an MP4 or MOV file tells without decoding. Other files, and damaged ones, tell less."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Discard

_COMPRESSED = ("h264", "hevc", "mpeg4", "av1", "vp9")


def creation_time(path: Path) -> str:
    with suppress(av.FFmpegError), _open(path) as movie:
        return movie.metadata.get("creation_time", "")
    return ""


def frame_ends(path: Path) -> list[int]:
    """Where each compressed frame ends. Empty for a file in fragments, whose last ones may have been lost."""
    with suppress(av.FFmpegError), _open(path) as movie:
        return [
            frame.pos + frame.size
            for track in movie.streams.video
            if track.frames
            and track.codec_context
            and track.codec_context.codec.canonical_name in _COMPRESSED
            for frame in track.index_entries
        ]
    return []


def subtitles(path: Path) -> Iterator[tuple[float, float, str]]:
    """The start and end in seconds, and the text, of each cue in the first track of subtitles."""
    with suppress(av.FFmpegError), _open(path) as movie:
        for track in movie.streams.subtitles[:1]:
            for other in movie.streams:  # Or the whole video would be read.
                other.discard = Discard.default if other is track else Discard.all
            for cue in movie.demux(track):
                if cue.pts is not None and (text := bytes(cue)[2:]):  # After its length.
                    start, end = cue.pts * cue.time_base, (cue.pts + (cue.duration or 0)) * cue.time_base
                    yield float(start), float(end), text.decode(errors="replace")


def _open(path: Path) -> InputContainer:
    # With no decoder allowed, FFmpeg does not decode a frame to learn about it.
    options = {"codec_whitelist": "none"}
    return av.open(str(path.absolute()), format="mov", options=options, metadata_errors="replace")

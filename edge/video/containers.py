"""Whether a video file holds all that it says, which FFmpeg doesn't tell."""

from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from edge.video import mp4

_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip", b"uuid", b"sidx", b"mfra")
_COMPRESSED = (b"avc1", b"avc3", b"hvc1", b"hev1", b"mp4v", b"av01", b"vp09")
_BLANK_FRAME_BYTES = 16
_BLANK_FILE_BYTES = 256
_MATROSKA_SEGMENT = bytes.fromhex("18538067")


def is_cut_off(path: Path) -> bool:
    """Knows MP4, MOV, AVI, Matroska and WebM. Other formats don't state their length."""
    with path.open("rb") as file:
        head = file.read(256)
        if head.startswith(b"RIFF"):
            stated = 8 + int.from_bytes(head[4:8], "little") % 0xFFFFFFFF
        elif head.startswith(bytes.fromhex("1a45dfa3")):
            stated = _matroska_length(head)
        else:
            stated = _mp4_length(file)
    return stated > path.stat().st_size


def _matroska_length(head: bytes) -> int:
    before, _, after = head.partition(_MATROSKA_SEGMENT)
    width = 9 - int.from_bytes(after[:1], "big").bit_length()
    unknown = (1 << 7 * width) - 1
    return len(before) + 4 + width + (int.from_bytes(after[:width], "big") & unknown) % unknown


def _mp4_length(file: BinaryIO) -> int:
    boxes = takewhile(lambda box: box.kind in _MP4_BOXES, mp4.read_boxes(file))
    return max((box.end for box in boxes), default=0)


def has_blank_frames(path: Path) -> bool:
    """A copy that was broken off may have its full length, with zeros, or erased flash, for the rest."""
    with path.open("rb") as file:
        samples = [sample for track in mp4.read_tracks(file, _COMPRESSED) for sample in track.samples()]
        # No compressed frame ends in such a run. Without an index, only the file's end can tell.
        ends = [(sample.offset + sample.size, _BLANK_FRAME_BYTES) for sample in samples]
        for end, count in ends or [(file.seek(0, 2), _BLANK_FILE_BYTES)]:
            file.seek(max(0, end - count))
            if file.read(count) in (bytes(count), b"\xff" * count):
                return True
    return False

"""Whether a video file holds all that it says, which FFmpeg doesn't tell."""

from pathlib import Path
from typing import BinaryIO

from edge.video import mp4

_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip", b"uuid", b"sidx", b"mfra")
_BLANK_FRAME_BYTES = 16
_BLANK_FILE_BYTES = 256
_MPEG_PACK_BYTES, _MPEG_PADDING = 2048, bytes.fromhex("000001be")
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
    """To the end of its last box."""
    end, length = 0, file.seek(0, 2)
    while end < length:
        file.seek(end)
        head = file.read(16)
        size = int.from_bytes(head[8:] if head.startswith(b"\0\0\0\1") else head[:4], "big")
        if head[4:8] not in _MP4_BOXES or size < 8:
            break
        end += size
    return end


def has_blank_frames(path: Path) -> bool:
    """A copy that was broken off may have its full length, with zeros, or erased flash, for the rest."""
    with path.open("rb") as file:
        # No compressed frame ends in such a run. Without an index, only the file's end can tell.
        ends = [(end, _BLANK_FRAME_BYTES) for end in mp4.frame_ends(path)]
        for end, count in ends or [(_end_before_padding(file), _BLANK_FILE_BYTES)]:
            file.seek(max(0, end - count))
            if file.read(count) in (bytes(count), b"\xff" * count):
                return True
    return False


def _end_before_padding(file: BinaryIO) -> int:
    """An MPEG program stream fills its last pack with blank bytes, and says how many."""
    end = file.seek(0, 2)
    file.seek(max(0, end - _MPEG_PACK_BYTES))
    _, found, padding = file.read().rpartition(_MPEG_PADDING)
    return end - len(padding) if found and int.from_bytes(padding[:2], "big") == len(padding) - 2 else end

"""The index of an MP4 or MOV file: where each track's samples are, and when."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice, repeat
from typing import BinaryIO, NamedTuple

MAX_SAMPLES = 5_000_000
"""A day at 60 FPS. A damaged index may claim billions."""
_SECONDS_FROM_1904_TO_1970 = 2_082_844_800


class Mp4Box(NamedTuple):
    kind: bytes
    start: int
    """Of its content."""
    end: int


class Mp4Sample(NamedTuple):
    offset: int
    size: int
    start_s: float
    end_s: float


def read_boxes(file: BinaryIO, parent: Mp4Box | None = None) -> Iterator[Mp4Box]:
    """Those in `parent`, or at the top of the file. They stop at the first thing that is no box."""
    position, limit = (parent.start, parent.end) if parent else (0, file.seek(0, 2))
    while position < limit:
        file.seek(position)
        head = file.read(16)
        size, head_size = int.from_bytes(head[:4], "big"), 8
        if size == 1:
            size, head_size = int.from_bytes(head[8:], "big"), 16
        if size < head_size or len(head) < head_size:
            return
        yield Mp4Box(head[4:8], position + head_size, position + size)
        position += size


@dataclass(frozen=True)
class Mp4Track:
    _file: BinaryIO
    _box: Mp4Box

    @property
    def codec(self) -> bytes:
        return self._table(b"stsd")[12:16]

    def samples(self) -> list[Mp4Sample]:
        """In decoding order. There are none where the index is damaged, or spread over fragments."""
        try:
            header = _content(self._file, self._box, b"mdia", b"mdhd")
            (ticks_per_s,) = struct.unpack_from(">I", header, 20 if header[:1] == b"\1" else 12)
            steps = chain.from_iterable(repeat(step, count) for count, step in self._rows(b"stts", ">II"))
            ticks = list(accumulate(islice(steps, MAX_SAMPLES), initial=0))
            return [
                Mp4Sample(offset, size, start / ticks_per_s, end / ticks_per_s)
                for (offset, size), start, end in zip(self._extents(), ticks, ticks[1:], strict=False)
            ]
        except (struct.error, ZeroDivisionError):
            return []

    def _extents(self) -> Iterator[tuple[int, int]]:
        table = self._table(b"stsz")
        same_size, count = struct.unpack_from(">II", table, 4)
        sizes = repeat(same_size, count) if same_size else chain(*struct.iter_unpack(">I", table[12:]))
        per_chunk = {first: samples for first, samples, _ in self._rows(b"stsc", ">III")}
        in_chunk = 0
        for number, (offset,) in enumerate(self._rows(b"stco", ">I") or self._rows(b"co64", ">Q"), 1):
            in_chunk = per_chunk.get(number, in_chunk)
            for size in islice(sizes, in_chunk):
                yield offset, size
                offset += size

    def _rows(self, kind: bytes, layout: str) -> list[tuple[int, ...]]:
        return list(struct.iter_unpack(layout, self._table(kind)[8:]))

    def _table(self, kind: bytes) -> bytes:
        return _content(self._file, self._box, b"mdia", b"minf", b"stbl", kind)


def read_tracks(file: BinaryIO, codecs: tuple[bytes, ...]) -> list[Mp4Track]:
    """Empty for another kind of file."""
    movie = _find(file, None, b"moov")
    tracks = [Mp4Track(file, box) for box in read_boxes(file, movie) if box.kind == b"trak"] if movie else []
    return [track for track in tracks if track.codec in codecs]


def created_utc_s(file: BinaryIO) -> int:
    """Negative where the file doesn't say."""
    header = _content(file, None, b"moov", b"mvhd")
    return int.from_bytes(header[4 : 12 if header[:1] == b"\1" else 8], "big") - _SECONDS_FROM_1904_TO_1970


def _find(file: BinaryIO, box: Mp4Box | None, *path: bytes) -> Mp4Box | None:
    length = file.seek(0, 2)
    for kind in path:
        box = next((child for child in read_boxes(file, box) if child.kind == kind), None)
        if box is None or box.end > length:
            return None
    return box


def _content(file: BinaryIO, parent: Mp4Box | None, *path: bytes) -> bytes:
    if not (box := _find(file, parent, *path)):
        return b""
    file.seek(box.start)
    return file.read(box.end - box.start)

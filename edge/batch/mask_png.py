"""A mask as an 8-bit PNG, in a time that follows the hub's size and not the picture's.

A PNG's pixels are one deflate stream, and a mask's are a few long runs. Each run is compressed once on its
own, and the pieces are joined.
"""

import struct
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.vision.mask import HubMask

_LONGEST_PIECE = 1 << 13
_BLOCK = 1 << 18
_ADLER_MODULUS = 65521
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


def mask_png(masks: Sequence[HubMask], width: int, height: int) -> bytes:
    """255 where any of `masks` is, and 0 elsewhere."""
    length = (width + 1) * height  # Each row starts with its filter's number, 0.
    edges = _edges(masks, width + 1) if masks else np.zeros(0, np.int64)
    runs = np.diff(edges, prepend=0, append=length).tolist()
    pieces = map(_run, cycle((0, 255)), runs)
    pixels = b"".join([_ZLIB_HEADER, *pieces, _LAST_BLOCK, _adler(edges[::2], edges[1::2], length)])
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", pixels) + _chunk(b"IEND", b"")


def _edges(masks: Sequence[HubMask], stride: int) -> NDArray[np.int64]:
    """Where in the stream each white run starts and ends."""
    box = Box.enclosing([mask.box for mask in masks])
    canvas = np.zeros((box.height, box.width + 2), np.uint8)
    for mask in masks:
        canvas[Box(mask.box.x - box.x + 1, mask.box.y - box.y, *mask.box[2:]).slices] |= mask.pixels()
    flat = canvas.ravel()
    rows, columns = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]).astype(np.int64), canvas.shape[1])
    return (rows + box.y) * stride + columns + box.x + 1


@lru_cache(1 << 12)
def _run(value: int, length: int) -> bytes:
    if length <= _LONGEST_PIECE:
        return _deflated(value, length)
    blocks, rest = divmod(length, _BLOCK)
    pieces, rest = divmod(rest, _LONGEST_PIECE)
    return (
        _deflated(value, _BLOCK) * blocks + _deflated(value, pieces * _LONGEST_PIECE) + _deflated(value, rest)
    )


@cache
def _deflated(value: int, length: int) -> bytes:
    compressor = zlib.compressobj(1, wbits=-9, memLevel=4, strategy=zlib.Z_RLE)
    return compressor.compress(bytes([value]) * length) + compressor.flush(zlib.Z_FULL_FLUSH)


def _adler(starts: NDArray[np.int64], ends: NDArray[np.int64], length: int) -> bytes:
    """The stream's checksum: the sum of its bytes, and their sum weighted by the distance to its end."""
    counts = ends - starts
    weights = counts * (2 * length - starts - ends + 1) // 2
    low, high = 1 + 255 * int(counts.sum()), length + 255 * int(weights.sum())
    return struct.pack(">HH", high % _ADLER_MODULUS, low % _ADLER_MODULUS)


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

"""How coarsely a stream is quantised, from its headers (clauses 7.3.2.2 and 7.3.3).

H.264 smooths its own blocks away, so the pixels of starved video look clean when its fine detail has gone.
"""

import re
from collections import deque
from contextlib import suppress
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from edge.video.h264.bits import START_CODE, BitReader
from edge.video.h264.headers import IDR_SLICE, PPS, Sequence, nal_type

AVERAGED_FRAMES = 8
COARSEST = 51
_HEADER_BYTES = 256
_REFERENCE_SLICE = re.compile(b"\0\0\1(?=[\x21\x41\x61\x25\x45\x65])")
_P, _I = 0, 2
_MARKING_ARGUMENTS = (0, 1, 1, 2, 1, 0, 1)


class QuantiserMeter:
    """B frames are left out: they are coarser by design, and take their detail from the others."""

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=AVERAGED_FRAMES)

    def see(self, sequence: Sequence, parameters: bytes, frame: bytes | bytearray | memoryview) -> None:
        if sequence.ordinary and (start := _REFERENCE_SLICE.search(frame)):
            nal = bytes(frame[start.end() : start.end() + _HEADER_BYTES])
            with suppress(ValueError, KeyError):
                self._recent.append(_slice_quantiser(nal, sequence, _picture_sets(parameters)))

    @property
    def mean(self) -> float | None:
        return fmean(self._recent) if self._recent else None


class _PictureSet(NamedTuple):
    has_cabac: bool
    has_field_order: bool
    references: int
    is_weighted: bool
    quantiser: int
    has_redundancy: bool


@lru_cache(4)
def _picture_sets(parameters: bytes) -> dict[int, _PictureSet]:
    sets = {}
    for bits in (BitReader(nal) for nal in parameters.split(START_CODE) if nal_type(nal) == PPS):
        number, _ = bits.unsigned(255), bits.unsigned(31)
        has_cabac, has_field_order = bits.flag(), bits.flag()
        bits.unsigned(0)  # No camera sends slice groups.
        references, _ = bits.unsigned(31) + 1, bits.unsigned(31)
        is_weighted, _ = bits.flag(), bits.fixed(2)
        quantiser = 26 + bits.signed()
        bits.signed(), bits.signed(), bits.fixed(2)
        sets[number] = _PictureSet(
            has_cabac, has_field_order, references, is_weighted, quantiser, has_redundancy=bits.flag()
        )
    return sets


def _slice_quantiser(nal: bytes, sequence: Sequence, sets: dict[int, _PictureSet]) -> int:
    bits, is_keyframe = BitReader(nal), nal_type(nal) == IDR_SLICE
    _, kind, picture = bits.unsigned(), bits.unsigned(9) % 5, sets[bits.unsigned(255)]
    if kind not in (_P, _I):
        raise ValueError("neither an I nor a P slice")
    bits.fixed(sequence.frame_number_bits)
    if is_keyframe:
        bits.unsigned()
    bits.fixed(sequence.order_bits)
    for _ in range((sequence.order_bits > 0 and picture.has_field_order) + picture.has_redundancy):
        bits.unsigned()
    if kind == _P:
        _skip_references(bits, picture)
    if is_keyframe:
        bits.fixed(2)
    elif bits.flag():
        while operation := bits.unsigned(6):
            for _ in range(_MARKING_ARGUMENTS[operation]):
                bits.unsigned()
    if picture.has_cabac and kind == _P:
        bits.unsigned(2)
    quantiser = picture.quantiser + bits.signed()
    if not 0 <= quantiser <= COARSEST:
        raise ValueError("a value is out of range")
    return quantiser


def _skip_references(bits: BitReader, picture: _PictureSet) -> None:
    """Their number, their order and their weights."""
    references = bits.unsigned(31) + 1 if bits.flag() else picture.references
    if bits.flag():
        while bits.unsigned(3) != 3:
            bits.unsigned()
    if picture.is_weighted:
        bits.unsigned(7), bits.unsigned(7)
        for values in (2, 4) * references:  # Of luma, then of chroma.
            for _ in range(values * bits.flag()):
                bits.signed()

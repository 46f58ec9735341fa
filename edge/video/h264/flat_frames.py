"""Flat frames of our own making. They need `sequence.ordinary`."""

from edge.video.h264.bits import aligned, fixed, nal_unit, unsigned
from edge.video.h264.headers import Sequence
from edge.video.h264.splitter import CodedFrame

_PICTURE_SET_ID = 200
_REFERENCE_SLICE, _KEYFRAME_SLICE, _PICTURE_SET = 0x61, 0x65, 0x68
_INTRA_SLICE, _RAW_MACROBLOCK = 7, 25
# Predict from the neighbours' mean, in luma and chroma, with no change of quantiser.
_FLAT_MACROBLOCK = unsigned(3) + unsigned(0) + unsigned(0)
_NO_COEFFICIENTS, _NO_COEFFICIENTS_BESIDE_RAW = "1", "000011"


def flat_reference(frame: CodedFrame, luma: int) -> bytes:
    """For a decoder to take as the frame before the one that it joins at."""
    sequence = frame.sequence
    head = fixed(frame.head.frame_number - 1, sequence.frame_number_bits)
    if sequence.order_bits:
        head += fixed(frame.head.order - 2, sequence.order_bits)
    head += "0"  # Default reference marking.
    return _flat_frame(sequence, _REFERENCE_SLICE, head, (luma, 128, 128))


def flat_keyframe(sequence: Sequence, yuv: tuple[int, int, int]) -> bytes:
    # Its number, its id as a keyframe, its order, and default reference marking.
    head = "0" * sequence.frame_number_bits + unsigned(0) + "0" * sequence.order_bits + "00"
    return _flat_frame(sequence, _KEYFRAME_SLICE, head, yuv)


def _flat_frame(sequence: Sequence, kind: int, head: str, yuv: tuple[int, int, int]) -> bytes:
    """It brings its own PPS, so as to use the simpler entropy code."""
    # CAVLC, one slice group, one reference, no weights, default quantisers, no optional fields.
    picture_set = unsigned(_PICTURE_SET_ID) + unsigned(sequence.id) + "00" + "111" + "000" + "111" + "000"
    head = unsigned(0) + unsigned(_INTRA_SLICE) + unsigned(_PICTURE_SET_ID) + head + unsigned(0)

    # The first macroblock spells its pixels out, and all the others copy it.
    samples = "".join(fixed(value, 8) * count for value, count in zip(yuv, (256, 64, 64), strict=True))
    first = aligned(head + unsigned(_RAW_MACROBLOCK)) + samples
    columns, rows = sequence.macroblocks
    rest = "".join(
        _FLAT_MACROBLOCK + (_NO_COEFFICIENTS_BESIDE_RAW if number in (1, columns) else _NO_COEFFICIENTS)
        for number in range(1, columns * rows)
    )
    return nal_unit(_PICTURE_SET, picture_set) + nal_unit(kind, first + rest)

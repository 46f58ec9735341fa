"""The few fields of H.264's headers that tell a frame's size, rate, colours and number (clause 7.3).

Each parser raises ValueError on anything that isn't such a header.
"""

from dataclasses import dataclass

from edge.video.h264.bits import BitReader
from edge.video.yuv import ColourSpace

SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8
MAX_SIDE_MACROBLOCKS = 512
SLICE_HEADER_BYTES = 20

_BASIC_PROFILES = (66, 77, 88)
_HIGH_PROFILES = (44, 100, 110, 122, 244)
_MATRICES = {1: "bt709", 9: "bt2020"}


@dataclass(frozen=True)
class Sequence:
    """A sequence parameter set (SPS)."""

    id: int
    macroblocks: tuple[int, int]
    crop: tuple[int, ...]
    frame_number_bits: int
    order_bits: int
    """The width of a slice's picture order count; 0 where the order follows from the frame number."""
    reference_frames: int
    progressive: bool
    ordinary: bool
    """8-bit 4:2:0 with plain picture ordering, as cameras send."""
    colours: ColourSpace
    fps: float | None


@dataclass(frozen=True)
class Slice:
    first_macroblock: int
    frame_number: int
    order: int
    is_keyframe: bool
    is_reference: bool


def nal_type(nal: bytes) -> int:
    """Above 31 when the forbidden bit is set."""
    return nal[0] & 0x9F if nal else 0


def parse_sequence(nal: bytes) -> Sequence:
    bits = BitReader(nal)
    profile = bits.fixed(24) >> 16
    if profile not in _BASIC_PROFILES + _HIGH_PROFILES:
        raise ValueError("unknown profile")
    sequence_id = bits.unsigned(31)
    is_8_bit_420 = profile in _BASIC_PROFILES or _parse_sample_format(bits)
    frame_number_bits = bits.unsigned(12) + 4
    order_type = bits.unsigned(2)
    order_bits = bits.unsigned(12) + 4 if order_type == 0 else 0
    if order_type == 1:
        bits.flag(), bits.signed(), bits.signed()
        for _ in range(bits.unsigned(255)):
            bits.signed()
    reference_frames = bits.unsigned(16)
    bits.flag()
    macroblocks = bits.unsigned(MAX_SIDE_MACROBLOCKS - 1) + 1, bits.unsigned(MAX_SIDE_MACROBLOCKS - 1) + 1
    progressive = bits.flag()
    bits.fixed(1 if progressive else 2)
    crop = tuple(bits.unsigned() for _ in range(4 * bits.flag()))
    colours, fps = _parse_usability(bits) if bits.flag() else (ColourSpace(), None)
    return Sequence(
        id=sequence_id,
        macroblocks=macroblocks,
        crop=crop,
        frame_number_bits=frame_number_bits,
        order_bits=order_bits,
        reference_frames=reference_frames,
        progressive=progressive,
        ordinary=is_8_bit_420 and progressive and order_type != 1,
        colours=colours,
        fps=fps,
    )


def parse_picture_set_id(nal: bytes) -> int:
    return BitReader(nal[:SLICE_HEADER_BYTES]).unsigned(255)


def parse_slice(nal: bytes, sequence: Sequence) -> Slice:
    bits = BitReader(nal[:SLICE_HEADER_BYTES])
    first_macroblock = bits.unsigned(MAX_SIDE_MACROBLOCKS**2)
    bits.unsigned(9), bits.unsigned(255)  # The slice's type and its PPS.
    frame_number = bits.fixed(sequence.frame_number_bits)
    is_keyframe = nal_type(nal) == IDR_SLICE
    order = bits.fixed(sequence.order_bits) if sequence.ordinary and not is_keyframe else 0
    return Slice(first_macroblock, frame_number, order, is_keyframe, is_reference=nal[0] >= 0x20)


def _parse_sample_format(bits: BitReader) -> bool:
    chroma_format = bits.unsigned(3)
    if chroma_format == 3:
        bits.flag()
    extra_depth = bits.unsigned(6) + bits.unsigned(6)
    bits.flag()
    if bits.flag():
        for number in range(12 if chroma_format == 3 else 8):
            if bits.flag():
                _skip_scaling_list(bits, 16 if number < 6 else 64)
    return chroma_format == 1 and not extra_depth


def _skip_scaling_list(bits: BitReader, length: int) -> None:
    scale = 8
    for _ in range(length):
        scale = (scale + bits.signed()) % 256
        if not scale:
            return


def _parse_usability(bits: BitReader) -> tuple[ColourSpace, float | None]:
    colours, fps = ColourSpace(), None
    if bits.flag() and bits.fixed(8) == 255:  # The pixels' aspect ratio.
        bits.fixed(32)
    if bits.flag():  # Overscan.
        bits.flag()
    if bits.flag():
        full_range = bool(bits.fixed(4) & 1)
        matrix = bits.fixed(24) & 0xFF if bits.flag() else 0
        colours = ColourSpace(_MATRICES.get(matrix, colours.matrix), full_range)
    if bits.flag():  # Where chroma is sampled.
        bits.unsigned(), bits.unsigned()
    if bits.flag():
        tick, ticks_per_s = bits.fixed(32), bits.fixed(32)
        # Some encoders put their clock's rate here.
        fps = ticks_per_s / tick / 2 if 0 < tick <= ticks_per_s <= 480 * tick else None
    return colours, fps

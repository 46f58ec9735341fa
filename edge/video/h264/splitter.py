"""Finds the frames in H.264 bytes that are cut anywhere, and the gaps in their numbering."""

from contextlib import suppress
from dataclasses import dataclass, field

from edge.video.h264 import headers
from edge.video.h264.bits import START_CODE
from edge.video.h264.headers import Sequence, Slice

DEFAULT_FPS = 30.0
MAX_FRAME_BYTES = 16 << 20
_MAX_PARAMETER_BYTES = 1024


@dataclass
class CodedFrame:
    sequence: Sequence
    parameters: bytes
    """The SPS and PPS in force."""
    head: Slice
    lost_before: int
    """Frames that the stream's numbering says never came."""
    arrived_s: float
    """When its last byte came."""
    follows_gap: bool
    partial: bool
    """Its start or its end may be missing."""
    slices: bytearray = field(default_factory=bytearray)
    shed_before: int = 0
    """Frames that came, but were skipped because the decoder had fallen behind."""


class FrameSplitter:
    """Leaves out all but parameters and slices, and so the H20T's private SEI that upsets decoders.

    Bytes don't say where a frame ends, so it is given when the next begins. That also tells
    whether a gap follows, in which case its own end is in doubt.
    """

    def __init__(self) -> None:
        self.slices_seen = 0
        """Includes those that can't be decoded because no parameters have come yet."""
        self._pending = bytearray()
        self._searched = 0
        self._in_nal = self._head_read = self._keep_slice = self._loss = False
        self._sequence: Sequence | None = None
        self._sequence_nal = b""
        self._picture_nals: dict[int, bytes] = {}
        self._pictures_are_stale = False
        self._reference_number: int | None = None
        self._frame: CodedFrame | None = None
        self._done: list[CodedFrame] = []
        self._now_s = self._earlier_s = 0.0
        self._old_bytes = 0

    def feed(self, data: bytes, now_s: float, ends_frame: bool = False) -> list[CodedFrame]:
        self._earlier_s, self._now_s, self._old_bytes = self._now_s, now_s, len(self._pending)
        self._pending += data
        while (end := self._pending.find(START_CODE, self._searched)) >= 0:
            self._end_nal(end)
            self._in_nal = True
        self._searched = max(0, len(self._pending) - 2)
        if ends_frame:
            self._end_nal(len(self._pending))
            self._end_frame()
        elif len(self._pending) >= headers.SLICE_HEADER_BYTES + 2:
            self._read_head(bytes(self._pending[: headers.SLICE_HEADER_BYTES]))
        if len(self._pending) + len(self._frame.slices if self._frame else b"") > MAX_FRAME_BYTES:
            self._frame, self._in_nal = None, False
            self._end_nal(len(self._pending))
            self.note_loss()
        done, self._done = self._done, []
        return done

    @property
    def is_joining(self) -> bool:
        """Slices have come, but not the parameters that they need."""
        return bool(self.slices_seen) and not (self._sequence and self._picture_nals)

    def note_loss(self) -> None:
        """The transport knows of a loss, which the frame number, often counting to just 16, can miss."""
        self._loss = True

    def _end_nal(self, end: int) -> None:
        if self._in_nal:
            nal = bytes(self._pending[:end]).rstrip(b"\0")
            self._read_head(nal)
            if self._keep_slice and self._frame:
                self._frame.slices += START_CODE + nal
                self._frame.arrived_s = self._now_s if len(nal) > self._old_bytes else self._earlier_s
            elif len(nal) <= _MAX_PARAMETER_BYTES:
                with suppress(ValueError):
                    self._keep_parameters(nal)
        del self._pending[: end + len(START_CODE)]
        self._old_bytes -= end + len(START_CODE)
        self._searched = 0
        self._in_nal = self._head_read = self._keep_slice = False

    def _keep_parameters(self, nal: bytes) -> None:
        if headers.nal_type(nal) == headers.SPS:
            self._sequence, self._sequence_nal = headers.parse_sequence(nal), nal
            self._pictures_are_stale = True
        elif headers.nal_type(nal) == headers.PPS:
            # An SPS is followed by every PPS that it needs, so nothing that rubbish left is kept.
            kept = {} if self._pictures_are_stale else self._picture_nals
            self._picture_nals = kept | {headers.parse_picture_set_id(nal): nal}
            self._pictures_are_stale = False

    def _read_head(self, nal: bytes) -> None:
        if self._head_read or not self._in_nal:
            return
        self._head_read = True
        if headers.nal_type(nal) not in (headers.SLICE, headers.IDR_SLICE):
            return
        self.slices_seen += 1
        if not (self._sequence and self._picture_nals):
            return
        try:
            head = headers.parse_slice(nal, self._sequence)
        except ValueError:
            self.note_loss()
            return
        if not self._frame or not head.first_macroblock or head.frame_number != self._frame.head.frame_number:
            self._begin_frame(self._sequence, head)
        self._keep_slice = True

    def _begin_frame(self, sequence: Sequence, head: Slice) -> None:
        lost = self._count_lost(sequence, head)
        self._loss |= lost > 0 or head.first_macroblock > 0
        self._end_frame()
        parameters = b"".join(START_CODE + nal for nal in (self._sequence_nal, *self._picture_nals.values()))
        follows_gap, self._loss = self._loss and not head.is_keyframe, False
        partial = head.first_macroblock > 0
        self._frame = CodedFrame(sequence, parameters, head, lost, self._now_s, follows_gap, partial)

    def _count_lost(self, sequence: Sequence, head: Slice) -> int:
        """Each frame's number is one more than that of the last reference frame."""
        previous = self._reference_number
        self._reference_number = head.frame_number - (not head.is_reference)
        is_second_field = not sequence.progressive and head.frame_number == previous
        if previous is None or head.is_keyframe or is_second_field:
            return 0
        return (head.frame_number - previous - 1) % (1 << sequence.frame_number_bits)

    def _end_frame(self) -> None:
        if self._frame:
            self._frame.partial |= self._loss
            self._done.append(self._frame)
            self._frame = None

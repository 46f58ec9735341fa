"""What a stream is like: the things about the H20T that only a flight can settle."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise

from edge.errors import HubwatchError
from edge.video.h264.splitter import CodedFrame, FrameSplitter
from edge.video.h264.stream import DecoderChoice, StreamDecoder
from edge.video.origins import find_origin
from edge.video.reading import Chunk, Decoded, Disconnected, Origin, reason_for


def check_source(source: str, seconds: float = 6.0) -> str:
    """Watches that much of the source. Raises HubwatchError if no usable picture comes."""
    origin = find_origin(source)
    choice = DecoderChoice()
    with closing(StreamDecoder(choice)) as decoder:
        survey = _Survey(origin, decoder)
        try:
            survey.watch(seconds)
        except (Disconnected, OSError) as error:
            if not survey.times_s:
                reason = reason_for(error)
                raise HubwatchError(f"{origin.name} is not there ({reason}): start the sender") from None
    if not survey.whole:
        raise HubwatchError(f"{origin.name} gave no usable picture in {seconds:g} s: {survey.fault()}")
    return "; ".join(filter(None, [survey.summary(), choice.colour_note]))


@dataclass
class _Survey:
    origin: Origin
    decoder: StreamDecoder
    splitter: FrameSplitter = field(default_factory=FrameSplitter)
    times_s: list[float] = field(default_factory=list)
    sizes: dict[str, None] = field(default_factory=dict)
    keyframes: list[int] = field(default_factory=list)
    healed: list[int] = field(default_factory=list)
    decoder_name: str = ""
    byte_count: int = 0
    coded_bytes: int = 0
    coded_frames: int = 0
    whole: int = 0
    lost: int = 0

    def watch(self, seconds: float) -> None:
        deadline_s = time.monotonic() + seconds
        with closing(self.origin.open()) as feed:
            for item in feed:
                if isinstance(item, Decoded):
                    self._count(item)
                elif isinstance(item, Chunk):
                    self.byte_count += len(item.data)
                    for frame in self.splitter.feed(item.data, time.monotonic(), item.ends_frame):
                        self._decode(frame)
                if time.monotonic() > deadline_s if self.origin.live else self._span_s() > seconds:
                    return

    def summary(self) -> str:
        fps = (len(self.times_s) - 1) / self._span_s() if self._span_s() else 0.0
        facts = [" then ".join(self.sizes), f"{fps:.1f} FPS"]
        if self.coded_frames:
            facts += [f"H.264 at {self.coded_bytes * 8e-6 * fps / self.coded_frames:.1f} Mbit/s"]
            facts += [self._renewal(), f"{self.lost} frames lost"]
        return ", ".join([*facts, f"decoded by {self.decoder_name}"])

    def fault(self) -> str:
        if self.times_s:
            return f"all {len(self.times_s)} frames were incomplete, so watch for longer"
        if self.splitter.slices_seen:
            return "H.264 frames came, but not the SPS and PPS needed to decode them"
        return "what came is not H.264" if self.byte_count else "nothing came, so check the sender"

    def _decode(self, frame: CodedFrame) -> None:
        self.coded_frames += 1
        self.coded_bytes += len(frame.slices)
        if frame.sequence == self.decoder.sequence:  # A new size starts its numbering anywhere.
            self.lost += frame.lost_before
        if frame.head.is_keyframe:
            self.keyframes.append(self.coded_frames)
        for decoded in self.decoder.decode(frame):
            self._count(decoded)
            # Calling a picture damaged as soon as it has healed times the next sweep.
            if not (decoded.damaged or frame.head.is_keyframe or self._has_keyframes()):
                self.healed.append(self.coded_frames)
                self.decoder.mark_damaged()

    def _has_keyframes(self) -> bool:
        return len(self.keyframes) > 1

    def _count(self, decoded: Decoded) -> None:
        self.times_s.append(decoded.arrived_s if self.origin.live else decoded.position_s)
        self.sizes[f"{decoded.picture.width}x{decoded.picture.height}"] = None
        self.decoder_name = decoded.decoder
        self.whole += not decoded.damaged

    def _span_s(self) -> float:
        return self.times_s[-1] - self.times_s[0] if self.times_s else 0.0

    def _renewal(self) -> str:
        if self._has_keyframes():
            return f"a keyframe every {max(b - a for a, b in pairwise(self.keyframes))} frames"
        keyframes = f"{'one keyframe' if self.keyframes else 'no keyframes'} in {self.coded_frames} frames"
        # After a keyframe the first mark is no sweep's end.
        if periods := [b - a for a, b in pairwise(self.healed[len(self.keyframes) :])]:
            return f"{keyframes}, refresh period {min(periods)} frames"
        return f"{keyframes}, refresh period too long to measure"

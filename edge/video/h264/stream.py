"""Decodes every frame of an H.264 stream, and marks the damaged ones."""

from __future__ import annotations

import logging
import time
from contextlib import closing

from edge.video.h264.backlog import Backlog, Items
from edge.video.h264.colour_check import WrongColours, describe_colours, hardware_colours
from edge.video.h264.decoders import HARDWARE, SOFTWARE, Decoder, best_decoder
from edge.video.h264.headers import Sequence
from edge.video.h264.healing import HealingCheck, prime
from edge.video.h264.quantiser import QuantiserMeter
from edge.video.h264.splitter import DEFAULT_FPS, CodedFrame, FrameSplitter
from edge.video.reading import POLL_S, Chunk, Decoded, Feed, NoPicture, Readings, Tap
from edge.video.yuv import ColourSpace, YuvPicture

_MAX_HARDWARE_HEALING_FRAMES = 360

log = logging.getLogger(__name__)


class DecoderChoice:
    """Outlives a connection, so that hardware which failed once costs no time again."""

    def __init__(self) -> None:
        self._hardware = True
        self._hardware_colours: dict[Sequence, ColourSpace | None] = {}
        self.colour_note = ""
        """How the hardware's colours compared with software's, in words."""

    def open(self, first: CodedFrame) -> Decoder:
        sequence = first.sequence
        if self._hardware and best_decoder() == HARDWARE:
            try:
                if sequence not in self._hardware_colours:
                    self._hardware_colours[sequence] = hardware_colours(first)
                self.colour_note = describe_colours(self._hardware_colours[sequence], sequence.colours)
                return Decoder(HARDWARE, first, self._hardware_colours[sequence])
            except WrongColours as error:
                self.colour_note = f"the hardware decoder {error}"
                self.give_up_hardware(str(error))
        return Decoder(SOFTWARE, first)

    def give_up_hardware(self, reason: str) -> None:
        log.warning("the hardware decoder %s: decoding in software from here on", reason)
        self._hardware = False


def decode(
    feed: Feed, choice: DecoderChoice | None = None, tap: Tap | None = None, live: bool = False
) -> Readings:
    """Turn a feed's H.264 into pictures; whatever else it gives passes through.

    A `live` feed is read as it comes, in another thread, and what the decoder cannot keep up with is shed.
    """
    with closing(StreamDecoder(choice or DecoderChoice())) as decoder:
        items = _split(feed, decoder, tap, live)
        with closing(iter(Backlog(items, lambda: decoder.damaged)) if live else items) as waiting:
            for item in waiting:
                if not isinstance(item, CodedFrame):
                    yield item
                elif pictures := decoder.decode(item):
                    yield from pictures
                else:
                    yield NoPicture.JOINING
        yield from decoder.drain()


def _split(feed: Feed, decoder: StreamDecoder, tap: Tap | None, live: bool) -> Items:
    splitter, last_slice_s = FrameSplitter(), time.monotonic()
    with closing(feed):
        for chunk in feed:
            if not isinstance(chunk, Chunk):
                yield chunk
                continue
            if tap and chunk.data:
                tap(chunk.data)
            now_s, slices_before = time.monotonic(), splitter.slices_seen
            if chunk.after_loss or (live and decoder.could_miss_loss(now_s - last_slice_s)):
                splitter.note_loss()
            frames = splitter.feed(chunk.data, now_s, chunk.ends_frame)
            has_slice = splitter.slices_seen > slices_before
            if frames:
                yield from frames
            else:
                yield NoPicture.JOINING if has_slice and splitter.is_joining else NoPicture.NOISE
            if has_slice:  # After the frames were taken, since that time is not the sender's pause.
                last_slice_s = time.monotonic()


class StreamDecoder:
    def __init__(self, choice: DecoderChoice) -> None:
        self._choice = choice
        self._decoder: Decoder | None = None
        self._healing: HealingCheck | None = None
        self.sequence: Sequence | None = None
        self.damaged = True
        self._heals_itself = self._had_keyframe = False
        self._shed = 0
        self._position_s = 0.0
        self._quantisers = QuantiserMeter()

    def decode(self, frame: CodedFrame) -> list[Decoded]:
        started_s = time.monotonic()
        fresh_start = frame.head.is_keyframe and not frame.partial
        self._had_keyframe |= frame.head.is_keyframe
        held_back = []
        if frame.sequence != self.sequence or (self.damaged and fresh_start):
            held_back = self.drain()
        if not self._decoder:
            self._decoder, self.sequence = self._choice.open(frame), frame.sequence
            self.damaged = not fresh_start
            if self.damaged and frame.sequence.ordinary:
                prime(self._decoder, frame)
        self._shed += frame.shed_before
        self._quantisers.see(frame.sequence, frame.parameters, frame.slices)
        decoder = self._decoder

        if self._healing:
            self._healing.begin(frame)
        pictures = decoder.decode(frame)
        corrupt = frame.partial or decoder.concealed
        if corrupt or frame.follows_gap:
            self.mark_damaged()
        # A corrupt frame would mislead both decoders alike.
        if self.damaged and not (corrupt or self._healing) and frame.sequence.ordinary:
            self._healing = HealingCheck(decoder.name, frame)
            self._healing.begin(frame)
        was_damaged = self.damaged
        if self._healing and self._healing.confirms(frame, pictures):
            self._end_healing_check()
            self.damaged, self._heals_itself = False, True

        decode_ms = (time.monotonic() - started_s) * 1000
        decoded = [
            self._describe(
                picture, self.damaged if picture is pictures[-1] else was_damaged, frame.arrived_s, decode_ms
            )
            for picture in pictures
        ]
        self._replace_if_failed(decoder)
        return held_back + decoded

    def could_miss_loss(self, pause_s: float) -> bool:
        """Whether a time with no frames, be it silence or rubbish, let the frame number come full circle.

        Not for streams that only a keyframe has ever renewed, since the next may be long in coming.
        """
        if not self.sequence or (self._had_keyframe and not self._heals_itself):
            return False
        # The last frame before the pause may have been read late.
        return (pause_s + POLL_S) * (self.sequence.fps or DEFAULT_FPS) > 2**self.sequence.frame_number_bits

    def mark_damaged(self) -> None:
        """Count pictures as damaged until the stream has renewed all of the picture."""
        self._end_healing_check()
        self.damaged = True

    def drain(self) -> list[Decoded]:
        pictures = self._decoder.drain() if self._decoder else []
        decoded = [self._describe(picture, self.damaged, time.monotonic(), 0.0) for picture in pictures]
        self.close()
        return decoded

    def close(self) -> None:
        self._end_healing_check()
        if self._decoder:
            self._decoder.close()
            self._decoder = None

    def _describe(self, picture: YuvPicture, damaged: bool, arrived_s: float, decode_ms: float) -> Decoded:
        assert self._decoder and self.sequence
        shed, self._shed = self._shed, 0
        step_s = 1 / (self.sequence.fps or DEFAULT_FPS)
        position_s = self._position_s + shed * step_s
        self._position_s = position_s + step_s
        return Decoded(
            picture,
            arrived_s,
            self._decoder.name,
            decode_ms,
            position_s,
            damaged,
            shed_before=shed,
            quantiser=self._quantisers.mean,
        )

    def _replace_if_failed(self, decoder: Decoder) -> None:
        healing = self._healing
        fault = decoder.fault or (healing.decoder.fault if healing else None)
        if decoder.name == HARDWARE:
            if healing and healing.decoder.frames_in > _MAX_HARDWARE_HEALING_FRAMES:
                fault = "never gives a whole picture"
            if fault:
                self._choice.give_up_hardware(fault)
        if fault:
            self.close()

    def _end_healing_check(self) -> None:
        if self._healing:
            self._healing.close()
            self._healing = None

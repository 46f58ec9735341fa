"""Video files, through PyAV. OpenCV would convert every pixel to BGR, which costs a quarter of decoding."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture, Picture, Pixels
from edge.video.h264.quantiser import QuantiserMeter
from edge.video.h264.splitter import CodedFrame, FrameSplitter
from edge.video.reading import Decoded
from edge.video.yuv import ColourSpace, YuvPicture

_TEXT_AS_VIDEO = "ansi"
_MATRICES = {1: "bt709", 9: "bt2020"}
_FULL_RANGE = 2
_SEQUENCE_PARAMETERS = re.compile(b"\0\0\1[\x27\x47\x67]")
_PACKET_HEAD_BYTES = 2048


def read_file(path: Path, threads: int = 1) -> Generator[Decoded, None, None]:
    count, quantisers = 0, QuantiserMeter()
    try:
        with _opened(path) as (container, stream):
            codec, start = stream.codec_context, stream.start_time or 0
            codec.thread_type, codec.thread_count = "AUTO", threads
            packets = container.demux(stream)
            started_s = time.thread_time()
            for packet in _metered(packets, stream, quantisers) if codec.name == "h264" else packets:
                for frame in stream.decode(packet):
                    # AVI stores no times for showing, and FFmpeg's guesses come out of order.
                    time_stamp = frame.dts if container.format.name == "avi" else frame.pts
                    picture, position = _upright(frame), (time_stamp or start) - start
                    decode_s, count = time.thread_time() - started_s, count + 1
                    yield Decoded(
                        picture,
                        time.monotonic() - decode_s,
                        "ffmpeg",
                        decode_s * 1000,
                        float(position * (stream.time_base or 0)),
                        damaged=frame.is_corrupt,
                        quantiser=quantisers.mean,
                    )
                    started_s = time.thread_time()
    except av.FFmpegError:
        if count:
            raise HubwatchError(f"{path} is damaged after frame {count - 1}: copy it again") from None
    if not count:
        raise _no_video(path)


def stated_frames(path: Path) -> int:
    with _opened(path) as (container, stream):
        seconds = (container.duration or 0) / av.time_base
        return stream.frames or round(seconds * (stream.guessed_rate or 0))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with av.open(str(path.absolute()), metadata_errors="replace") as container:
        stream = container.streams.best("video")  # The first may be a small preview.
        codec = stream and stream.codec_context
        if not (isinstance(stream, av.VideoStream) and codec) or codec.name == _TEXT_AS_VIDEO:
            raise _no_video(path)
        yield container, stream


def _no_video(path: Path) -> HubwatchError:
    return HubwatchError(f"{path} holds no video that can be read (raw H.264 must be named *.h264)")


def _metered(
    packets: Iterator[av.Packet], stream: av.VideoStream, meter: QuantiserMeter
) -> Iterator[av.Packet]:
    to_annex_b, splitter = av.BitStreamFilterContext("h264_mp4toannexb", stream), FrameSplitter()
    latest: CodedFrame | None = None
    for packet in packets:
        yield packet
        for data in map(bytes, to_annex_b.filter(packet) if packet.size else ()):
            # Parameters come at the head of a packet, so the rest need no parsing.
            if latest is None or _SEQUENCE_PARAMETERS.search(data, 0, _PACKET_HEAD_BYTES):
                *_, latest = latest, *splitter.feed(data, 0.0, ends_frame=True)
            if latest:
                meter.see(latest.sequence, latest.parameters, data)


def _upright(frame: av.VideoFrame) -> Picture:
    turns, layout = round(frame.rotation / 90), frame.format.name

    def turned(pixels: Pixels) -> Pixels:
        return np.ascontiguousarray(np.rot90(pixels, turns)) if turns else pixels

    if layout not in ("yuv420p", "yuvj420p"):
        return PackedPicture(turned(frame.to_ndarray(format="bgr24")))
    luma, *chroma = (
        turned(np.asarray(plane).reshape(-1, plane.line_size)[: plane.height, : plane.width])
        for plane in frame.planes
    )
    colours = ColourSpace(_MATRICES.get(frame.colorspace, "bt601"), frame.color_range == _FULL_RANGE)
    return YuvPicture(luma, chroma, colours)

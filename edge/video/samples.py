"""GStreamer's raw video as pictures."""

from typing import Any

import numpy as np

from edge.imaging.picture import PackedPicture, Picture, Pixels
from edge.video.gstreamer import gst
from edge.video.yuv import ColourSpace, YuvPicture

APPSINK = "appsink name=output sync=false async=false enable-last-sample=false"
YUV_CAPS = "video/x-raw,format={I420,NV12}"
RAW_CAPS = "video/x-raw,format={I420,NV12,BGRx,BGR}"


def sample_bytes(sample: Any) -> bytes:
    """A copy, so that the buffer goes back at once: the Jetson's converter stalls without its few."""
    buffer = sample.get_buffer()
    _, mapped = buffer.map(gst().MapFlags.READ)
    try:
        return bytes(mapped.data)
    finally:
        buffer.unmap(mapped)


def sample_picture(sample: Any, colours: ColourSpace | None = None) -> Picture:
    """`colours` overrides the caps, in which GStreamer guesses what the stream leaves unsaid."""
    from gi.repository import GstVideo

    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    layout = GstVideo.buffer_get_video_meta(sample.get_buffer()) or info
    data, offsets, strides = sample_bytes(sample), layout.offset, layout.stride

    def plane(number: int, height: int, width: int, channels: int = 1) -> Pixels:
        shape, steps = (height, width, channels), (strides[number], channels, 1)
        pixels: Pixels = np.ndarray(shape, np.uint8, data, offsets[number], steps)
        return pixels[..., 0] if channels == 1 else pixels

    name, size = info.finfo.name, (info.height, info.width)
    if name.startswith("BGR"):
        return PackedPicture(plane(0, *size, channels=len(name)))
    half = (info.height + 1) // 2, (info.width + 1) // 2
    chroma = [plane(1, *half, channels=2)] if name == "NV12" else [plane(1, *half), plane(2, *half)]
    return YuvPicture(plane(0, *size), chroma, colours or _colours(info.colorimetry))


def _colours(colorimetry: Any) -> ColourSpace:
    matrix = colorimetry.matrix.value_nick
    return ColourSpace(
        matrix if matrix in ("bt709", "bt2020") else "bt601", colorimetry.range.value_nick == "0-255"
    )

"""GStreamer's raw video as pictures."""

from typing import Any

import numpy as np

from edge.imaging.picture import PackedPicture, Picture, Pixels
from edge.video.gstreamer import gst
from edge.video.yuv import ColourSpace, YuvPicture

APPSINK = "appsink name=output sync=false async=false enable-last-sample=false"
YUV_CAPS = "video/x-raw,format={I420,NV12}"
RAW_CAPS = "video/x-raw,format={I420,NV12,BGRx,BGR}"


def buffer_bytes(buffer: Any) -> bytes:
    """A copy, so that the buffer goes back at once: the Jetson's converter stalls without its few."""
    _, mapped = buffer.map(gst().MapFlags.READ)
    try:
        return bytes(mapped.data)
    finally:
        buffer.unmap(mapped)


class SampleReader:
    """Each call into GStreamer costs, so the caps are read only when they change."""

    def __init__(self, colours: ColourSpace | None = None) -> None:
        """`colours` overrides the caps, in which GStreamer guesses what the stream leaves unsaid."""
        from gi.repository import GstVideo

        self._video, self._given_colours = GstVideo, colours
        self._caps: Any = None

    def picture(self, sample: Any) -> Picture:
        if (caps := sample.get_caps()) != self._caps:
            self._caps, info = caps, self._video.VideoInfo.new_from_caps(caps)
            self._name, self._size = info.finfo.name, (info.height, info.width)
            self._layout = info.offset, info.stride
            self._colours = self._given_colours or _colours(info.colorimetry)
        buffer = sample.get_buffer()
        meta = self._video.buffer_get_video_meta(buffer)
        data, (offsets, strides) = buffer_bytes(buffer), (meta.offset, meta.stride) if meta else self._layout

        def plane(number: int, shape: tuple[int, ...]) -> Pixels:
            steps = (strides[number], *shape[2:], 1)
            return np.ndarray(shape, np.uint8, data, offsets[number], steps)

        name, size = self._name, self._size
        if name.startswith("BGR"):
            return PackedPicture(plane(0, (*size, len(name))))
        half = (size[0] + 1) // 2, (size[1] + 1) // 2
        chroma = [plane(1, (*half, 2))] if name == "NV12" else [plane(1, half), plane(2, half)]
        return YuvPicture(plane(0, size), chroma, self._colours)


def _colours(colorimetry: Any) -> ColourSpace:
    matrix = colorimetry.matrix.value_nick
    return ColourSpace(
        matrix if matrix in ("bt709", "bt2020") else "bt601", colorimetry.range.value_nick == "0-255"
    )

"""Whether H.264 really decodes. NVIDIA's decoder can be installed and still give nothing."""

from contextlib import closing
from pathlib import Path

from edge.errors import HubwatchError
from edge.video.gstreamer import gst, require_gstreamer
from edge.video.h264.decoders import HARDWARE, Decoder, best_decoder
from edge.video.h264.splitter import FrameSplitter

SAMPLE = Path(__file__).with_name("colour-bars.h264")
"""Eight frames of FFmpeg's smptehdbars, in the H20T's size and profile."""
HARDWARE_REMEDY = "Install kmod, whose lsmod it calls, and run as a user of the groups video and render."


def check_decoder(on_jetson: bool) -> str:
    require_gstreamer("the H20T's stream", decoding=True)
    name, frames = best_decoder(), FrameSplitter().feed(SAMPLE.read_bytes(), 0.0, True)
    with closing(Decoder(name, frames[0])) as decoder:
        count = sum(len(decoder.decode(frame)) for frame in frames) + len(decoder.drain())
    if count < len(frames):
        remedy = HARDWARE_REMEDY if name == HARDWARE else "Install gstreamer1.0-libav again."
        raise HubwatchError(f"{name} {decoder.fault or f'gave {count} of {len(frames)} frames'}. {remedy}")
    found = f"{gst().version_string()}, {name} decoded {count} frames"
    if on_jetson and name != HARDWARE:
        return f"{found}. For the hardware, install nvidia-l4t-gstreamer at the version of nvidia-l4t-core."
    return found

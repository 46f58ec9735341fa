import random
import re
import subprocess
from statistics import fmean

import pytest

from edge.video.files import read_video
from edge.video.h264.quantiser import AVERAGED_FRAMES, COARSEST, QuantiserMeter
from edge.video.h264.splitter import FrameSplitter
from tests.video.clips import encode, need_gstreamer, panning

FADE = ("-vf", "fade=out:0:30")
"""It makes x264 weight its references."""


def traced_quantisers(stream):
    """Of each I and P frame's first slice, as FFmpeg reads the headers."""
    command = ["ffmpeg", "-f", "h264", "-i", "-", "-c", "copy", "-bsf:v", "trace_headers", "-f", "null", "-"]
    trace = subprocess.run(command, input=stream, capture_output=True, check=True).stderr.decode()
    fields, quantisers = {}, []
    for name, value in re.findall(r"(\w+) +[01]+ = (-?\d+)", trace):
        fields[name] = int(value)
        if name == "slice_qp_delta" and not fields["first_mb_in_slice"] and fields["slice_type"] % 5 != 1:
            quantisers.append(26 + fields["pic_init_qp_minus26"] + int(value))
    return quantisers


@pytest.mark.parametrize(
    "options",
    [
        ("-profile:v", "baseline", "-crf", "36"),
        ("-preset", "slow", "-x264-params", "bframes=3:b-adapt=0:keyint=12:open-gop=1", *FADE),
        ("-preset", "slow", "-x264-params", "bframes=0:weightp=2:slices=3", *FADE),
        ("-tune", "zerolatency", "-b:v", "30k", "-x264-params", "intra-refresh=1:keyint=10"),
    ],
    ids=["baseline", "b frames", "weighted", "refreshing"],
)
def test_the_meter_agrees_with_ffmpeg(options):
    stream, meter, means = encode(panning(30), *options), QuantiserMeter(), set()
    for frame in FrameSplitter().feed(stream, 0.0, ends_frame=True):
        meter.see(frame.sequence, frame.parameters, frame.slices)
        means.add(meter.mean)
    traced = traced_quantisers(stream)
    assert means == {fmean(traced[:end][-AVERAGED_FRAMES:]) for end in range(1, len(traced) + 1)}


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.h264"])
def test_every_frame_of_a_file_has_its_quantiser(tmp_path, name):
    if name.endswith("h264"):
        need_gstreamer()
    encode(panning(10), "-qp", "41", "-x264-params", "ipratio=1", to=tmp_path / name)
    assert {frame.quantiser for frame in read_video(tmp_path / name)} == {41}


def test_damaged_headers_give_a_possible_quantiser_or_none():
    rng, frames = random.Random(0), FrameSplitter().feed(encode(panning(4)), 0.0, ends_frame=True)
    for _ in range(2000):
        frame, meter = rng.choice(frames), QuantiserMeter()
        parameters, slices = bytearray(frame.parameters), frame.slices[: rng.randint(4, 40)]
        damaged = rng.choice((parameters, slices))
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        meter.see(frame.sequence, bytes(parameters), slices)
        assert meter.mean is None or 0 <= meter.mean <= COARSEST

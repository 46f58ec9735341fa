"""What a frame costs before any network sees it: python benchmarks/video.py CLIP.mp4

The clip is read by OpenCV, by GStreamer, and re-encoded like the H20T's stream. Needs ffmpeg and GStreamer.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from edge.imaging.box import Box
from edge.video.h264.stream import decode
from edge.video.numbering import FrameNumbering
from edge.video.origins import find_origin
from edge.video.reading import Decoded

H20T_SETTINGS = "intra-refresh=1:keyint=30:bframes=0:repeat-headers=1:bitrate=13800"
cpu_ms: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(stage: str) -> Iterator[None]:
    started_s = time.process_time()
    yield
    cpu_ms[stage].append((time.process_time() - started_s) * 1000)


def imitate_h20t(clip: Path, out: Path) -> None:
    encoding = ["-c:v", "libx264", "-preset", "superfast", "-x264-params", H20T_SETTINGS]
    without_keyframe_or_sei = ["-bsf:v", "filter_units=remove_types=5|6"]
    command = ["ffmpeg", "-v", "error", "-i", str(clip), *encoding, *without_keyframe_or_sei, str(out)]
    subprocess.run(command, check=True)


def measure(label: str, source: str) -> None:
    numbering = FrameNumbering(live=True)
    pictures = (reading for reading in decode(find_origin(source).open()) if isinstance(reading, Decoded))
    cpu_ms.clear()
    while True:
        with timed("decode"):
            decoded = next(pictures, None)
        if decoded is None:
            break
        if decoded.damaged:
            cpu_ms["decode while healing"].append(cpu_ms["decode"].pop())
            continue
        picture = decoded.picture
        with timed("cut and freeze checks"):
            numbering.frame(decoded)
        with timed("whole frame to 512x288"):
            picture.bgr(picture.box, (512, 288))
        with timed("window to 192x192"):
            picture.bgr(Box.around(picture.box.centre, picture.height / 2, picture.height / 2), (192, 192))
    for stage, times in cpu_ms.items():
        print(f"{label:10} {stage:24} {statistics.mean(times):6.2f} CPU ms a frame, over {len(times)}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    clip = Path(sys.argv[1])
    measure("file", str(clip))
    measure("gst: file", f'gst:filesrc location="{clip}"')
    with tempfile.TemporaryDirectory() as folder:
        imitate_h20t(clip, stream := Path(folder) / "h20t.h264")
        measure("raw H.264", str(stream))

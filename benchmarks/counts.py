"""The calls and the bytes of new arrays for each frame, which unlike times are the same on a Jetson.

    python -m benchmarks.counts VIDEO...

The daemon's jobs take turns on one thread, at their usual rates. What a network or the decoder does
inside is not counted.
"""

import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import FrameType

import typer

from edge.bench.markdown import markdown_table
from edge.flight.path import FlightPath
from edge.flight.stages import INSPECT_EVERY_S
from edge.link.address import unused_address
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.publisher import Publisher
from edge.runtime.model import open_model
from edge.video.files import read_video

RATE_FPS = 30
JOBS = "reading", "mask", "inspection", "preview"


@contextmanager
def counting(counts: Counter[str]) -> Iterator[None]:
    def count(_frame: FrameType, event: str, _argument: object) -> None:
        counts[event] += 1
        counts["bytes"] += tracemalloc.get_traced_memory()[1]
        tracemalloc.clear_traces()

    tracemalloc.start()
    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
        tracemalloc.stop()


def rows_of(video: Path, path: FlightPath, preview_fps: float) -> Iterator[list[str]]:
    counts, frames = {job: Counter[str]() for job in JOBS}, read_video(video)
    # Counting is slow, so the frames' clock runs ahead, or each look would seem to come after a gap.
    start_s = time.monotonic() + 3600
    while True:
        with counting(counts["reading"]):
            frame = next(frames, None)
        if frame is None:
            break
        frame = replace(frame, captured_s=start_s + frame.index / RATE_FPS)
        with counting(counts["mask"]):
            path.mask(frame)
        for job, work, period_s in (
            ("inspection", path.inspect, INSPECT_EVERY_S),
            ("preview", path.preview, 1 / preview_fps),
        ):
            if not frame.index % round(RATE_FPS * period_s):
                with counting(counts[job]):
                    work()
    for job, count in counts.items():
        figures = count["call"], count["c_call"], count["bytes"] / 1000
        yield [f"{video.name}, {job}", *(f"{figure / path.masks:.0f}" for figure in figures)]


def main(videos: list[Path]) -> None:
    rows = [["a frame", "Python calls", "calls into C", "kB"]]
    with tempfile.TemporaryDirectory() as folder, open_model() as model, Journal(None) as journal:
        link = LinkConfig(publish=unused_address(Path(folder)))
        with Publisher(link, journal) as publisher:
            for video in videos:
                rows += rows_of(video, FlightPath(model, publisher, lambda _: None), link.preview_fps)
    print(markdown_table(rows))


if __name__ == "__main__":
    typer.run(main)

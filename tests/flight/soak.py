"""The real daemon and the shipped model on an H20T-like stream, with one fault after another.

    python -m tests.flight.soak [--minutes 30] [--width 1920] [--fps 30] [--speed 1]

Fails unless memory, threads and descriptors stay flat, and memory stays under 400 MB.
"""

import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import typer

from edge.demo import CLIP
from edge.flight.record.reader import find_segments, read_record
from edge.link.messages import FindingMessage, MaskMessage
from edge.link.subscriber import Subscriber
from edge.video.files import read_video
from tests.flight.rig import Flight
from tests.video.clips import refreshing
from tests.video.servers import H264Server

MEMORY_LIMIT_MB = 400
FLAT_MB = 10
FAULT_S, CALM_S = 4, 5
QUOTA_MB = 30
LOOP_FRAMES = 128
"""A multiple of the number at which H.264's frame numbers start again."""
VIDEO_FAULTS = "stall", "rubbish", "closed", "lost frames", "frozen", "size change"
OTHER_FAULTS = "slow inference", "heat", "disk hangs", "1970", "stalled subscriber"


class Usage(NamedTuple):
    memory_mb: float
    threads: int
    descriptors: int


def status_of(pid: int, name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def usage_of(pid: int) -> Usage:
    descriptors = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return Usage(status_of(pid, "VmRSS") * 1024 / 1e6, status_of(pid, "Threads"), descriptors)


def streams(clip: Path, width: int, fps: int, speed: int) -> dict[str, list[bytes]]:
    """The clip there and back, renewed once a second with no keyframe, so that it repeats without a gap."""
    height = width * 9 // 32 * 2

    def loop(size: tuple[int, int], pictures: int = LOOP_FRAMES // 2) -> list[bytes]:
        frames = islice(read_video(clip), 0, pictures * speed, speed)
        there = [frame.picture.bgr(frame.picture.box, size) for frame in frames]
        return refreshing(list(islice(cycle(there + there[::-1]), LOOP_FRAMES + 1)), period=fps)[1:]

    return {
        "normal": loop((width, height)),
        "frozen": loop((width, height), pictures=1),
        "size change": loop((width * 3 // 8 * 2, height)),
    }


@contextmanager
def injected(fault: str, flight: Flight, camera: H264Server, clips: dict[str, list[bytes]]) -> Iterator[None]:
    def switch(frames: list[bytes]) -> None:
        camera.frames, camera.skip = frames, 3

    def nothing() -> None:
        pass

    mend: Callable[[], object] = nothing
    if fault in ("stall", "rubbish"):
        camera.fault, mend = fault, lambda: setattr(camera, "fault", None)
    elif fault in clips:
        switch(clips[fault])
        mend = lambda: switch(clips["normal"])  # noqa: E731
    elif fault == "closed":
        camera.close()
        mend = camera.listen
    elif fault == "lost frames":
        mend = lambda: setattr(camera, "skip", 3)  # noqa: E731
    elif fault == "heat":
        flight.set_temperature(98)
        mend = lambda: flight.set_temperature(50)  # noqa: E731
    elif fault == "stalled subscriber":
        mend = Subscriber(flight.config["link"]["publish"]).__exit__
    else:
        flight.plant(fault)
        mend = lambda: flight.mend(fault)  # noqa: E731
    yield
    mend()


def record_lag_s(flight: Flight) -> float:
    """What a pulled battery would cost now."""
    newest_s = flight.heard(MaskMessage)[-1].sent_s
    segments = find_segments(flight.state)[-2:]
    return newest_s - max(message.sent_s for segment in segments for message in read_record(segment))


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} (median), {max(values):.2f} (worst)"


def soak(minutes: float = 30, width: int = 1920, fps: int = 30, speed: int = 1, clip: Path = CLIP) -> None:
    clips = streams(clip, width, fps, speed)
    rounds: list[Usage] = []
    resumed_s, ages_ms, lags_s = defaultdict(list), defaultdict[str, list[float]](list), []
    settings = {
        "model": {"bundle": None, "backend": "onnxruntime"},
        "record": {"video": True, "quota_mb": QUOTA_MB},
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        H264Server(clips["normal"], fps=fps) as camera,
        Flight(Path(folder), camera.source, **settings) as flight,
    ):
        flight.next(MaskMessage)
        end_s, pid = time.monotonic() + minutes * 60, flight.process.pid
        while time.monotonic() < end_s:
            calm = []
            for fault in VIDEO_FAULTS + OTHER_FAULTS:
                with injected(fault, flight, camera, clips):
                    first = len(flight.messages)
                    time.sleep(FAULT_S)
                    ages_ms[fault] += [
                        one.age_ms for one in flight.messages[first:] if isinstance(one, MaskMessage)
                    ]
                mended_s = time.monotonic()
                time.sleep(4 / fps)  # Frames from before the mend may still be on their way.
                resumed_s[fault].append(flight.next(MaskMessage).sent_s - mended_s)
                time.sleep(CALM_S)
                calm.append(usage_of(pid))
                lags_s.append(record_lag_s(flight))
                flight.finding()
            rounds.append(Usage(*map(statistics.median_low, zip(*calm, strict=True))))
            print(
                "round {}: {:.1f} MB, {} threads, {} descriptors".format(len(rounds), *rounds[-1]), flush=True
            )
        peak_mb, stopping_s = status_of(pid, "VmHWM") * 1024 / 1e6, time.monotonic()
        flight.process.terminate()
        status, stop_s = flight.process.wait(), time.monotonic() - stopping_s
        recorded_mb = sum(path.stat().st_size for path in flight.state.glob("flights/*/*")) / 1e6

    masks, findings = flight.heard(MaskMessage), flight.heard(FindingMessage)
    print(
        f"{len(masks)} masks, {sum(bool(one.hub_box) for one in masks)} with a hub; {len(findings)} findings"
    )
    for fault in VIDEO_FAULTS:
        print(f"{fault}: masks resumed in {spread(resumed_s[fault])} s")
    for fault in OTHER_FAULTS:
        print(f"{fault}: mask age {spread(ages_ms[fault])} ms")
    print(f"record: at worst {max(lags_s):.2f} s behind the feed; {recorded_mb:.1f} MB of {QUOTA_MB}")
    print(f"peak memory {peak_mb:.0f} MB; SIGTERM to exit {status} in {stop_s:.2f} s")

    # The first round meets every fault for the first time.
    settled, last = rounds[min(1, len(rounds) - 1)], rounds[-1]
    is_flat = last.memory_mb < settled.memory_mb + FLAT_MB and last[1:] == settled[1:]
    if status or not is_flat or peak_mb > MEMORY_LIMIT_MB or recorded_mb > QUOTA_MB:
        raise SystemExit(f"FAILED: from {settled} to {last}")


if __name__ == "__main__":
    typer.run(soak)

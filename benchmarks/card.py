"""Times `edge segment` on a card of 20 MP photos, against decoding them, and on a large card.

    python -m benchmarks.card DATA [--photos 60] [--large 5000]

DATA holds full-size/ and hubs/. It needs two free cores, and Linux.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Annotated, NamedTuple

import cv2
import numpy as np
import typer

from benchmarks.made_up.bundles import without
from edge.bench.markdown import markdown_table
from edge.runtime.bundle import SHIPPED_BUNDLE, read_bundle
from edge.vision.inspection.judge import JUDGE

ZOOM_SIZE = 5184, 3888
SMALL_SIZE = 640, 480
SENSOR_NOISE_LEVELS = 2
PHOTOS_IN_A_FOLDER = 999
SAMPLE_EVERY_S = 0.1


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float
    memory_mb: float
    """The peaks of the command and of its workers, added up."""


def camera_jpeg(path: Path, size: tuple[int, int]) -> bytes:
    """Noise and quality bring a 20 MP photo to the H20T's 7 MB or so."""
    pixels = cv2.imread(str(path))
    margin = max(0, (pixels.shape[1] - pixels.shape[0] * size[0] // size[1]) // 2)
    pixels = cv2.resize(pixels[:, margin : pixels.shape[1] - margin], size, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).standard_normal(size[::-1], np.float32) * SENSOR_NOISE_LEVELS
    pixels = cv2.add(pixels, cv2.merge([noise.round().astype(np.int8)] * 3), dtype=cv2.CV_8U)
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 95, *sampling])[1].tobytes()


def make_card(folder: Path, jpegs: list[bytes], count: int) -> Path:
    for number, jpeg in zip(range(count), cycle(jpegs)):
        flight, shot = divmod(number, PHOTOS_IN_A_FOLDER)
        path = folder / "DCIM" / f"DJI_{flight:03}" / f"DJI_202606{flight % 28 + 1:02}100000_{shot:04}_Z.JPG"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg + str(number).encode())  # So that none is a copy.
    return folder


def decode(card: Path) -> Timing:
    started_s, cpu_s = time.monotonic(), time.process_time()
    for path in card.rglob("*.JPG"):
        cv2.imread(str(path))
    return Timing(time.monotonic() - started_s, time.process_time() - cpu_s, 0)


def segment(card: Path, out: Path, cores: list[int], *options: str | Path) -> Timing:
    command = ["taskset", "-c", ",".join(map(str, cores)), sys.executable, "-m", "edge", "segment"]
    started_s, before, peaks = time.monotonic(), os.times(), {}
    with subprocess.Popen([*command, card, "--out", out, *options], stdout=subprocess.DEVNULL) as process:
        while process.returncode is None:
            peaks |= _peaks_mb(process.pid)
            try:
                process.wait(SAMPLE_EVERY_S)
            except subprocess.TimeoutExpired:
                continue
    if process.returncode:
        sys.exit(f"edge segment failed on {card}")
    return Timing(time.monotonic() - started_s, sum(os.times()[2:4]) - sum(before[2:4]), sum(peaks.values()))


def _peaks_mb(pid: int) -> dict[int, float]:
    try:
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
        texts = {
            int(each): Path(f"/proc/{each}/status").read_text() for each in [pid, *" ".join(lists).split()]
        }
        return {each: int(text.split("VmHWM:")[1].split()[0]) * 1024 / 1e6 for each, text in texts.items()}
    except (OSError, IndexError):  # One has just ended.
        return {}


def main(
    data: Annotated[Path, typer.Argument(exists=True)],
    photos: Annotated[int, typer.Option(help="How many of 20 MP; 0 for none.")] = 60,
    large: Annotated[int, typer.Option(help="How many small photos the large card has; 0 for none.")] = 5000,
) -> None:
    cv2.setNumThreads(1)
    cores = sorted(os.sched_getaffinity(0))[:2]
    rows = [["", "wall s", "CPU s", "peak MB", ""]]

    def add(what: str, timing: Timing, remark: str = "") -> Timing:
        memory = f"{timing.memory_mb:.0f}" if timing.memory_mb else ""
        rows.append([what, f"{timing.wall_s:.1f}", f"{timing.cpu_s:.1f}", memory, remark])
        return timing

    with tempfile.TemporaryDirectory() as folder:
        scratch, on_all = Path(folder), f"on {len(cores)} cores"
        if photos:
            jpegs = [camera_jpeg(path, ZOOM_SIZE) for path in sorted((data / "full-size").glob("*.jpg"))]
            card = make_card(scratch / "zoom", jpegs, photos)
            decoded = add(f"OpenCV decodes {photos} photos of 20 MP on one core", decode(card))
            one = add("`edge segment` on one core", segment(card, scratch / "one", cores[:1]))
            both = segment(card, scratch / "both", cores)
            ratio, gain = both.wall_s / decoded.wall_s, one.wall_s / both.wall_s
            ratios = f"{ratio:.2f} times decoding's time; {gain:.2f} times as fast as on one core"
            add(f"`edge segment` {on_all}", both, ratios)
            with without(read_bundle(SHIPPED_BUNDLE), JUDGE) as bundle:
                quick = segment(card, scratch / "no-judge", cores, "--model", bundle)
            add(
                "the same without the judge",
                quick,
                f"{quick.wall_s / decoded.wall_s:.2f} times decoding's time",
            )
            if len({(scratch / name / "results.jsonl").read_bytes() for name in ("one", "both")}) > 1:
                sys.exit("the results depend on the number of cores")
        if large:
            jpegs = [camera_jpeg(path, SMALL_SIZE) for path in sorted(data.glob("hubs/val/images/*.jpg"))]
            for count in large // 10, large:
                card, out = make_card(scratch / f"card-{count}", jpegs, count), scratch / f"out-{count}"
                add(f"{count} small photos {on_all}", segment(card, out, cores))
                add("the same again, with nothing left to do", segment(card, out, cores))
    print(markdown_table(rows))


if __name__ == "__main__":
    typer.run(main)

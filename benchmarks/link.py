"""The link's table: hubwatch and ZeroMQ's defaults side by side, on shaped links. Run it as root.

    python benchmarks/link.py FOLDER [--only ROW]...

FOLDER holds images/*.jpg and masks/*.png. Their hubs are shown in turn as 1080p video.
"""

import base64
import json
import pickle
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import cv2
import link_ends
import msgspec
import numpy as np
import typer
from link_ends import FPS, Setup, evidence
from link_radio import Radio, shaped_link
from msgspec.structs import replace

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.link.config import LinkConfig
from edge.link.inbox import FRESH_S
from edge.link.journal import Journal
from edge.link.keys import add_station
from edge.link.messages import decode, encode
from edge.link.publisher import Publisher
from edge.vision.finding import View
from edge.vision.mask import HubMask, union

SIZE = 1920, 1080
SECONDS = 30
FINDINGS = 1000


class End:
    """A process at one end of the radio, and the JSON lines that it has printed."""

    def __init__(self, radio: Radio, place: str, setup: Setup, *command: object) -> None:
        with tempfile.NamedTemporaryFile(dir=setup.folder, delete=False) as out:
            self._path = Path(out.name)
            command = command or (link_ends.__file__, place, msgspec.json.encode(setup).decode())
            self.process = radio.start(place, sys.executable, *command, stdout=out)

    def lines(self, topic: str | None = None, since_s: float = 0.0) -> list[dict[str, Any]]:
        lines = map(json.loads, self._path.read_bytes().split(b"\n")[:-1])
        return [line for line in lines if line.get("topic") == topic and line.get("at_s", 0) >= since_s]

    def started(self) -> "End":
        while not self._path.stat().st_size:
            assert self.process.poll() is None, "an end of the link failed"
            time.sleep(0.1)
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def both_ends(radio: Radio, setup: Setup) -> tuple[End, End]:
    return End(radio, "aircraft", setup).started(), End(radio, "ground", setup).started()


def ages(masks: list[dict[str, Any]]) -> str:
    """Fewer than FPS were sent if the machine was too busy for this benchmark."""
    first, last = masks[0], masks[-1]
    sent_fps = (last["frame"] - first["frame"]) / (
        last["at_s"] - last["age_s"] - first["at_s"] + first["age_s"]
    )
    fps, p95_s = len(masks) / (last["at_s"] - first["at_s"]), np.percentile([m["age_s"] for m in masks], 95)
    return f"age p95 {p95_s:.2f} s, {fps:.0f} of {sent_fps:.0f} masks/s"


def bandwidth(setup: Setup) -> str:
    with shaped_link(2000) as radio:
        _, ground = both_ends(radio, replace(setup, previews=False))
        before, since_s = radio.bytes_down(), time.monotonic()
        time.sleep(SECONDS)
        kbit = (radio.bytes_down() - before) * 8 / 1000 / (time.monotonic() - since_s)
        return f"{kbit:.0f} kbit/s, {ages(ground.lines('mask', since_s))}"


def slow(kbit: int, setup: Setup, round_trip_s: float = 0.06) -> str:
    with shaped_link(kbit, round_trip_s) as radio:
        _, ground = both_ends(radio, setup)
        time.sleep(SECONDS)
        return f"{ages(ground.lines('mask'))}, {len(ground.lines('preview')) / SECONDS:.1f} previews/s"


def slow_with_findings(setup: Setup) -> str:
    with shaped_link(100) as radio:
        _, ground = both_ends(radio, replace(setup, findings=(0, 10)))
        time.sleep(SECONDS)
        return f"{ages(ground.lines('mask'))}, {len(ground.lines('finding'))} of 10 findings"


def outages(connect: bool, setup: Setup) -> str:
    with shaped_link(400) as radio:
        _, ground = both_ends(radio, replace(setup, connect=connect, previews=False))
        waits_s = []
        for extra_s in 0.0, 0.2, 0.4, 0.6:  # So that the link returns at any point between two attempts.
            time.sleep(2)
            radio.outage(10 + extra_s)
            back_s = time.monotonic()
            while not (fresh := [m for m in ground.lines("mask", back_s) if m["age_s"] <= FRESH_S]):
                time.sleep(0.5)
            waits_s.append(fresh[0]["at_s"] - back_s)
        false = sum(mask["fresh"] and mask["age_s"] > FRESH_S for mask in ground.lines("mask"))
        return f"fresh after {min(waits_s):.2f} to {max(waits_s):.2f} s; {false} stale masks pass for fresh"


def stalled(setup: Setup) -> str:
    with shaped_link(4000) as radio:
        aircraft, ground = both_ends(radio, setup)
        End(radio, "ground", setup).started().process.send_signal(signal.SIGSTOP)
        since_s = time.monotonic()
        time.sleep(SECONDS)
        masks = ground.lines("mask", since_s)
        lost = masks[-1]["frame"] - masks[0]["frame"] + 1 - len(masks)
        longest_ms = 1000 * max(line["call_s"] for line in aircraft.lines(since_s=since_s))
        return f"the other: {ages(masks)}, {lost} lost; longest publishing {longest_ms:.0f} ms"


def findings(setup: Setup) -> str:
    journal, keys = Path(setup.folder) / "journal", Path(setup.folder) / "keys/ground.key"
    listen = "-m", "edge", "listen", setup.address, "--keys", keys, "--keep", journal.with_suffix(".jsonl")
    with shaped_link(4000) as radio:
        setup = replace(setup, previews=False, journal=str(journal), findings=(0, FINDINGS))
        aircraft, grounds, made = End(radio, "aircraft", setup).started(), [], 0
        time.sleep(5)
        for _ in range(3):
            grounds.append(End(radio, "ground", setup, *(listen if setup.ours else ())).started())
            time.sleep(4)
            radio.outage(6)
            time.sleep(4)
            aircraft.kill()
            made = len(list(journal.glob("*.json"))) if setup.ours else made + len(aircraft.lines()[::3])
            aircraft = End(radio, "aircraft", replace(setup, findings=(made, FINDINGS))).started()
            time.sleep(4)
            grounds[-1].kill()
            time.sleep(2)
        grounds.append(End(radio, "ground", setup, *(listen if setup.ours else ())).started())
        count = -1
        while count < (count := len(grounds[-1].lines("finding"))):
            time.sleep(10)
    shown = [line for ground in grounds for line in ground.lines("finding")]
    whole = {
        line["frame"] for line in shown if base64.b64decode(line["evidence_jpeg"]) == evidence(line["frame"])
    }
    return (
        f"{len(whole)} of {FINDINGS} shown with their evidence, {len(shown) - len(whole)} repeated or damaged"
    )


def read_scenes(folder: Path) -> list[tuple[PackedPicture, HubMask]]:
    scenes = []
    for path in sorted(folder.glob("masks/*.png")):
        label = cv2.resize(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), SIZE)
        if rings := cv2.findContours(label, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            box = Box(*cv2.boundingRect(max(rings, key=cv2.contourArea)))
            scale = min(1.0, 384 / box.long_side)
            grid = cv2.resize(label[box.slices], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            photo = cv2.resize(cv2.imread(str(folder / "images" / f"{path.stem}.jpg")), SIZE)
            scenes.append((PackedPicture(photo), HubMask(box, cv2.GaussianBlur(grid, (0, 0), 2), 0.987, 1)))
    return scenes


def fidelity(scenes: list[tuple[PackedPicture, HubMask]], folder: str) -> str:
    ious, cpu_ms = [], []
    with (
        Journal(None) as journal,
        Publisher(LinkConfig(publish=f"ipc://{folder}/feed"), journal) as publisher,
    ):
        for picture, hub in scenes:
            for index in range(FPS):
                started_s = time.thread_time()
                message = publisher.mask(Frame(index, picture, time.monotonic()), hub, View((), 6.5))
                cpu_ms.append((time.thread_time() - started_s) * 1000)
            truth, received = union([hub], picture), decode(encode(message)).pixels()
            ious.append(cv2.countNonZero(truth & received) / cv2.countNonZero(truth | received))
    return (
        f"{len(scenes)} hubs: IoU through the wire {np.mean(ious):.3f}, least {min(ious):.3f};"
        f" CPU to publish one {np.median(cpu_ms):.2f} ms, p99 {np.percentile(cpu_ms, 99):.2f} ms"
    )


ROWS: dict[str, Callable[[Setup], str]] = {
    "bandwidth": bandwidth,
    "400kbit": partial(slow, 400),
    "100kbit": partial(slow, 100),
    "100kbit-findings": slow_with_findings,
    "2000kbit": partial(slow, 2000),
    "2000kbit-250ms": partial(slow, 2000, round_trip_s=0.25),
    "100kbit-250ms": partial(slow, 100, round_trip_s=0.25),
    "outage": partial(outages, False),
    "outage-connect": partial(outages, True),
    "findings": findings,
    "stalled": stalled,
}


def main(photos: Path, only: Annotated[list[str] | None, typer.Option(help=", ".join(ROWS))] = None) -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        scenes = read_scenes(photos)
        (Path(folder) / "scenes.pickle").write_bytes(pickle.dumps(scenes))
        add_station(Path(folder) / "keys", "ground")
        print(fidelity(scenes, folder), "\n\n| row | hubwatch | ZeroMQ's defaults |\n|---|---|---|")
        for name in only or ROWS:
            ours, defaults = pool.map(ROWS[name], [Setup(True, folder), Setup(False, folder)])
            print(f"| {name} | {ours} | {defaults} |", flush=True)


if __name__ == "__main__":
    typer.run(main)

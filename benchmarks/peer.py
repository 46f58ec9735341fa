"""hubwatch beside Ultralytics YOLO26n-sem, in one run, on the same cores and runtime. Of speed only.

python -m benchmarks.peer --val SPLIT VIDEO...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
import typer

from benchmarks.made_up.bundles import without
from edge.bench.figures import Trial
from edge.bench.markdown import markdown_table
from edge.bench.metering import MeteredRunner
from edge.bench.table import setting
from edge.bench.trials import Benchmark
from edge.console import new_app, run_app
from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture
from edge.options import Backend, ModelOption
from edge.runtime.model import Model, open_model
from edge.runtime.onnx_runner import OnnxRunner
from edge.scoring.labels import Sample, read_split
from edge.scoring.metrics import evaluate
from edge.vision.follower import Follower
from edge.vision.inspection.detector import INSPECT
from edge.vision.inspection.judge import JUDGE
from edge.vision.segmenter import Segmenter
from export.from_torch import trace
from train.checkpoint import load_network
from train.design import Design
from train.network.hubnet import HubNet
from train.torch_runner import torch_segmenter

ULTRALYTICS = "ultralytics==8.4.190"
PEER_SIZE = 640, 384
RATE_FPS = 30
FRAMES_A_PHOTO = 30
PANS_PX = {"panning": 8, "still": 0}
PAPER_RUNS = 7


def make_venv(folder: Path) -> None:
    """With our versions of what both sides use. Ultralytics' own list would bring a second OpenCV."""
    shared = ["numpy", "onnx", "onnxruntime", "opencv-python-headless", "torch"]
    packages = [f"{name}=={version(name).partition('+')[0]}" for name in shared]
    packages += ["matplotlib", "onnxslim", "pillow", "polars", "psutil", "pyyaml", "requests", "scipy"]
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for arguments in packages, ["--no-deps", "torchvision", "ultralytics-thop", ULTRALYTICS]:
        subprocess.run([folder / "bin" / "pip", "install", *arguments], stdout=sys.stderr, check=True)


def time_peer(venv: Path, videos: list[Path]) -> dict[str, Any]:
    if not any(venv.glob("lib/*/site-packages/ultralytics")):
        make_venv(venv)
    script = Path(__file__).resolve().with_name("peer_yolo.py")
    command = [venv.absolute() / "bin" / "python", script, *(video.absolute() for video in videos)]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": folder}
        subprocess.run(command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL, check=True)
        peer = json.loads(Path(folder, "peer.json").read_text())
    if peer["versions"]["onnxruntime"] != version("onnxruntime"):
        raise HubwatchError(f"{venv} has another onnxruntime than ours: remove it, to have it made anew.")
    return peer


def decode_ms(video: Path) -> float:
    """OpenCV to BGR alone on one thread: CPU time a frame, flat out, the better of two passes."""

    def once_ms() -> float:
        capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        before_s, frames = time.process_time(), 0
        while capture.read()[0]:
            frames += 1
        return (time.process_time() - before_s) * 1000 / frames

    return min(once_ms(), once_ms())


def searching_ms(model: Model, samples: list[Sample], pan_px: int) -> float:
    """The networks' time a frame over hub-free photos, each shown as video that pans `pan_px` a frame."""
    runners = {name: MeteredRunner(runner) for name, runner in model.runners.items()}
    frames = 0
    for picture, mask in (sample.read() for sample in samples):
        follower = Follower(Segmenter(runners, model.hub_class))
        for frame in range(0 if mask.any() else FRAMES_A_PHOTO):
            follower.step(PackedPicture(np.roll(picture.pixels, frame * pan_px, 1)), frame / RATE_FPS)
            frames += 1
    if not frames:
        raise HubwatchError("The split has no hub-free photo to time the search on: give another --val.")
    return sum(runner.cpu_s for runner in runners.values()) * 1000 / frames


def paper_ms() -> float:
    runner = MeteredRunner(OnnxRunner(trace(HubNet(Design("paper")), PEER_SIZE).SerializeToString()))
    times_s = []
    for _ in range(PAPER_RUNS):
        runner.cpu_s = 0.0
        runner.infer()
        times_s.append(runner.cpu_s)
    return statistics.median(times_s) * 1000


Row = list[str]
"""What is measured, ours, the other's, and how they compare."""


def faster(what: str, ours_ms: float, other_ms: float) -> Row:
    return [what, f"{ours_ms:.2f} ms", f"{other_ms:.1f} ms", f"{other_ms / ours_ms:.1f}x faster"]


def against_decoding(what: str, ours_ms: float, decode: float) -> Row:
    return [f"{what}, against decoding", f"{ours_ms:.2f} ms", f"{decode:.2f} ms", f"{ours_ms / decode:.2f}x"]


def video_rows(trial: Trial, peer_ms: float, peer_fps: float, paper: float, decode: float) -> list[Row]:
    flat_out, paced = trial.flat_out, trial.paced
    passes, p50, p99 = flat_out.passes.items(), paced.latency_ms.p50, paced.latency_ms.p99
    networks_ms = sum(use.cpu_ms_per_frame for name, use in passes if name not in (INSPECT, JUDGE))
    rates = f"{flat_out.fps:.0f} FPS", f"{peer_fps:.1f} FPS", f"{flat_out.fps / peer_fps:.1f}x faster"
    return [
        faster("segmentation networks a frame, against the peer's", networks_ms, peer_ms),
        ["file to mask, against its predict loop", *rates],
        faster("segmentation networks a frame, against `paper`", networks_ms, paper),
        against_decoding("all CPU a frame", paced.cpu_ms.total, decode),
        against_decoding("our own decoding", paced.cpu_ms.decode, decode),
        against_decoding("all networks, inspection's too", paced.cpu_ms.networks, decode),
        against_decoding("CPU outside decoding and networks", paced.cpu_ms.rest, decode),
        ["paced: frames dropped", f"{paced.offered - paced.received} of {paced.offered}", "", ""],
        ["paced: p99 latency, against the median", f"{p99:.1f} ms", f"{p50:.1f} ms", f"{p99 / p50:.1f}x"],
    ]


def accuracy_row(model: Model, samples: list[Sample], paper: Path) -> Row:
    segmenters = Segmenter(model.runners, model.hub_class), torch_segmenter(*load_network(paper))
    return ["hub IoU, against `paper`", *(f"{evaluate(one, samples).hub_iou:.3f}" for one in segmenters), ""]


def print_rows(heading: str, rows: list[Row]) -> None:
    print("\n" + markdown_table([[heading, "ours", "other", "result"], *rows]))


def compare(
    videos: Annotated[list[Path], typer.Argument(exists=True, help="Clips with a hub in view.")],
    val: Annotated[Path, typer.Option(help="A labelled split, with some hub-free photos.")],
    venv: Annotated[Path, typer.Option(help="The peer's own; made if it is missing.")] = Path(".venv-peer"),
    paper: Annotated[Path | None, typer.Option(help="A trained `paper` checkpoint, for its IoU.")] = None,
    model: ModelOption = None,
) -> None:
    samples = read_split(val)
    peer, paper_time_ms = time_peer(venv, videos), paper_ms()
    with open_model(model, Backend.ONNXRUNTIME) as opened, without(opened.bundle, JUDGE) as no_judge:
        for video, peer_fps in zip(videos, peer["fps"], strict=True):
            for title, bundle in ("", opened.bundle.folder), (", without the judge", no_judge):
                report = Benchmark(video, bundle, Backend.ONNXRUNTIME, rate_fps=RATE_FPS).measure()
                if video is videos[0] and not title:
                    print(*setting(report).splitlines()[:-1], sep="\n")
                    print(f"- Peer: YOLO26n-sem, Ultralytics {peer['versions']['ultralytics']}")
                (trial,), run = report.trials, report.trials[0].flat_out
                rows = video_rows(trial, peer["network_ms"], peer_fps, paper_time_ms, decode_ms(video))
                print_rows(f"{video.name}{title}: a hub in {run.with_hub} of {run.received} frames", rows)
                for warning in trial.paced.warnings:
                    print(f"\nNote: {warning}")
        rows = [
            faster(f"no hub, {name}: networks", searching_ms(opened, samples, pan_px), peer["network_ms"])
            for name, pan_px in PANS_PX.items()
        ]
        print_rows(f"{val.name} photos", rows + ([accuracy_row(opened, samples, paper)] if paper else []))


if __name__ == "__main__":
    app = new_app("")
    app.command(help=__doc__)(compare)
    run_app(app)

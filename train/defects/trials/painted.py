"""Defects painted on hubs that were not trained on, and sent through H.264."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import msgspec
import numpy as np
from numpy.random import Generator

from edge.imaging.box import Box
from edge.imaging.picture import Pixels
from edge.video.files import read_video
from edge.vision.finding import FindingKind
from edge.vision.pipeline import Pipeline
from train.defects.decal import apply_decal
from train.defects.painter import crack, paint_decal
from train.defects.trials.matching import match, share
from train.defects.trials.photos import clean_samples
from train.scenes.clip import video_encoder
from train.scenes.flyby import FlightPlan
from train.scenes.scene import render_scene

SIZE = (640, 640)
KBIT_PER_S = round(8000 * SIZE[0] * SIZE[1] / (1920 * 1080))
"""As many bits for each pixel as 8 Mbit/s gives 1080p."""
SHOT_FRAMES = 5
UNSEEN_SEEDS = range(100_000, 100_040)
DEFECT_OF_HUB = (0.1, 0.22)
CRACK_WIDTHS_PX = (0.5, 1, 1.5, 2, 3)
CRACK_LENGTH_PX = 60
SMALL_SIZES_PX = (12, 16, 20, 28)

Hub = tuple[Pixels, Pixels]
Painter = Callable[[int, Generator], Pixels]


class Shot(msgspec.Struct):
    group: str
    kind: FindingKind
    box: Box


def painted_trials(data: Path, footage: Path, pipeline: Pipeline) -> Iterator[str]:
    video, truths = footage / "painted.mp4", footage / "painted.json"
    if not truths.exists():
        truths.write_bytes(msgspec.json.encode(_film(_painted_hubs(data), video)))
    shots = msgspec.json.decode(truths.read_bytes(), type=list[Shot])
    tallies = {shot.group: np.zeros(3, int) for shot in shots}
    for shot, frame in zip(shots, islice(read_video(video), SHOT_FRAMES - 1, None, SHOT_FRAMES), strict=True):
        findings = pipeline.still(frame).findings
        hit = match([shot.box], [finding.box for finding in findings])
        tallies[shot.group] += (1, bool(hit), bool(hit) and findings[hit[0]].kind is shot.kind)
    for group, (total, found, named) in tallies.items():
        yield f"{group}: found {share(found, total)}, right kind {share(named, found)}"


def _painted_hubs(data: Path) -> Iterator[tuple[Shot, Pixels]]:
    rng = np.random.default_rng(1)
    samples = [sample.read() for sample in clean_samples(data) if sample.site == "iliad"]
    photos = [(picture.pixels, mask) for picture, mask in samples if mask.shape[::-1] == SIZE]
    renders = [render_scene(seed, SIZE, hub_px=rng.uniform(150, 450), clean=True) for seed in UNSEEN_SEEDS]
    for group, hubs in (("painted on photos", photos), ("painted on renders", renders)):
        for hub in hubs:
            hub_px = max(max(cv2.boundingRect(piece)[2:]) for piece in _outlines(hub[1]))
            for kind in FindingKind:
                size_px = max(24, round(hub_px * rng.uniform(*DEFECT_OF_HUB)))
                yield _paint(group, hub, kind, partial(paint_decal, kind), size_px, rng)
    for width_px in CRACK_WIDTHS_PX:
        for hub in photos[:20]:
            painter = partial(crack, width_px=width_px)
            yield _paint(f"cracks {width_px} px wide", hub, FindingKind.CRACK, painter, CRACK_LENGTH_PX, rng)
    for size_px in SMALL_SIZES_PX:
        for hub, kind in zip(photos, list(FindingKind) * 8, strict=False):
            yield _paint(f"defects under {size_px} px", hub, kind, partial(paint_decal, kind), size_px, rng)


def _outlines(mask: Pixels) -> list[Pixels]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _paint(
    group: str, hub: Hub, kind: FindingKind, painter: Painter, size_px: int, rng: Generator
) -> tuple[Shot, Pixels]:
    """One defect, anywhere that it fits on the hub."""
    bgr, mask = hub[0].copy(), hub[1]
    depth = cv2.distanceTransform(np.pad(mask[1:-1, 1:-1], 1), cv2.DIST_L2, 3)
    y, x = rng.choice(np.argwhere(depth >= min(size_px / 2, depth.max())))
    change = apply_decal(bgr, painter(size_px, rng), (float(x), float(y)), mask)
    return Shot(group, kind, Box(*cv2.boundingRect((change > change.max() // 4).astype(np.uint8)))), bgr


def _film(painted: Iterator[tuple[Shot, Pixels]], path: Path) -> list[Shot]:
    """Each picture drifts into place under sensor noise, at a constant bit rate."""
    noise = np.random.default_rng(2).normal(0, 2, (SHOT_FRAMES, SIZE[1], SIZE[0], 3)).astype(np.int16)
    rate = f"-b:v {KBIT_PER_S}k -maxrate {KBIT_PER_S}k -bufsize {KBIT_PER_S // 4}k"
    options = f"-c:v libx264 -preset veryfast -tune zerolatency {rate} -pix_fmt yuv420p"
    shots = []
    with video_encoder(path, FlightPlan(size=SIZE, fps=30), "bgr24", options) as write:
        for shot, bgr in painted:
            shots.append(shot)
            for left in reversed(range(SHOT_FRAMES)):
                drift = np.array([[1, 0, 1.3 * left], [0, 1, 0.6 * left]])
                moved = cv2.warpAffine(bgr, drift, SIZE, borderMode=cv2.BORDER_REFLECT)
                write(cv2.add(moved, noise[left], dtype=cv2.CV_8U))
    return shots

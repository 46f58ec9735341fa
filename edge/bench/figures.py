"""What a benchmark finds. `BenchReport` is the layout of its JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

FORMAT = 1


class Spread(msgspec.Struct, frozen=True):
    """Of every sample: none is clipped or left out, and each percentile is one of them."""

    count: int
    mean: float
    p50: float
    p95: float
    p99: float
    max: float

    @classmethod
    def of(cls, samples: Sequence[float]) -> Spread:
        ranks = np.sort(samples)[[-(-len(samples) * percent // 100) - 1 for percent in (50, 95, 99, 100)]]
        return cls(len(samples), *(round(float(value), 3) for value in (np.mean(samples), *ranks)))


class Cpu(msgspec.Struct, frozen=True):
    """The daemon's CPU time, over all its threads, for each frame that it segmented."""

    total: float
    decode: float
    """The decoding thread's, while it decodes and converts colours."""
    networks: float
    rest: float


class PassUse(msgspec.Struct, frozen=True):
    size: tuple[int, int]
    runs: int
    cpu_ms_per_frame: float


class Onboard(msgspec.Struct, frozen=True, kw_only=True):
    """What the daemon's process measures."""

    started_s: float
    """When the video was opened, on the monotonic clock."""
    model: str
    backend: str
    precision: str
    gpu: dict[str, Any] | None
    decoder: str
    size: tuple[int, int]
    offered: int
    segmented: int
    dropped: int
    cpu_ms: Cpu
    passes: dict[str, PassUse]
    stages_ms: dict[str, Spread]
    """Waiting is for the decoder or the segmenter, and has the check for cuts. Network has the copies to and
    from a GPU. Publish traces the outline, sends it, and hands it to the record and to inspection."""
    memory_mb: float | None
    """The peak resident size, which may leave out what CUDA holds."""
    record_bytes: int


class HealthSample(msgspec.Struct, frozen=True):
    """One health report, which covers about a second."""

    at_s: float
    fps: float
    temperature_c: float | None
    power_w: float | None
    throttled: bool


class BenchRun(Onboard, frozen=True, kw_only=True):
    """With what the subscriber measures."""

    rate_fps: float | None
    seconds: float
    received: int
    with_hub: int
    findings: int
    fps: float
    latency_ms: Spread
    link_kbit_s: dict[str, float]
    """The messages' own bytes, by topic."""
    timeline: list[HealthSample]
    warnings: list[str]


class Accuracy(msgspec.Struct, frozen=True):
    pictures: int
    hub_iou: float
    miou: float
    f1: float
    false_hubs: int
    hub_free: int


class Trial(msgspec.Struct):
    """One precision."""

    flat_out: BenchRun
    paced: BenchRun
    accuracy: Accuracy | None = None


class Machine(msgspec.Struct, frozen=True):
    name: str
    cores: int
    power_mode: str | None
    versions: dict[str, str]


class BenchReport(msgspec.Struct, frozen=True):
    """The first three figures are those of the first trial."""

    fps: float
    """Flat out."""
    cpu_ms_per_frame: float
    """Paced, as inspection, previews and the record cost their share only at the camera's rate."""
    latency_ms: Spread
    """Paced."""
    source: str
    machine: Machine
    trials: list[Trial]
    format: int = FORMAT

    @classmethod
    def of(cls, source: str, machine: Machine, trials: list[Trial]) -> BenchReport:
        flat_out, paced = trials[0].flat_out, trials[0].paced
        return cls(flat_out.fps, round(paced.cpu_ms.total, 3), paced.latency_ms, source, machine, trials)

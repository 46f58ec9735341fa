"""The subscriber's side of a run: it starts the daemon and times what arrives."""

import subprocess
import sys
import tempfile
import time
from array import array
from collections import Counter
from pathlib import Path

import msgspec

from edge.bench.aircraft import BenchPlan
from edge.bench.figures import BenchRun, HealthSample, Onboard, Spread
from edge.errors import HubwatchError
from edge.link.address import unused_address
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message, encode
from edge.link.subscriber import Subscriber

QUIET_S = 0.1


def measure_run(plan: BenchPlan) -> BenchRun:
    arrivals = _Arrivals()
    with tempfile.TemporaryDirectory(prefix="hubwatch-") as folder:
        answer, address = Path(folder, "onboard.json"), unused_address(Path(folder))
        encoded_plan = msgspec.json.encode(plan).decode()
        command = [sys.executable, "-m", "edge.bench.aircraft", encoded_plan, folder, str(answer), address]
        # In a session of its own, so that Ctrl-C reaches us alone. Its prints must not spoil our JSON.
        with (
            Subscriber(address) as subscriber,
            subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as daemon,
        ):
            try:
                while (received := subscriber.receive(QUIET_S)) or daemon.poll() is None:
                    if received:
                        arrivals.add(received.message, time.monotonic())
            finally:
                daemon.kill()
        if not answer.exists():
            raise HubwatchError(f"The daemon ended with status {daemon.returncode} before the run was over.")
        onboard = msgspec.json.decode(answer.read_bytes(), type=Onboard | str)
    if isinstance(onboard, str):
        raise HubwatchError(onboard)
    return arrivals.run(onboard, plan.playing.rate_fps)


class _Arrivals:
    """Both ends read one monotonic clock, so no estimate of the aircraft's is needed."""

    def __init__(self) -> None:
        self._latency_ms, self._link_ms = array("f"), array("f")
        self._bytes: Counter[str] = Counter()
        self._health: list[HealthMessage] = []
        self._with_hub = self._findings = 0
        self._last_mask_s = 0.0

    def add(self, message: Message, now_s: float) -> None:
        self._bytes[message.topic] += len(encode(message))
        if isinstance(message, MaskMessage):
            self._latency_ms.append((now_s - message.captured_s) * 1000)
            self._link_ms.append(max(0.0, now_s - message.sent_s) * 1000)
            self._with_hub += message.hub_box is not None
            self._last_mask_s = now_s
        elif isinstance(message, HealthMessage):
            self._health.append(message)
        self._findings += isinstance(message, FindingMessage)

    def run(self, onboard: Onboard, rate_fps: float | None) -> BenchRun:
        received = len(self._latency_ms)
        if not received:
            raise HubwatchError("No mask reached the subscriber: try a longer video.")
        seconds = self._last_mask_s - onboard.started_s
        if rate_fps:  # The last frame's turn counts in full.
            seconds = max(seconds, onboard.offered / rate_fps)
        warnings = list(dict.fromkeys(warning for health in self._health for warning in health.warnings))
        if withheld := onboard.offered - onboard.dropped - onboard.segmented:
            warnings.append(f"{withheld} frames were withheld as damaged or frozen.")
        measured_onboard = msgspec.structs.asdict(onboard)
        measured_onboard["stages_ms"] = onboard.stages_ms | {"link": Spread.of(self._link_ms)}
        return BenchRun(
            **measured_onboard,
            rate_fps=rate_fps,
            seconds=round(seconds, 3),
            received=received,
            with_hub=self._with_hub,
            findings=self._findings,
            fps=round(received / seconds, 2),
            latency_ms=Spread.of(self._latency_ms),
            link_kbit_s={topic: round(size / 125 / seconds, 1) for topic, size in self._bytes.items()},
            timeline=self._timeline(onboard.started_s),
            warnings=warnings,
        )

    def _timeline(self, started_s: float) -> list[HealthSample]:
        """The reports whose second lay wholly within the run."""
        return [
            HealthSample(
                round(health.sent_s - started_s, 1),
                health.fps,
                health.temperature_c,
                health.power_w,
                bool(health.throttled),
            )
            for health in self._health
            if started_s + 1.3 < health.sent_s < self._last_mask_s
        ]

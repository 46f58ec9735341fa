"""The flight path, keeping the times of every frame and the CPU time of every network."""

import time
from array import array
from collections import defaultdict
from collections.abc import Callable

from edge.flight.path import FlightPath
from edge.flight.stage_times import StageTimes
from edge.imaging.frame import Frame
from edge.link.messages import MaskMessage, Message
from edge.link.publisher import Publisher
from edge.runtime.model import Model
from edge.runtime.runner import Logits, Runner


class MeteredRunner:
    def __init__(self, runner: Runner) -> None:
        self._runner, self.picture = runner, runner.picture
        self.runs, self.cpu_s = 0, 0.0

    def infer(self) -> Logits:
        before_s = time.thread_time()
        logits = self._runner.infer()
        self.cpu_s += time.thread_time() - before_s
        self.runs += 1
        return logits


class KeptTimes(StageTimes):
    def __init__(self) -> None:
        super().__init__()
        self.all_ms: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))

    def add(self, **seconds: float) -> None:
        super().add(**seconds)
        for stage, time_s in seconds.items():
            self.all_ms[stage].append(time_s * 1000)


class MeteredPath(FlightPath):
    times: KeptTimes

    def __init__(self, model: Model, publisher: Publisher, record: Callable[[Message], None]) -> None:
        self.runners = {name: MeteredRunner(runner) for name, runner in model.runners.items()}
        model.runners = dict(self.runners)
        super().__init__(model, publisher, record)
        self.times = KeptTimes()
        for runner in self.runners.values():  # Leaves out the run that warmed it.
            runner.runs, runner.cpu_s = 0, 0.0

    def mask(self, frame: Frame, inspecting: bool = True) -> MaskMessage:
        waited_ms = (time.monotonic() - frame.captured_s) * 1000 - frame.decode_ms
        self.times.all_ms["waiting"].append(max(0.0, waited_ms))
        return super().mask(frame, inspecting)

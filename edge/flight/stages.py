"""The daemon's working threads: masks as fast as frames come, and beside them the jobs that give way."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

from edge.flight.config import Config
from edge.flight.guidance import Guidance
from edge.flight.path import FlightPath, tune_process
from edge.flight.record.recorder import Recorder
from edge.flight.shedding import Shed, Shedder
from edge.flight.watchdog import Watchdog
from edge.link.messages import Message
from edge.link.publisher import Publisher
from edge.runtime.model import Model, open_model
from edge.runtime.runner import Logits, Runner
from edge.video.source import VideoSource

Endings = SimpleQueue[BaseException | None]
"""Reasons for the daemon to end: a failure, or None for a signal or the end of a file."""

INSPECT_EVERY_S = 0.2
LONGEST_WAIT_S = 0.5
LOADING_PATIENCE_S = 4 * 3600
"""Engine builds take minutes, and have time limits of their own."""
VIDEO_PATIENCE_FACTOR = 2
"""A decoder may rightly wait some seconds for the network."""
SUBSCRIBER_WAIT_S, OTHER_SUBSCRIBERS_WAIT_S = 1.0, 0.2


def await_subscribers(publisher: Publisher) -> None:
    """A recording waits a moment, so that those already listening miss none of it."""
    if publisher.wait_for_subscriber(SUBSCRIBER_WAIT_S):
        time.sleep(OTHER_SUBSCRIBERS_WAIT_S)


class WatchedRunner:
    """Each run is progress, since on a slow computer one look can outlast the watchdog's patience."""

    def __init__(self, runner: Runner, count_turn: Callable[[], None]) -> None:
        self._runner, self.picture, self._count_turn = runner, runner.picture, count_turn

    def infer(self) -> Logits:
        self._count_turn()
        return self._runner.infer()


class Stages:
    def __init__(
        self,
        config: Config,
        source: VideoSource,
        publisher: Publisher,
        recorder: Recorder,
        endings: Endings,
        make_path: Callable[..., FlightPath] = FlightPath,
    ) -> None:
        self._config, self._source, self._endings = config, source, endings
        self._publisher, self._recorder, self._make_path = publisher, recorder, make_path
        self._stopping = threading.Event()
        self._turns: dict[str, int] = {}
        self.shedder, self.watchdog = Shedder(config.limits), Watchdog(config.limits.stuck_s)
        self.guidance = Guidance()
        self.model: Model | None = None
        self.path: FlightPath | None = None
        self.watchdog.watch("link", lambda: publisher.progress_s)
        self._thread = self._start("masks", self._fly, LOADING_PATIENCE_S)

    def stop(self, within_s: float) -> bool:
        """Whether they all stopped."""
        self._stopping.set()
        self._thread.join(within_s)
        return not self._thread.is_alive()

    def _fly(self) -> None:
        wanted = self._config.model
        with open_model(
            wanted.bundle, wanted.backend, wanted.precision, wanted.threads, self._stopping
        ) as model:
            model.runners = {
                name: WatchedRunner(one, self._count_turn) for name, one in model.runners.items()
            }
            path = self._make_path(model, self._publisher, self._published)
            self._start_video()
            self.model, self.path = model, path
            jobs = [self._start_job("inspection", path.inspect, INSPECT_EVERY_S)]
            if preview_fps := self._config.link.preview_fps:
                jobs.append(self._start_job("preview", path.preview, 1 / preview_fps))
            try:
                self._segment(path)
            finally:  # The model must outlive the jobs that use it.
                self._stopping.set()
                self.watchdog.forget("video")
                for job in jobs:
                    while job.is_alive():  # If it is stuck, its own watch says so.
                        job.join(LONGEST_WAIT_S)
                        self._count_turn()
            path.finish(self._source.ended)
        self._endings.put(None)

    def _published(self, message: Message) -> None:
        self._recorder.add(message)
        self.guidance.hear(message)

    def _segment(self, path: FlightPath) -> None:
        while not (self._stopping.is_set() or self._source.ended):
            if frame := self._source.take(timeout_s=0.1):
                path.mask(frame, inspecting=self.shedder.level is not Shed.PAUSED)
            self._count_turn()

    def _start_video(self) -> None:
        tune_process()
        if not self._source.live:
            await_subscribers(self._publisher)
        self._source.start()
        patience_s = VIDEO_PATIENCE_FACTOR * self._config.limits.stuck_s
        self.watchdog.watch("video", lambda: self._source.progress_s, patience_s)
        self._watch("masks")

    def _start_job(self, name: str, job: Callable[[], None], period_s: float) -> threading.Thread:
        def repeat() -> None:
            rested_from_s, cost_s, wait_s = time.monotonic(), 0.0, 0.0
            while not self._stopping.wait(min(wait_s, LONGEST_WAIT_S)):
                self._count_turn()
                started_s = time.monotonic()
                wait_s = rested_from_s + self.shedder.rest_s(period_s, cost_s) - started_s
                if wait_s <= 0:
                    job()
                    rested_from_s = time.monotonic()
                    cost_s = rested_from_s - started_s

        return self._start(name, repeat)

    def _start(
        self, name: str, work: Callable[[], None], patience_s: float | None = None
    ) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except BaseException as failure:
                self._endings.put(failure)
            self.watchdog.forget(name)

        self._turns[name] = 0
        self._watch(name, patience_s)
        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        return thread

    def _count_turn(self) -> None:
        self._turns[threading.current_thread().name] += 1

    def _watch(self, name: str, patience_s: float | None = None) -> None:
        self.watchdog.watch(name, lambda: self._turns[name], patience_s)

"""Health: once a second with or without video, and at once when the state changes."""

import logging
import time

from msgspec.structs import replace

from edge.flight.controller import Controller
from edge.flight.notify import notify
from edge.flight.record.recorder import Recorder
from edge.flight.sensors import Sensors
from edge.flight.shedding import Shed
from edge.flight.stages import Stages
from edge.link.journal import Journal
from edge.link.messages import HealthMessage, State
from edge.link.publisher import Publisher
from edge.version import __version__
from edge.video.source import VideoSource
from edge.video.status import VideoState, VideoStatus
from edge.video.telemetry.receiver import TelemetryReceiver
from edge.vision.inspection.detector import kinds_searched

log = logging.getLogger(__name__)

REPORT_EVERY_S = 1.0
STATES = {
    VideoState.PLAYING: State.RUNNING,
    VideoState.ENDED: State.RUNNING,  # Its last frame is still being worked on.
    VideoState.DAMAGED: State.DAMAGED_VIDEO,
    VideoState.FROZEN: State.FROZEN_VIDEO,
}
SHED_WORDS = {Shed.SLOWED: "slowed", Shed.PAUSED: "paused"}


class Health:
    def __init__(
        self,
        stages: Stages,
        source: VideoSource,
        publisher: Publisher,
        recorder: Recorder,
        journal: Journal,
        greeting: str,
        telemetry: TelemetryReceiver | None = None,
        controller: Controller | None = None,
    ) -> None:
        """`greeting` is logged once the model is open, so that a failed start says only why it failed."""
        self._greeting, self._telemetry, self._controller = greeting, telemetry, controller
        self._stages, self._source, self._publisher, self._recorder = stages, source, publisher, recorder
        self._journal, self._sensors = journal, Sensors()
        self._figures = HealthMessage(state="")
        self._sent = HealthMessage(state="")
        self._measured_s = self._due_s = time.monotonic()
        self._masks = self._dropped = 0

    def tick(self) -> None:
        video, now_s = self._source.status(), time.monotonic()
        if is_due := now_s >= self._due_s:
            self._due_s = max(self._due_s + REPORT_EVERY_S, now_s + REPORT_EVERY_S / 2)
            self._figures = self._measure(video, now_s)
        health = self._describe(video)
        if is_due or (health.state, health.video) != (self._sent.state, self._sent.video):
            self._send(health)

    def say_stopped(self, reason: str) -> None:
        health = self._describe(self._source.status())
        self._publish(replace(health, state=State.STOPPED, detail=reason))

    def _measure(self, video: VideoStatus, now_s: float) -> HealthMessage:
        """The figures of the last second, which also decide what gives way."""
        path, readings = self._stages.path, self._sensors.read()
        masks = (path.masks if path else 0) - self._masks
        dropped, elapsed_s = video.dropped - self._dropped, now_s - self._measured_s
        self._masks, self._dropped, self._measured_s = self._masks + masks, video.dropped, now_s
        self._stages.shedder.update(readings.temperature_c, dropped / max(1, masks + dropped))
        stage_ms = path.times.take_means_ms() if path else {}
        return HealthMessage(
            state="",
            fps=round(masks / elapsed_s, 1) if masks else 0.0,
            stage_ms={stage: round(time_ms, 2) for stage, time_ms in stage_ms.items()},
            temperature_c=readings.temperature_c,
            power_w=readings.power_w,
            throttled=readings.throttled,
        )

    def _describe(self, video: VideoStatus) -> HealthMessage:
        model, shedder, problem = self._stages.model, self._stages.shedder, self._recorder.problem
        shedding = (
            shedder.level and f"Inspection and preview are {SHED_WORDS[shedder.level]}: {shedder.cause}."
        )
        health = replace(
            self._figures,
            release=__version__,
            state=State.STARTING,
            detail="Loading the model. On a Jetson the first start builds its engines, which takes minutes.",
            recording=self._recorder.recording,
            disk_free_mb=self._recorder.disk_free_mb,
            shed=("preview", "inspection") if shedder.level else (),
            warnings=tuple(text for text in (model and model.notice, problem, shedding) if text),
        )
        if not model:
            return health
        return replace(
            health,
            state=STATES.get(video.state, State.NO_VIDEO),
            detail=video.detail,
            warnings=(
                *health.warnings,
                *filter(None, [video.warning, self._telemetry and self._telemetry.problem]),
            ),
            video=video.state.value,
            decoder=video.decoder,
            frames=video.decoded,
            dropped_frames=video.dropped,
            damaged_frames=video.damaged,
            model=model.name,
            kinds=kinds_searched(model.bundle),
            backend=model.backend.value,
            precision=model.precision.value,
        )

    def _send(self, health: HealthMessage) -> None:
        if health.model != self._sent.model:
            log.info("Model: %s on %s, %s", health.model, health.backend, health.precision)
            log.info("%s", self._greeting)
        if health.video != self._sent.video:
            log.info("Video: %s", health.detail)
        for warning in set(health.warnings) - set(self._sent.warnings):
            log.warning("%s", warning)
        self._publish(health)

    def _publish(self, health: HealthMessage) -> None:
        faults = {
            "NOT RECORDING": self._recorder.problem,
            "FINDINGS NOT SAVED": self._journal.fault,
            "INSPECTION SLOWED": health.state == State.RUNNING and self._stages.shedder.level is Shed.SLOWED,
            "NO POSITION": health.model and self._telemetry and self._telemetry.problem,
        }
        line = self._stages.guidance.line(health, list(filter(faults.get, faults)), time.monotonic())
        self._sent = replace(health, status_line=line)
        health = self._publisher.health(self._sent)
        if health.utc_s:
            self._recorder.set_clock(health.utc_s - health.sent_s)
        self._recorder.add(health)
        if self._controller:
            self._controller.show(line)
        notify(f"STATUS={line} ({health.fps:.0f} FPS. {health.detail})")

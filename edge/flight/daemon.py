"""Starts the daemon's parts, watches over them, and ends them."""

import logging
import os
import signal
import threading
import traceback
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from queue import Empty

from edge.errors import HubwatchError
from edge.flight.config import Config
from edge.flight.controller import Controller
from edge.flight.health import Health
from edge.flight.notify import notify
from edge.flight.record.recorder import Recorder
from edge.flight.replay import holds_only_messages, replay
from edge.flight.stages import Endings, Stages
from edge.heap import share_one_heap
from edge.link.journal import Journal
from edge.link.publisher import Publisher
from edge.link.security import check_link
from edge.locks import only_one
from edge.video.passwords import redact
from edge.video.source import VideoSource
from edge.video.telemetry.receiver import TelemetryReceiver

log = logging.getLogger(__name__)

TICK_S = 0.2
STAGES_STOP_S = 0.6
EXIT_WITHIN_S = 1.7


def run_daemon(config: Config, *, owns_process: bool = False) -> int:
    """Run until a signal, the end of a file, or a failure. Returns the exit status.

    With `owns_process`, whatever hangs once it is stopping, a disk or a driver, the process ends on time.
    """
    if not config.source:
        raise HubwatchError("There is no video source. Give --source, or `source` in the --config file.")
    if owns_process:
        share_one_heap()
    endings = Endings()
    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGTERM, signal.SIGINT:
                # Unlike setting an Event, this is safe in a handler.
                previous = signal.signal(number, lambda *_: endings.put(None))
                if not owns_process:
                    handlers.callback(signal.signal, number, previous or signal.SIG_DFL)
        return _run(config, config.source, endings, owns_process)


def _run(config: Config, source_name: str, endings: Endings, owns_process: bool) -> int:
    greeting = f"Link: {check_link(config.link)}\nState: {config.state_folder}"
    if holds_only_messages(record := Path(source_name)):
        replay(record, config.link, endings)
        return 0
    recorder = Recorder(config.flights_folder, config.record)
    telemetry = TelemetryReceiver(config.telemetry) if config.telemetry else None
    poses = telemetry.history if telemetry else None
    tap = recorder.add_video if recorder.enabled and config.record.video else None
    source = VideoSource(source_name, tap, poses=poses)
    # A clip's subscribers must not be handed the findings of the clip that was played before it.
    keeps_findings = source.live or config.state_dir

    with ExitStack() as parts:
        # A recording that is played beside a flight must not guide its pilot.
        address = config.controller if source.live else None
        controller = parts.enter_context(closing(Controller(address))) if address else None
        if keeps_findings or recorder.enabled:
            _claim(config.state_folder, parts)
        journal = parts.enter_context(Journal(config.state_folder / "findings" if keeps_findings else None))
        publisher = parts.enter_context(Publisher(config.link, journal, poses))
        telemetry = parts.enter_context(telemetry) if telemetry and source.live else None
        parts.enter_context(recorder)
        parts.callback(source.close)
        stages = Stages(config, source, publisher, recorder, endings)
        parts.enter_context(closing(stages.watchdog))
        health = Health(stages, source, publisher, recorder, journal, greeting, telemetry, controller)
        notify("READY=1")
        failure = supervise(stages, health, endings)

        status = int(failure is not None)
        if owns_process:
            deadline = threading.Timer(EXIT_WITHIN_S, os._exit, [status])
            deadline.daemon = True
            deadline.start()
        notify("STOPPING=1")
        reason = _report(failure) if failure else "The video has ended." if source.ended else "Told to stop."
        all_stopped = stages.stop(STAGES_STOP_S if owns_process else config.limits.stuck_s)
        health.say_stopped(reason)
    if owns_process and not all_stopped:  # Python cannot shut down safely beneath a thread in native code.
        os._exit(status)
    return status


def supervise(stages: Stages, health: Health, endings: Endings) -> BaseException | None:
    """Report health and feed the watchdog until there is a reason to end. Returns the failure, if any."""
    try:
        while True:
            health.tick()
            stages.watchdog.check()
            with suppress(Empty):
                return endings.get(timeout=TICK_S)
    except Exception as failure:
        return failure


def _report(failure: BaseException) -> str:
    if isinstance(failure, HubwatchError | OSError):
        reason = redact(str(failure))
    else:
        log.error("%s", redact("".join(traceback.format_exception(failure))).rstrip())
        reason = redact(f"A stage failed: {failure!r}")
    log.error("error: %s", reason)
    return reason


def _claim(folder: Path, parts: ExitStack) -> None:
    """A disk that can't be written is no reason not to fly; health reports it."""
    with suppress(OSError):
        folder.mkdir(mode=0o750, parents=True, exist_ok=True)
        remedy = "Give this one its own --publish port or --state-dir."
        parts.enter_context(only_one(folder, f"Another `edge run` is using {folder}. {remedy}"))

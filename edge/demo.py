"""The real daemon, link, page and report, on two inspections of a turbine that the project rendered."""

import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import typer

from edge.batch.card import segment_card
from edge.errors import HubwatchError
from edge.ground.live import Banner
from edge.ground.serving import ground_station
from edge.ground.station import Station
from edge.link.address import unused_address
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message, State
from edge.link.subscriber import Subscriber
from edge.logbook.book import Logbook
from edge.logbook.locating.farm_list import read_farm_list
from edge.logbook.wording import in_words
from edge.options import Backend
from edge.report.writing import write_report

CLIP = Path(__file__).parent / "models" / "demo.mp4"
"""A short approach to one patch of corrosion, which edge-bench plays."""
FOLDER = CLIP.with_name("demo")
LAST_YEAR, ORBIT, FARM_LIST = "last-year", "orbit.mp4", "turbines.csv"
TURBINE = "Demo turbine"
SHOW_EVERY_FRAMES = 30
WAIT_AT_A_TERMINAL_S, WAIT_OTHERWISE_S = 60, 10
LANDED = Banner(
    "done", "The demo has landed", "Review the findings beside last year's, then open the report."
)


def at_a_desktop() -> bool:
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return has_screen and sys.stdout.isatty()


def fly_demo(
    out: Path, model: Path | None, backend: Backend | None, browser: bool, wait_s: float | None
) -> None:
    """It stays up until Ctrl-C if the page was opened, and otherwise ends by itself."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the daemon and the folder go too.
    if wait_s is None:
        wait_s = WAIT_AT_A_TERMINAL_S if browser or sys.stdout.isatty() else WAIT_OTHERWISE_S
    report = out.resolve() / "report.html"
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="hubwatch-") as name:
        endpoint, folder = unused_address(Path(name)), Path(name)
        typer.echo("Inspecting last year's photos of a rendered turbine.")
        segment_card(FOLDER / LAST_YEAR, folder / LAST_YEAR, model=model, backend=backend, workers=1)
        with ground_station(endpoint, folder / "ground", farm=read_farm_list(FOLDER / FARM_LIST)) as station:
            logbook, opened, flight = station.api.logbook, station.api.opened, station.api.flight
            assert isinstance(flight, Station)
            flight.when_landed = LANDED
            _add_reviewed(logbook, folder / LAST_YEAR)
            flight.start_inspection(TURBINE)
            typer.echo(
                f"Today's flight starts when the page is opened, or in {wait_s:g} s. Open {station.url}"
            )
            if browser:
                webbrowser.open(station.url)
            _wait(opened, wait_s)

            options = {"--source": FOLDER / ORBIT, "--publish": endpoint, "--state-dir": folder / "aircraft"}
            options |= {"--model": model, "--backend": backend and backend.value}
            with Subscriber(endpoint, previews=False) as subscriber, _daemon(options) as daemon:
                summary = _narrate(_messages(subscriber, daemon))
            flight.ending = LANDED
            logbook.add([folder / "aircraft"])
            typer.echo("\n".join(_todays_defects(logbook)))
            write_report([station.folder], report)
            typer.echo(f"{summary} The report is {report}")
            if opened.is_set():
                with suppress(KeyboardInterrupt):
                    typer.echo("The page stays up. Ctrl-C ends, and adds your verdicts to the report.")
                    _wait(threading.Event(), math.inf)
                with suppress(HubwatchError):  # With every inspection deleted, the earlier report stays.
                    write_report([station.folder], report)


def _wait(event: threading.Event, most_s: float) -> None:
    """In short steps, since on Windows Ctrl-C does not end a wait."""
    until_s = time.monotonic() + most_s
    while time.monotonic() < until_s and not event.wait(0.1):
        pass


def _add_reviewed(logbook: Logbook, results: Path) -> None:
    """As last year's inspector would have left them, so that today's findings have verdicts to suggest."""
    logbook.add([results])
    for inspection in logbook.inspections():
        for defect in logbook.defects(inspection.id):
            logbook.edit.set_verdict(defect.id, "confirmed")


def _todays_defects(logbook: Logbook) -> Iterator[str]:
    today = logbook.inspections()[-1]
    yield f"{today.name}, sides seen: {', '.join(today.sides_seen) or 'not known'}"
    for defect in logbook.defects(today.id):
        facts = in_words(defect.kind), defect.change, defect.size_mm and f"{defect.size_mm:.0f} mm"
        yield f"defect {defect.number}  {', '.join(map(str, filter(None, (*facts, defect.place_words))))}"


@contextmanager
def _daemon(options: dict[str, object]) -> Iterator[subprocess.Popen[bytes]]:
    arguments = [f"{name}={value}" for name, value in options.items() if value]
    with subprocess.Popen([sys.executable, "-m", "edge", "run", *arguments]) as daemon:
        try:
            yield daemon
        finally:
            daemon.terminate()


def _messages(subscriber: Subscriber, daemon: subprocess.Popen[bytes]) -> Iterator[Message]:
    while (received := subscriber.receive(timeout_s=0.3)) or daemon.poll() is None:
        if received:
            yield received.message
    if daemon.returncode:
        raise typer.Exit(1)  # It has said why.


def _narrate(messages: Iterator[Message]) -> str:
    masks = hubs = findings = next_shown = 0
    line = ""
    for message in messages:
        if isinstance(message, MaskMessage):
            masks, hubs = masks + 1, hubs + bool(message.hub_box)
            if message.frame >= next_shown:
                next_shown = message.frame + SHOW_EVERY_FRAMES
                typer.echo(_mask_line(message))
        elif (
            isinstance(message, HealthMessage)
            and message.state == State.RUNNING
            and message.status_line != line
        ):
            typer.secho(f"pilot    {(line := message.status_line)}", fg="cyan")
        elif isinstance(message, FindingMessage):
            findings += 1
            what = f"{in_words(message.kind)} at {list(message.box)}, score {message.score:.2f}"
            typer.secho(f"finding  frame {message.frame:3}  {what}", fg="yellow", bold=True)
    if not hubs:
        raise HubwatchError(f"None of the {masks} masks that arrived shows the hub. Check the model.")
    return f"Masks: {masks}, with the hub in {hubs}. Findings: {findings}."


def _mask_line(mask: MaskMessage) -> str:
    hub = f"hub at {list(mask.hub_box)}" if mask.hub_box else ""
    facts = [hub, *(in_words(flag).lower() for flag in mask.flags), f"{mask.age_ms:.0f} ms old"]
    return f"mask     frame {mask.frame:3}  {', '.join(filter(None, facts))}"

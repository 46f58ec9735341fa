"""The real daemon, subscriber, live page and report, on a clip that the project rendered."""

import os
import signal
import subprocess
import sys
import tempfile
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from edge.errors import HubwatchError
from edge.ground.serving import ground_station
from edge.link.messages import FindingMessage, MaskMessage, Message
from edge.link.subscriber import Subscriber
from edge.logbook.wording import in_words
from edge.report.writing import write_report

CLIP = Path(__file__).parent / "models" / "demo.mp4"
SHOW_EVERY_FRAMES = 15


def at_a_desktop() -> bool:
    has_screen = sys.platform == "darwin" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return has_screen and sys.stdout.isatty()


def fly_demo(out: Path, run_options: list[str], browser: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the daemon and the folder go too.
    report = out.resolve() / "report.html"
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="hubwatch-") as folder:
        endpoint, aircraft, ground = f"ipc://{folder}/link", Path(folder, "aircraft"), Path(folder, "ground")
        options = ["--source", str(CLIP), "--publish", endpoint, "--state-dir", str(aircraft), *run_options]
        with (
            ground_station(endpoint, ground) as (url, _, _, api),
            Subscriber(endpoint, previews=False) as subscriber,
            _daemon(options) as daemon,
        ):
            api.act("visit", b'{"name": "Demo turbine"}')
            typer.echo(f"Flying past a rendered turbine. The live page is at {url}")
            if browser:
                webbrowser.open(url)
            summary = _narrate(_messages(subscriber, daemon))
        write_report([ground, aircraft / "flights"], report)
    typer.echo(f"{summary} The report is {report}")
    if browser:
        webbrowser.open(report.as_uri())


@contextmanager
def _daemon(options: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-m", "edge", "run", *options]) as daemon:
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
    for message in messages:
        if isinstance(message, MaskMessage):
            masks, hubs = masks + 1, hubs + bool(message.hub_box)
            if message.frame >= next_shown:
                next_shown = message.frame + SHOW_EVERY_FRAMES
                typer.echo(_mask_line(message))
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

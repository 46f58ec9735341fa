"""One text file with all that is needed to diagnose a flight from afar, and no key or password."""

import os
import platform
import re
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

import cv2
import msgspec

from edge.atomic import write_atomically
from edge.doctor.machine import board_name, matches_in, power_mode
from edge.errors import HubwatchError
from edge.flight.config import Config
from edge.flight.record.reader import read_record
from edge.flight.record.store import MESSAGES, FlightsFolder
from edge.flight.sensors import Sensors
from edge.link.clock import utc_is_trusted
from edge.link.messages import HealthMessage
from edge.runtime.engine_cache import cache_folder
from edge.runtime.gpu import L4T_RELEASE
from edge.version import __version__
from edge.video.passwords import redact, remember_secrets

TITLE = "hubwatch diagnosis"
MOST_LINES = 300
"""Of each section. The last are kept."""
SEGMENTS = 20
HEALTH_EVERY_S = 30
_UNITS = "hubwatch", "hubwatch-container", "hubwatch-psdk"
_LOG = "journalctl --no-pager --output short-monotonic --lines"
_COMMANDS = {
    "Memory": "free --mega",
    "USB devices": "lsusb",
    "Network": "ip -brief address",
    "Services": f"systemctl show --property Id,ActiveState,SubState,NRestarts {' '.join(_UNITS)}",
    "The hardware decoder": "gst-inspect-1.0 nvv4l2decoder",
    "The daemon's log": f"{_LOG} {MOST_LINES} --unit {_UNITS[0]} --unit {_UNITS[1]}",
    # DJI's own lines could hold the app's key or licence, so only errors and our lines are taken.
    "The Payload SDK program's log": f"{_LOG} 100 --unit {_UNITS[2]} --grep hubwatch|error",
    "The kernel's warnings": f"{_LOG} 100 --dmesg --priority warning",
}
_STREAM_KEY = re.compile(r"(rtmps?://[^/\s]+/)[^\s\"]+", re.IGNORECASE)
_KEY_LIKE = re.compile(r"[A-Za-z0-9+]{28}")


def check_replaceable(path: Path) -> None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        if file.read(len(TITLE)) not in (b"", TITLE.encode()):
            raise HubwatchError(f"{path} exists, and is no diagnosis. Give --save another name.")


def write_diagnosis(path: Path, checks: list[str], config: Config) -> None:
    remember_secrets(config.source or "")
    sections: dict[str, Callable[[], Iterable[str]]] = {
        "Checks": lambda: checks,
        "Settings": lambda: msgspec.yaml.encode(_shown(config), enc_hook=str).decode().splitlines(),
        "Computer": _computer,
        "Python's packages": lambda: sorted({f"{one.name} {one.version}" for one in distributions()}),
        "Engines": _engines,
        "Health in the last flights": partial(_health, config.flights_folder),
    }
    sections |= {title: partial(_output_of, command) for title, command in _COMMANDS.items()}
    lines = [f"{TITLE}, from release {__version__}"]
    for title, read in sections.items():
        try:
            found = list(read())[-MOST_LINES:]
        except (HubwatchError, OSError, subprocess.SubprocessError) as error:
            found = [f"Not available: {error}"]
        lines += "", f"== {title}", *map(_without_secrets, found or ["None."])
    write_atomically(path, "\n".join([*lines, ""]).encode(errors="replace"))


def _shown(config: Config) -> Config:
    """Before YAML folds or quotes it. The key file is named, and never read."""
    return msgspec.structs.replace(config, source=config.source and _without_secrets(config.source))


def _without_secrets(line: str) -> str:
    line = _STREAM_KEY.sub(r"\1***", redact(line))
    return re.sub(r"\S+", lambda word: "***" if _KEY_LIKE.search(word[0]) else word[0], line)


def _computer() -> Iterable[str]:
    yield f"{platform.platform()}, Python {platform.python_version()}, OpenCV {cv2.__version__}"
    yield from filter(None, [board_name(), *matches_in(L4T_RELEASE, ".+")])
    yield f"{os.cpu_count()} cores, power mode {power_mode()}, {Sensors().read()}"
    yield f"The clock is {'kept' if utc_is_trusted() else 'not kept'} by the system."
    ports = [port.name for pattern in ("ttyUSB*", "ttyACM*", "dji-*") for port in Path("/dev").glob(pattern)]
    yield f"Serial ports: {', '.join(sorted(ports)) or 'none'}"


def _engines() -> Iterable[str]:
    for path in sorted(cache_folder().glob("*")):
        yield f"{path.name}: {path.stat().st_size} bytes"
        if path.suffix in (".json", ".log"):
            yield from (f"    {line}" for line in path.read_text(errors="replace").splitlines()[-8:])


def _health(folder: Path) -> Iterable[str]:
    """Each change of state or warning, and one in between now and then."""
    last, last_s = None, 0.0
    for segment in FlightsFolder(folder, 0, 0).segments(MESSAGES)[-SEGMENTS:]:
        try:
            for health in read_record(segment, topic="health"):
                assert isinstance(health, HealthMessage)
                now = health.boot, health.state, health.video, health.warnings
                if now != last or health.sent_s > last_s + HEALTH_EVERY_S:
                    last, last_s = now, health.sent_s
                    yield msgspec.json.encode(health).decode()
        except HubwatchError as error:
            yield str(error)


def _output_of(command: str) -> list[str]:
    done = subprocess.run(command.split(), capture_output=True, text=True, errors="replace", timeout=10)
    return (done.stdout + done.stderr).splitlines()

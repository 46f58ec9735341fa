"""Checks of the computer itself. Each says what it found, or raises the fault and its fix."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from edge.errors import HubwatchError
from edge.flight.config import Config
from edge.flight.record.store import FlightsFolder, nearest_existing

POWER_MODES = Path("/etc/nvpmodel.conf")
POWER_STATUS = Path("/var/lib/nvpmodel/status")
LEAST_WATTS = 15
FLIGHT_HOUR_MB, VIDEO_HOUR_MB = 500, 6200


def board_name() -> str:
    return " ".join(matches_in(Path("/proc/device-tree/model"), r"[^\0]+"))


def power_mode() -> str | None:
    current = matches_in(POWER_STATUS, r"pmode:0*(\d+)")
    return next((name for number, name in _power_modes() if number in current), None)


def check_power_mode() -> str:
    name = power_mode()
    if not name:
        raise HubwatchError("The power mode can't be read here. Check it on the host with: nvpmodel -q")
    if 0 < _watts(name) < LEAST_WATTS:
        number, best = max(_power_modes(), key=lambda mode: _watts(mode[1]))
        raise HubwatchError(
            f"{name} slows the GPU. If the supply allows {best}, run: sudo nvpmodel -m {number}"
        )
    return name


def _power_modes() -> list[tuple[str, str]]:
    return matches_in(POWER_MODES, r"^<\s*POWER_MODEL\s+ID=(\d+)\s+NAME=(\w+)")


def matches_in(path: Path, pattern: str) -> list[Any]:
    try:
        return re.findall(pattern, path.read_text(), re.MULTILINE)
    except OSError:
        return []


def _watts(mode_name: str) -> int:
    """0 for MAXN, which has no budget."""
    return int(match[1]) if (match := re.search(r"(\d+)W", mode_name)) else 0


def check_disk(config: Config) -> str:
    folder = config.state_folder
    try:
        existing = nearest_existing(folder)
        with tempfile.TemporaryFile(dir=existing):
            free_mb = shutil.disk_usage(existing).free // 10**6
    except OSError as error:
        raise HubwatchError(
            f"{folder} can't be written: {error.strerror}. Run as the service's user, or set state_dir."
        ) from None
    record = config.record
    hour_mb = min(record.quota_mb, FLIGHT_HOUR_MB + VIDEO_HOUR_MB * record.video) * record.enabled
    store = FlightsFolder(config.flights_folder, 0, 0)
    # The recorder makes room by removing the oldest records.
    recorded_mb = sum(store.sizes().values()) // 10**6
    if free_mb + recorded_mb < record.keep_free_mb + hour_mb:
        raise HubwatchError(
            f"{folder} has {free_mb} MB free, and an hour's flight needs {record.keep_free_mb + hour_mb}."
            " Free some space, or set state_dir to a larger disk."
        )
    return f"{free_mb / 1000:.1f} GB free in {folder}, where records take {recorded_mb / 1000:.1f} GB"

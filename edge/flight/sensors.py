"""Temperature, power and throttling, from sysfs. A sensor that is absent or unreadable is left out."""

import os
from dataclasses import dataclass
from pathlib import Path

SYSFS = Path("/sys/class")


@dataclass(frozen=True)
class Readings:
    temperature_c: float | None
    power_w: float | None
    throttled: bool


class Sensors:
    def __init__(self) -> None:
        self._zones = list(SYSFS.glob("thermal/thermal_zone*/temp"))
        self._clock_limits = [
            kind.with_name("cur_state")
            for kind in SYSFS.glob("thermal/cooling_device*/type")
            if "freq" in _text(kind)
        ]
        self._overcurrent_counters = list(SYSFS.glob("hwmon/*/oc?_event_cnt"))
        self._overcurrents = _total(self._overcurrent_counters)
        self._rails = _supply_rails()

    def read(self) -> Readings:
        # A zone that is powered down reads -256 degrees.
        temperatures = [milli / 1000 for milli in _numbers(self._zones) if milli > -100_000]
        rails = [pair for pair in map(_numbers, self._rails) if len(pair) == 2]
        earlier, self._overcurrents = self._overcurrents, _total(self._overcurrent_counters)
        return Readings(
            temperature_c=max(temperatures, default=None),
            power_w=round(sum(mv * ma for mv, ma in rails) / 1e6, 2) if rails else None,
            throttled=self._overcurrents > earlier or _total(self._clock_limits) > 0,
        )


def _supply_rails() -> list[list[Path]]:
    """The voltage and current files of the rails that add up to the module's power."""
    rails = {
        _text(label): [label.with_name(f"{kind}{label.name[2]}_input") for kind in ("in", "curr")]
        for label in SYSFS.glob("hwmon/*/in[1-3]_label")
    }
    # Nano and NX measure the total. On AGX it is the sum of three rails; a fourth is part of the third.
    names = ["VDD_IN"] if "VDD_IN" in rails else ["VDD_GPU_SOC", "VDD_CPU_CV", "VIN_SYS_5V0"]
    return [rails[name] for name in names if name in rails]


def _text(path: Path) -> str:
    # Orin Nano's cv zones answer EAGAIN, which os.read raises and Python's file objects trip over.
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
        try:
            return os.read(descriptor, 64).decode(errors="replace").strip()
        finally:
            os.close(descriptor)
    except OSError:
        return ""


def _numbers(paths: list[Path]) -> list[int]:
    return [int(text) for text in map(_text, paths) if text.removeprefix("-").isdecimal()]


def _total(paths: list[Path]) -> int:
    return sum(_numbers(paths))

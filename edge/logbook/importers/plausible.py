"""Keeps out numbers that no camera gives. What holds one counts as unknown, and its finding stays."""

from __future__ import annotations

from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from edge.logbook.entries import Sighting

Fact = TypeVar("Fact", bound=Struct)

RANGES = {
    "latitude": (-90, 90),
    "longitude": (-180, 180),
    "utc_s": (0, 1e11),
    "focal_35mm": (1, 1e6),
    "range_m": (0, 1e5),
    "smallest_defect_px": (0, 1e5),
    "hub_diameter_px": (1, 1e6),
    "mm_per_px": (1e-3, 1e5),
    **dict.fromkeys(
        ("yaw", "pitch", "rotor_angle", "gimbal_yaw", "gimbal_pitch", "aircraft_yaw"), (-720, 720)
    ),
    **dict.fromkeys(("forward", "right", "up"), (-20, 20)),
}


def plausible(fact: Fact | None) -> Fact | None:
    for name, value in asdict(fact).items() if fact else ():
        if isinstance(value, Struct):
            if not plausible(value):
                return None
        elif value is not None and name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
            return None
    return fact


def plausible_sighting(sighting: Sighting) -> Sighting:
    return replace(
        sighting,
        box=sighting.box._replace(width=max(1, sighting.box.width), height=max(1, sighting.box.height)),
        score=min(max(sighting.score, 0.0), 1.0),
        relative_size=min(max(sighting.relative_size, 0.0), 100.0),
        place=plausible(sighting.place),
        look=plausible(sighting.look),
        pose=plausible(sighting.pose),
    )

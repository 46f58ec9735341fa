"""Telemetry's lines, and the pose that they give for a moment. docs/telemetry.md has the format."""

import math
from collections import deque
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from edge.errors import HubwatchError
from edge.formats import check_format
from edge.imaging.pose import Pose
from edge.video.position import gps_fix

VERSION = 1
STALE_S = 1.5
"""A value older than this is unknown."""
_KEPT_S = 10.0
"""Longer than any frame waits for the decoder."""
_STEP_S = 0.02
_YEAR_2020_S, _YEAR_2100_S = 1_577_836_800, 4_102_444_800

_Angle = Annotated[float, Meta(ge=-360, le=360)]
_Metres = Annotated[float, Meta(ge=-10_000, le=10_000)]


class BadTelemetry(HubwatchError):
    pass


class _Coordinates(msgspec.Struct):
    latitude: Annotated[float, Meta(ge=-90, le=90)]
    longitude: Annotated[float, Meta(ge=-180, le=180)]
    height_m: _Metres | None = None
    altitude_m: _Metres | None = None


class _Line(msgspec.Struct):
    """What is left out stays as it was, and null makes it unknown."""

    version: int = VERSION
    position: _Coordinates | UnsetType | None = UNSET
    target: _Coordinates | UnsetType | None = UNSET
    gimbal_yaw: _Angle | UnsetType | None = UNSET
    gimbal_pitch: _Angle | UnsetType | None = UNSET
    gimbal_roll: _Angle | UnsetType | None = UNSET
    aircraft_yaw: _Angle | UnsetType | None = UNSET
    focal_35mm: Annotated[float, Meta(ge=0, le=20_000)] | UnsetType | None = UNSET
    sensor_aspect: Annotated[float, Meta(ge=1, le=3)] | UnsetType | None = UNSET
    range_m: Annotated[float, Meta(ge=0, le=10_000)] | UnsetType | None = UNSET
    lens: Literal["zoom", "wide", "thermal"] | UnsetType | None = UNSET
    utc_s: Annotated[float, Meta(ge=_YEAR_2020_S, le=_YEAR_2100_S)] | UnsetType | None = UNSET


_Values = dict[str, tuple[Any, float]]
"""Each field's last value, and when it came."""


class PoseHistory:
    """One thread adds lines; any may ask. Times are on the monotonic clock."""

    def __init__(self) -> None:
        self.utc_lead_s: float | None = None
        """UTC less the monotonic clock. Once known, it does not go stale."""
        self._states: deque[tuple[float, _Values]] = deque([(-math.inf, {})], round(_KEPT_S / _STEP_S))

    def add(self, line: bytes, now_s: float) -> None:
        """Raises BadTelemetry, and then uses nothing of the line."""
        fields = _parse(line)
        # A clock that is right to the second is left alone, so that times never run backwards by a little.
        if (utc_s := fields.pop("utc_s", None)) and abs(utc_s - now_s - (self.utc_lead_s or 0)) > 1:
            self.utc_lead_s = utc_s - now_s
        since_s, values = self._states[-1]
        values = values | {name: (value, now_s) for name, value in fields.items()}
        if now_s - since_s < _STEP_S:
            self._states[-1] = since_s, values
        else:
            self._states.append((now_s, values))

    def pose_at(self, time_s: float, aspect: float | None = None) -> Pose | None:
        """`aspect` is the picture's width over its height."""
        since_s, values = self._states[-1]
        if since_s > time_s:  # The copy is made in one step, which another thread cannot disturb.
            values = next((then for at_s, then in reversed(self._states.copy()) if at_s <= time_s), {})
        fresh = {
            name: value
            for name, (value, at_s) in values.items()
            if value is not None and time_s - at_s <= STALE_S
        }
        sensor_aspect = fresh.pop("sensor_aspect", None)
        if not fresh:
            return None
        if "focal_35mm" in fresh and aspect and sensor_aspect:
            fresh["focal_35mm"] = round(fresh["focal_35mm"] * _crop_factor(sensor_aspect, aspect), 1)
        return Pose(**fresh, utc_s=None if self.utc_lead_s is None else round(time_s + self.utc_lead_s, 2))


def _parse(line: bytes) -> dict[str, Any]:
    try:
        fields = msgspec.structs.asdict(msgspec.json.decode(line, type=_Line))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadTelemetry(str(error)) from None
    check_format("it", fields.pop("version"), VERSION, BadTelemetry)
    # Receivers and rangefinders give zeros while they know nothing.
    for name in ("position", "target"):
        if place := fields[name]:
            fields[name] = gps_fix(*msgspec.structs.astuple(place))
    for name in ("focal_35mm", "range_m"):
        if fields[name] == 0:
            fields[name] = None
    if not (given := {name: value for name, value in fields.items() if value is not UNSET}):
        raise BadTelemetry(f"it has none of the fields {', '.join(fields)}")
    return given


def _crop_factor(sensor_aspect: float, aspect: float) -> float:
    """The sensor's diagonal over that of the largest picture of this shape that it holds."""
    return math.hypot(sensor_aspect, 1) / (math.hypot(aspect, 1) * min(1.0, sensor_aspect / aspect))

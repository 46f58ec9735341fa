"""Where the aircraft was: from a photo's GPS tags, or from the `.srt` that DJI saves beside a video."""

from __future__ import annotations

import logging
import math
import re
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from edge.imaging.pose import Position

log = logging.getLogger(__name__)

CUE_LINGERS_S = 1.0
"""A cue's position still stands this long after its end: DJI leaves small gaps between cues."""

_NUMBER = r"\s*([-+]?\d{1,6}(?:\.\d{1,20})?)\s*"
_CLOCK = r"(\d{1,3}):(\d\d):(\d\d)[,.](\d{1,3})"
_TIMING = re.compile(rf"{_CLOCK} *--> *{_CLOCK}")
_NAMED = re.compile(rf"\[latitude\s*:{_NUMBER}\]\s*\[longt?itude\s*:{_NUMBER}\]", re.IGNORECASE)
_LATITUDE_FIRST = re.compile(rf"GPS\s*\({_NUMBER},{_NUMBER},{_NUMBER}M\)", re.IGNORECASE)
_LONGITUDE_FIRST = re.compile(rf"(?:GPS|RTK)\s*\({_NUMBER},{_NUMBER},{_NUMBER}\)", re.IGNORECASE)
_HEIGHT = re.compile(rf"(?:BAROMETER\s*:|rel_alt\s*:|, H ){_NUMBER}", re.IGNORECASE)


def _fix(latitude: float, longitude: float, **heights: float | None) -> Position | None:
    # DJI writes 0, 0 until the receiver has a fix. A NaN fails the comparisons too.
    has_fix = (latitude or longitude) and abs(latitude) <= 90 and abs(longitude) <= 180
    return Position(latitude, longitude, **heights) if has_fix else None


def photo_position(path: Path) -> Position | None:
    """None for a photo without usable GPS tags."""
    tag = ExifTags.GPS
    try:
        with Image.open(path) as photo:
            gps = photo.getexif().get_ifd(ExifTags.IFD.GPSInfo)
        latitude = _degrees(gps[tag.GPSLatitude], gps[tag.GPSLatitudeRef])
        longitude = _degrees(gps[tag.GPSLongitude], gps[tag.GPSLongitudeRef])
        altitude_m = float(gps.get(tag.GPSAltitude, math.nan))
    except (OSError, KeyError, TypeError, ValueError):
        return None
    if gps.get(tag.GPSAltitudeRef) in (1, b"\x01"):
        altitude_m = -altitude_m
    return _fix(latitude, longitude, altitude_m=altitude_m if math.isfinite(altitude_m) else None)


def _degrees(parts: tuple[float, float, float], hemisphere: str) -> float:
    degrees, minutes, seconds = map(float, parts)
    sign = {"N": 1, "E": 1, "S": -1, "W": -1}[str(hemisphere)[:1].upper()]
    return round(sign * (degrees + minutes / 60 + seconds / 3600), 8)


class _Cue(NamedTuple):
    start_s: float
    end_s: float
    position: Position


class Telemetry:
    """The positions in DJI's subtitles, by time into the video."""

    def __init__(self, subtitles: str) -> None:
        timings = list(_TIMING.finditer(subtitles))
        ends = [timing.start() for timing in timings[1:]] + [len(subtitles)]
        cues = (
            _Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), position)
            for timing, end in zip(timings, ends, strict=False)
            if (position := _cue_position(subtitles[timing.end() : end]))
        )
        self._cues = sorted(cues, key=lambda cue: cue.start_s)

    @classmethod
    def beside(cls, video: Path) -> Telemetry:
        """Empty where the video has no `.srt` of its own name, in any letter case."""
        name = f"{video.stem}.srt".casefold()
        path = next((path for path in sorted(video.parent.iterdir()) if path.name.casefold() == name), None)
        telemetry = cls(path.read_text(encoding="utf-8-sig", errors="replace") if path else "")
        if path and not telemetry._cues:
            log.warning("%s has no GPS position that can be read: use the file as the camera saved it", path)
        return telemetry

    def at(self, time_s: float) -> Position | None:
        """None before the first fix, and past the end of a file that was cut off."""
        index = bisect_right(self._cues, time_s, key=lambda cue: cue.start_s) - 1
        if index < 0 or time_s > self._cues[index].end_s + CUE_LINGERS_S:
            return None
        return self._cues[index].position


def _seconds(hours: str, minutes: str, seconds: str, milliseconds: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + int(seconds) + int(milliseconds) / 1000


def _cue_position(text: str) -> Position | None:
    # The M300 writes GPS(latitude,longitude,0.0M). Without that unit, DJI puts the longitude first.
    if match := _NAMED.search(text) or _LATITUDE_FIRST.search(text):
        latitude, longitude = match[1], match[2]
    elif match := _LONGITUDE_FIRST.search(text):
        longitude, latitude = match[1], match[2]
    else:
        return None
    height = _HEIGHT.search(text)
    return _fix(float(latitude), float(longitude), height_m=float(height[1]) if height else None)

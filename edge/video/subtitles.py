"""A video's poses, from the subtitles that DJI saves beside it or inside it, and from its name."""

from __future__ import annotations

import logging
import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.imaging.pose import Pose
from edge.video import mp4
from edge.video.camera_time import find_time, local_text
from edge.video.dji_names import parse_name
from edge.video.position import ANGLES, FOCAL_35MM, gps_fix, number_within, zoomed_focal

log = logging.getLogger(__name__)

CUE_LINGERS_S = 1.0
"""A cue still stands this long after its end: DJI leaves small gaps between cues."""
_CUE_ROUNDING_S = 0.001
_LONGEST_CUE = 2000

_NUMBER = r"\s{0,4}([-+]?\d{1,6}(?:\.\d{1,20})?)\s{0,4}"
_CLOCK = r"(\d{1,3}):(\d\d):(\d\d)[,.](\d{1,3})"
_TIMING = re.compile(rf"{_CLOCK}[^\S\n]*-->[^\S\n]*{_CLOCK}")
# What must follow a number shows that a cut did not shorten it.
_FIELD = re.compile(r"\b([a-z_]{2,20})\s{0,4}:\s{0,4}([-+]?\d{1,6}(?:[.,]\d{1,20})?)(?=[\s\]m]|,\D)")
_LATITUDE_FIRST = re.compile(rf"gps\s*\({_NUMBER},{_NUMBER},{_NUMBER}m\)")
_LONGITUDE_FIRST = re.compile(rf"(?:gps|rtk)\s*\({_NUMBER},{_NUMBER},{_NUMBER}\)")
_HEIGHT = re.compile(rf"(?:barometer\s*[:(]|, h ){_NUMBER}")
_PITCH_ROLL_YAW = rf"\.pry\s*\({_NUMBER}\W?,{_NUMBER}\W?,{_NUMBER}\W?\)"
_GIMBAL, _AIRCRAFT = re.compile(f"g{_PITCH_ROLL_YAW}"), re.compile(f"f{_PITCH_ROLL_YAW}")


class Cue(NamedTuple):
    start_s: float
    end_s: float
    text: str


class VideoPoses:
    """By time into the video. `start` is what is known of its first moment without subtitles."""

    def __init__(self, cues: Iterable[Cue], start: Pose | None = None) -> None:
        self._cues = sorted(cues)
        self._start = start or Pose()

    @classmethod
    def of(cls, video: Path, warn: bool = True) -> VideoPoses:
        """An `.srt` of the video's own name, in any letter case, comes before a subtitle track."""
        name = parse_name(video)
        created = None if name.time else find_time(mp4.creation_time(video))
        utc_s = created.timestamp() if created else None
        start = Pose(local_time=local_text(name.time), utc_s=utc_s, lens=name.lens)
        return cls(_cues_beside(video, warn) or _cues_inside(video), start)

    def at(self, time_s: float) -> Pose | None:
        """There is no position before the first fix, or past the end of subtitles that were cut off."""
        index = bisect_right(self._cues, time_s + _CUE_ROUNDING_S, key=lambda cue: cue.start_s) - 1
        is_covered = index >= 0 and time_s <= self._cues[index].end_s + CUE_LINGERS_S
        pose = _cue_pose(self._cues[index].text) if is_covered else Pose()
        pose = msgspec.structs.replace(pose, lens=self._start.lens)
        if not pose.local_time:
            began = find_time(self._start.local_time or "")
            local_time = local_text(began and began + timedelta(seconds=time_s))
            utc_s = self._start.utc_s and self._start.utc_s + time_s
            pose = msgspec.structs.replace(pose, local_time=local_time, utc_s=utc_s)
        return None if pose == Pose() else pose

    def route(self, step_s: float) -> list[Pose]:
        """Those with a position, about `step_s` apart."""
        times = {cue.start_s // step_s: cue.start_s for cue in reversed(self._cues)}
        return [pose for time_s in sorted(times.values()) if (pose := self.at(time_s)) and pose.position]


def parse_srt(text: str) -> list[Cue]:
    timings = list(_TIMING.finditer(text))
    ends = [timing.start() for timing in timings[1:]] + [len(text)]
    return [
        Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:]), text[timing.end() : end])
        for timing, end in zip(timings, ends, strict=False)
    ]


def _cues_beside(video: Path, warn: bool) -> list[Cue]:
    name = f"{video.stem}.srt".casefold()
    found = min((each for each in os.listdir(video.parent) if each.casefold() == name), default=None)  # noqa: PTH208
    if not found:
        return []
    path, cues, problem = video.with_name(found), [], None
    try:
        cues = parse_srt(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        problem = error.strerror
    if warn and not any(_cue_pose(cue.text).position for cue in cues):
        advice = problem or "use the file as the camera saved it"
        log.warning("%s has no GPS position that can be read: %s", path, advice)
    return cues


def _cues_inside(video: Path) -> list[Cue]:
    return [Cue(start_s, end_s, f"{text}\n") for start_s, end_s, text in mp4.subtitles(video)]


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _cue_pose(text: str) -> Pose:
    time, text = find_time(text[:_LONGEST_CUE]), text[:_LONGEST_CUE].lower()
    fields = dict(_FIELD.findall(text))
    latitude, longitude = fields.get("latitude"), fields.get("longitude") or fields.get("longtitude")
    # The M300 writes GPS(latitude,longitude,0.0M). Without that unit, DJI puts the longitude first.
    if match := _LATITUDE_FIRST.search(text):
        latitude, longitude = match[1], match[2]
    elif match := _LONGITUDE_FIRST.search(text):
        longitude, latitude = match[1], match[2]
    height = match[1] if (match := _HEIGHT.search(text)) else fields.get("rel_alt")
    angles = match.groups() if (match := _GIMBAL.search(text)) else None
    facing = _AIRCRAFT.search(text)
    pitch, roll, yaw = angles or (fields.get(f"gb_{axis}") for axis in ("pitch", "roll", "yaw"))
    return Pose(
        position=gps_fix(latitude, longitude, height, fields.get("abs_alt")),
        local_time=local_text(time),
        gimbal_yaw=number_within(yaw, *ANGLES),
        gimbal_pitch=number_within(pitch, *ANGLES),
        gimbal_roll=number_within(roll, *ANGLES),
        aircraft_yaw=number_within(facing[3] if facing else fields.get("drone_yaw"), *ANGLES),
        focal_35mm=_focal_35mm(fields),
    )


def _focal_35mm(fields: dict[str, str]) -> float | None:
    focal = number_within(fields.get("focal_len"), *FOCAL_35MM)
    if focal and focal >= 200 and fields["focal_len"].isdecimal():  # Older firmware counts in tenths.
        focal /= 10
    ratio = number_within(fields.get("dzoom_ratio"), 10_000, 500_000)
    return zoomed_focal(focal, fields.get("dzoom") or (ratio and ratio / 10_000))

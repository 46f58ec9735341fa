"""What `edge demo` plays: last year's photos of a turbine, today's orbit of it, and the farm's list."""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from edge.demo import FARM_LIST, LAST_YEAR, ORBIT, TURBINE
from edge.imaging.pose import Pose
from edge.vision.finding import FindingKind
from train.defects.painter import paint_decal
from train.scenes.clip import BT709, video_encoder
from train.scenes.flyby import FlightPlan
from train.scenes.orbit import HUB_RADIUS_M, SITE, Damage, Orbit

MAKE, LAST_YEARS_DAY, TODAY = 100005, 2, 18
"""On these days the rotor is parked alike, so that both inspections show the marks from one side."""
HUB_PX = 560
"""Large enough for every side to be seen finely, as "nothing found" needs."""
PLAN = FlightPlan(size=(1280, 720), seconds=20, fps=15)
PITCH = 8
PHOTO_YAWS = -80, -40, 0, 40, 80
ROUTE = {0: -62, 3: -62, 8: 0, 11: 0, 16: 75, 20: 75}
"""The yaw at each of these seconds. While it hovers, one ray-cast picture serves."""
SWAY_PX = 10
SHARPENED = BT709.replace("-vf ", "-vf unsharp=5:5:0.6,")
"""As a camera's video is."""


def _damage(is_today: bool) -> list[Damage]:
    """The corrosion grows, the lost paint stays as it is, and the crack is new. Each has its seed.

    All face the first hover. Were one first seen edge-on, whether its change is told would hang on timing.
    """
    marks = [
        (FindingKind.CORROSION, 6, 30, 208, 0.7 if is_today else 0.28),
        (FindingKind.PAINT_LOSS, 1, 28, 254, 0.36),
        *([(FindingKind.CRACK, 0, 27, 152, 0.6)] if is_today else []),
    ]
    return [
        Damage(paint_decal(kind, 128, np.random.default_rng(seed)), *place) for kind, seed, *place in marks
    ]


def write_demo(folder: Path) -> None:
    (folder / LAST_YEAR).mkdir(parents=True, exist_ok=True)
    row = f"{TURBINE},{SITE.latitude},{SITE.longitude},{2 * HUB_RADIUS_M}"
    (folder / FARM_LIST).write_text(f"name,latitude,longitude,hub diameter m\n{row}\n")
    last_year = Orbit(MAKE, LAST_YEARS_DAY, _damage(is_today=False), HUB_PX)
    for number, yaw in enumerate(PHOTO_YAWS, 1):
        shot = last_year.shot(yaw, PITCH, (1280, 960))
        _save_photo(folder / LAST_YEAR / f"DJI_20250612103{number}00_000{number}_Z.JPG", shot.bgr, shot.pose)
    _write_orbit(folder / ORBIT, Orbit(MAKE, TODAY, _damage(is_today=True), HUB_PX))


def _save_photo(path: Path, bgr: np.ndarray, pose: Pose) -> None:
    """Its name gives its time, as an H20T's does."""
    assert pose.position
    tags = {
        "GpsLatitude": pose.position.latitude,
        "GpsLongitude": pose.position.longitude,
        "GimbalYawDegree": pose.gimbal_yaw,
        "GimbalPitchDegree": pose.gimbal_pitch,
    }
    fields = " ".join(f'drone-dji:{name}="{value:.7f}"' for name, value in tags.items())
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "Rendered by hubwatch"
    xmp = f"<rdf:RDF><rdf:Description {fields}/></rdf:RDF>".encode()
    Image.fromarray(bgr[..., ::-1]).save(path, quality=85, exif=exif, xmp=xmp)


def _write_orbit(path: Path, orbit: Orbit) -> None:
    width, height = PLAN.size
    shot_at = lru_cache(1)(lambda yaw: orbit.shot(yaw, PITCH, (width + 2 * SWAY_PX, height + 2 * SWAY_PX)))
    h264 = f"-c:v libx264 -preset medium -crf 28 -g 150 -bf 0 -pix_fmt yuv420p {SHARPENED}"
    cues = []
    with video_encoder(path, PLAN, "bgr24", h264) as write:
        for index in range(round(PLAN.seconds * PLAN.fps)):
            seconds = index / PLAN.fps
            shot = shot_at(float(np.interp(seconds, list(ROUTE), list(ROUTE.values()))))
            x, y = (round((1 + math.sin(rate * seconds)) * SWAY_PX) for rate in (0.9, 1.3))
            write(shot.bgr[y : y + height, x : x + width].copy())
            if not index % PLAN.fps:
                cues.append(_cue(round(seconds), shot.pose))
    path.with_suffix(".srt").write_text("\n".join(cues))


def _cue(second: int, pose: Pose) -> str:
    assert pose.position
    place = f"[latitude: {pose.position.latitude:.7f}] [longitude: {pose.position.longitude:.7f}]"
    gimbal = f"[gb_yaw: {pose.gimbal_yaw:.1f} gb_pitch: {pose.gimbal_pitch:.1f} gb_roll: 0.0]"
    return f"{second + 1}\n00:00:{second:02},000 --> 00:00:{second + 1:02},000\n{place} {gimbal}\n"

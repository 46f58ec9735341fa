"""A photo's pose, from its EXIF and XMP tags and its name. Sloppy tags cost only their own value."""

import re
import struct
import warnings
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

from edge.imaging.pose import Pose, Position
from edge.video.camera_time import find_time, local_text
from edge.video.dji_names import parse_name
from edge.video.position import ANGLES, HEIGHTS_M, gps_fix, number_within, zoomed_focal

HEAD_BYTES = 1 << 17
RANGES_M = 0.5, 5000
THERMAL_F_NUMBERS = 0.7, 1.3
"""DJI's thermal lenses are about f/1.0, and its fastest visible one is f/1.7."""

Tags = dict[str, Any]
_IMAGE_SOURCES = {"zoomcamera": "zoom", "widecamera": "wide", "infraredcamera": "thermal"}
_EXIF = re.compile(rb"Exif\0\0(?=II\*\0|MM\0\*)")
# Cameras write attributes, and editors rewrite them as elements. Neither is always well-formed XML.
_XMP_VALUE = re.compile(r"""[\s<][\w-]{1,20}:(\w{1,40})\s*(?:=\s*["']|>)([^"'<]{1,80})["'<]""")
_UNREADABLE = (
    OSError,
    SyntaxError,
    ValueError,
    LookupError,
    TypeError,
    struct.error,
    Image.DecompressionBombError,
)

warnings.filterwarnings("ignore", category=UserWarning, module="PIL.(TiffImagePlugin|JpegImagePlugin)")


def photo_pose(path: Path) -> Pose | None:
    """None if nothing is known. It needs only the head of the file, so a cut-off photo has one too."""
    exif, xmp = _read_tags(path)
    name = parse_name(path)
    time = _first_time(exif.get("DateTimeOriginal"), exif.get("DateTimeDigitized"), xmp.get("createdate"))
    time = time or name.time or _first_time(exif.get("DateTime"))
    # Out of range, the rangefinder's other tags hold zeros or its last reading.
    has_range = xmp.get("lrfstatus", "normal").lower() == "normal"
    range_m = number_within(xmp.get("lrftargetdistance"), *RANGES_M) if has_range else None
    target = gps_fix(*(xmp.get(f"lrftarget{key}") for key in ("lat", "lon", "alt", "absalt")))
    focal = zoomed_focal(exif.get("FocalLengthIn35mmFilm"), exif.get("DigitalZoomRatio"))
    pose = Pose(
        position=_position(exif, xmp),
        utc_s=_utc_s(time, exif, xmp),
        local_time=local_text(time),
        gimbal_yaw=number_within(xmp.get("gimbalyawdegree"), *ANGLES),
        gimbal_pitch=number_within(xmp.get("gimbalpitchdegree"), *ANGLES),
        gimbal_roll=number_within(xmp.get("gimbalrolldegree"), *ANGLES),
        aircraft_yaw=number_within(xmp.get("flightyawdegree"), *ANGLES),
        focal_35mm=None if xmp.get("hascrop", "").lower() == "true" else focal,
        range_m=range_m,
        target=target if range_m else None,
        lens=_IMAGE_SOURCES.get(xmp.get("imagesource", "").lower()) or name.lens or _lens_by_aperture(exif),
    )
    return None if pose == Pose() else pose


def _read_tags(path: Path) -> tuple[Tags, Tags]:
    """EXIF by its tags' names, and XMP by theirs in lower case."""
    exif: Tags = {}
    packet = b""
    with suppress(*_UNREADABLE), path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        packet = b"".join(head.partition(b"<rdf:")[1:]).partition(b"</rdf:RDF>")[0]
        if start := _EXIF.search(head):
            tags = Image.Exif()
            tags.load(head[start.start() :])
            _add_named(tags, exif)
        if not head.startswith(b"\xff\xd8") or not start:
            with Image.open(file) as image:
                packet = packet or image.info.get("xmp", b"")
                _add_named(Image.Image.getexif(image), exif)  # A PNG's own method decodes all of it.
    values = _XMP_VALUE.findall(packet.decode(errors="replace"))
    return exif, {key.lower(): value.strip() for key, value in values}


def _add_named(tags: Image.Exif, named: Tags) -> None:
    named.update((ExifTags.TAGS.get(key, ""), value) for key, value in tags.items())
    for directory, names in (ExifTags.IFD.Exif, ExifTags.TAGS), (ExifTags.IFD.GPSInfo, ExifTags.GPSTAGS):
        with suppress(*_UNREADABLE):
            named.update((names.get(key, ""), value) for key, value in tags.get_ifd(directory).items())


def _text(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip("\0 ")


def _first_time(*values: object) -> datetime | None:
    return next(filter(None, (find_time(_text(value)) for value in values)), None)


def _utc_s(time: datetime | None, exif: Tags, xmp: Tags) -> float | None:
    if midnight := find_time(f"{_text(exif.get('GPSDateStamp'))} 00:00:00Z"):
        hours = _sexagesimal(exif.get("GPSTimeStamp"))
        if hours is not None:
            return round(midnight.timestamp() + 3600 * hours, 3)
    for text in f"{local_text(time)}{_text(exif.get('OffsetTimeOriginal'))}", xmp.get("createdate", ""):
        if (zoned := find_time(text)) and zoned.tzinfo and local_text(zoned) == local_text(time):
            return zoned.timestamp()
    return None


def _position(exif: Tags, xmp: Tags) -> Position | None:
    if xmp.get("gpsstatus", "").lower() == "invalid" or _text(exif.get("GPSStatus")) == "V":
        return None
    altitude_m = number_within(exif.get("GPSAltitude"), *HEIGHTS_M)
    if altitude_m and exif.get("GPSAltitudeRef") in (1, b"\x01"):
        altitude_m = -abs(altitude_m)
    heights = xmp.get("relativealtitude"), xmp.get("absolutealtitude") if altitude_m is None else altitude_m
    # EXIF comes first, since tools that correct a position write it there. Some firmware has the typo.
    return gps_fix(_degrees(exif, "GPSLatitude"), _degrees(exif, "GPSLongitude"), *heights) or gps_fix(
        xmp.get("gpslatitude"), xmp.get("gpslongitude") or xmp.get("gpslongtitude"), *heights
    )


def _degrees(exif: Tags, key: str) -> float | None:
    degrees = _sexagesimal(exif.get(key))
    sign = {"N": 1, "E": 1, "S": -1, "W": -1}.get(_text(exif.get(f"{key}Ref", ""))[:1].upper())
    return sign * degrees if sign and degrees is not None else None


def _sexagesimal(value: object) -> float | None:
    """Some cameras give a single number, or 0/0 for the seconds, or a sign as well as a hemisphere."""
    parts = [number_within(part, -360, 360) for part in (value if isinstance(value, tuple) else (value,))]
    if not parts or parts[0] is None:
        return None
    return sum(abs(part or 0) / 60**place for place, part in enumerate(parts[:3]))


def _lens_by_aperture(exif: Tags) -> str | None:
    is_dji = _text(exif.get("Make")).upper().startswith("DJI")
    return "thermal" if is_dji and number_within(exif.get("FNumber"), *THERMAL_F_NUMBERS) else None

"""Reads the farm's list of turbines: a spreadsheet's CSV, or KML."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from charset_normalizer import from_bytes

from edge.errors import HubwatchError
from edge.imaging.pose import Position
from edge.logbook.entries import Turbine
from edge.logbook.locating.aims import PLAUSIBLE_HUB_M
from edge.logbook.locating.farm import turbine_id

MAX_BYTES = 16 * 2**20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""Excel saves "Unicode text" as UTF-16, and plain "CSV" in the Windows code page."""
HEADING_ROWS = 20
COLUMNS = {
    "name": [
        r"(turbine|wtg|wea|wt)(name|label)?",
        r"name|label",
        r"(turbine|wtg|wea|wt|asset)?(id|no|nr|number)",
    ],
    "latitude": [r"(gps|turbine)?lat(itude)?(deg(rees)?|dd|wgs84|n)*"],
    "longitude": [r"(gps|turbine)?(lon|long|lng|longitude)(deg(rees)?|dd|wgs84|e)*"],
    "hub": [r"(hub|spinner)(size|diameter|dia|width)?(m|cm|mm)?"],
}
"""Headings, without case, spaces or punctuation; the likeliest first."""
_NUMBER = r"\d+(?:\.\d+)?(?:[Ee][-+]\d\d?)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEW]?) ?(?P<sign>[-+]?)(?P<degrees>{_NUMBER})"
    rf"(?:[°o ]+(?:(?P<minutes>{_NUMBER})(?:\W+(?:(?P<seconds>{_NUMBER})\W*)?)?)?)?(?P<after>[NSEW]?)",
    re.IGNORECASE,
)


class _ListedRow(NamedTuple):
    where: str
    name: str
    latitude: str
    longitude: str
    hub: str = ""
    hub_heading: str = ""


def read_farm_list(path: Path) -> list[Turbine]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise HubwatchError(f"{path} is over {MAX_BYTES // 2**20} MB: give the list of turbines alone.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise HubwatchError(f"{path} is a workbook or a KMZ file: save it as CSV or KML.")
    text = str(from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best() or "").lstrip()
    turbines: dict[str, Turbine] = {}
    try:
        for row in _placemarks(text) if text.startswith("<") else _table_rows(text):
            turbine = _turbine(row)
            if turbines.setdefault(turbine.id, turbine) != turbine:
                raise ValueError(
                    f"{row.where} repeats the name {turbines[turbine.id].name!r}: give each its own"
                )
    except (ValueError, csv.Error, ElementTree.ParseError) as error:
        raise HubwatchError(f"Cannot read {path}: {error}.") from None
    if not turbines:
        raise HubwatchError(f"{path} lists no turbine: give a name, a latitude and a longitude for each.")
    return list(turbines.values())


def _column(headings: list[str], field: str) -> int | None:
    plain = [re.sub(r"[\W_]", "", heading.casefold()) for heading in headings]
    found = (
        at for pattern in COLUMNS[field] for at, heading in enumerate(plain) if re.fullmatch(pattern, heading)
    )
    return next(found, None)


def _table_rows(text: str) -> Iterator[_ListedRow]:
    """The delimiter is the one that gives the headings, which may follow a title."""
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for _, headings in zip(range(HEADING_ROWS), rows, strict=False):
            name, latitude, longitude, hub = (_column(headings, field) for field in COLUMNS)
            if name is None or latitude is None or longitude is None:
                continue
            for row in rows:
                where, cells = f"line {rows.line_num}", [cell.strip() for cell in row] + [""] * len(headings)
                if any(cells[len(headings) :]):
                    raise ValueError(
                        f"{where} has more cells than headings: quote those that hold {delimiter!r}"
                    )
                is_units = not cells[name] and not re.search(r"\d", cells[latitude] + cells[longitude])
                if not (is_units or row == headings or cells[name].casefold() in ("total", "sum")):
                    size = ("", "") if hub is None else (cells[hub], headings[hub])
                    yield _ListedRow(where, cells[name], cells[latitude], cells[longitude], *size)
            return
    raise ValueError("it needs columns headed name, latitude and longitude")


def _placemarks(text: str) -> Iterator[_ListedRow]:
    """Points only: a farm's file often has its roads and boundary too."""
    for number, mark in enumerate(ElementTree.fromstring(text).iterfind(".//{*}Placemark"), 1):
        if (point := mark.findtext(".//{*}Point/{*}coordinates")) is None:
            continue
        data = {
            field.get("name", ""): (field.findtext("{*}value") or field.text or "").strip()
            for tag in ("Data", "SimpleData")
            for field in mark.iterfind(f".//{{*}}{tag}")
        }
        headings, values = list(data), list(data.values())
        named, hub = _column(headings, "name"), _column(headings, "hub")
        name = (mark.findtext("{*}name") or "").strip() or ("" if named is None else values[named])
        longitude, latitude, *_ = (*point.split(","), "")
        size = ("", "") if hub is None else (values[hub], headings[hub])
        yield _ListedRow(f"placemark {number}", name, latitude.strip(), longitude.strip(), *size)


def _turbine(row: _ListedRow) -> Turbine:
    if not (name := " ".join(unicodedata.normalize("NFC", row.name).split())):
        raise ValueError(f"{row.where} has no name")
    position = Position(_degrees(row, row.latitude, "NS", 90), _degrees(row, row.longitude, "EW", 180))
    return Turbine(id=turbine_id(name), name=name, listed=True, position=position, hub_diameter_m=_hub_m(row))


def _plain(number: str) -> str:
    return unicodedata.normalize("NFKC", number).replace(",", ".").replace("\N{MINUS SIGN}", "-").lstrip("'")


def _degrees(row: _ListedRow, text: str, hemispheres: str, limit: int) -> float:
    """Decimal degrees, or degrees, minutes and seconds."""
    if match := _ANGLE.fullmatch(_plain(text)):
        whole, minutes, seconds = (float(match[part] or 0) for part in ("degrees", "minutes", "seconds"))
        degrees, hemisphere = (
            whole + minutes / 60 + seconds / 3600,
            (match["before"] + match["after"]).upper(),
        )
        is_negative = match["sign"] == "-"
        is_clear = not hemisphere or (hemisphere in list(hemispheres) and not is_negative)
        if is_clear and degrees <= limit and max(minutes, seconds) < 60:
            return round(-degrees if is_negative or hemisphere == hemispheres[1] else degrees, 8)
    what = "latitude" if limit == 90 else "longitude"
    raise ValueError(f"{row.where} has {text!r} for a {what}: give WGS 84 degrees, such as 55.5012")


def _hub_m(row: _ListedRow) -> float | None:
    if row.hub.casefold() in ("", "-", "n/a", "na"):
        return None
    if match := re.fullmatch(rf"({_NUMBER}) *([cm]?m)?", _plain(row.hub).casefold()):
        in_heading = re.search(r"([cm]m)\W*$", row.hub_heading.casefold())
        metres = (
            float(match[1])
            / {"m": 1, "cm": 100, "mm": 1000}[match[2] or (in_heading[1] if in_heading else "m")]
        )
        if PLAUSIBLE_HUB_M[0] <= metres <= PLAUSIBLE_HUB_M[1]:
            return metres
    raise ValueError(f"{row.where} has {row.hub!r} for the hub's diameter: give metres, such as 4.2")

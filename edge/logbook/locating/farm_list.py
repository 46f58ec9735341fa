"""Reads the farm's list of turbines as owners send it. What is unclear is refused, or said."""

from __future__ import annotations

import csv
import logging
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from xml.parsers.expat import ExpatError

from edge.errors import HubwatchError
from edge.imaging.aims import PLAUSIBLE_HUB_M
from edge.imaging.pose import Position
from edge.logbook.entries import Turbine
from edge.logbook.locating.farm import turbine_id
from edge.logbook.locating.farm_files import MAX_BYTES, MAX_COLUMNS, Table, tables_in
from edge.logbook.locating.farm_headings import Columns

log = logging.getLogger(__name__)

HEADING_ROWS = 40
TOTALS = "total", "sum", "summe", "gesamt", "totale", "totaal"
SAME_DEGREES = 0.0003
"""A second of arc, to which one of two columns may be rounded."""
_DAMAGED = (
    csv.Error,
    ExpatError,
    SyntaxError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    RuntimeError,
)
_NUMBER = r"\d+(?:\.\d+)?(?:[Ee][-+]\d\d?)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEWO]?) ?(?P<sign>[-+]?)(?P<degrees>{_NUMBER})"
    rf"(?:(?:[° :]+|o(?= ?\d))(?:(?P<minutes>{_NUMBER})(?:\W+(?:(?P<seconds>{_NUMBER})\W*)?)?)?)?"
    r"(?P<after>[NSEWOo]?)"
)
_METRES = re.compile(r"-?(\d{4,8}|\d{1,3}( \d{3})+|\d{1,3}(\.\d{3}){2})(\.\d+)?( ?m? ?[NE]?)")
_WESTERN_LETTERS = re.compile("(?i)(?<=[a-z])[ß-ïñ-öø-üš°’]{1,2}|[ß-ïñ-öø-üš]{1,2}(?=[a-z])| – ")  # noqa: RUF001
"""As they stand in words. Other alphabets read as Windows-1252 give long runs, signs, or Icelandic."""


def read_farm_list(path: Path) -> list[Turbine]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise HubwatchError(f"{path} is over {MAX_BYTES // 2**20} MB: give the list of turbines alone.")
    turbines: dict[str, Turbine] = {}
    try:
        for table in _headed(tables_in(content)):
            for where, turbine in table.turbines():
                if (known := turbines.setdefault(turbine.id, turbine)) != turbine:
                    raise ValueError(f"{where} repeats the name {known.name!r}: give each its own")
            for remark in table.remarks.values():
                log.warning("%s: %s.", path, remark)
    except ValueError as error:
        raise HubwatchError(f"Cannot read {path}: {error}.") from None
    except _DAMAGED as error:
        raise HubwatchError(f"Cannot read {path}, which is damaged ({error}): save it again.") from None
    if not turbines:
        raise HubwatchError(f"{path} lists no turbine: give a name, a latitude and a longitude for each.")
    return list(turbines.values())


def _headed(tables: Iterator[Table]) -> list[_TurbineTable]:
    """The headings may follow a title. If no table has them, the nearest miss is named."""
    found, misses = [], [(-3, 0, list[str](), Columns.of([]).missing, False)]
    for table in tables:
        rows = iter(table.rows)
        for _, cells in islice(rows, HEADING_ROWS):
            headings = [cell.strip() for cell in cells[:MAX_COLUMNS]]
            if not (missing := Columns.of(headings).missing):
                found.append(_TurbineTable(headings, table._replace(rows=rows)))
                break
            filled = list(filter(None, headings))
            misses.append((-len(missing), len(filled), filled, missing, table.is_code_page))
    if found:
        return found
    *_, filled, missing, is_code_page = max(misses, key=lambda miss: miss[:2])
    has = ", ".join(repr(heading[:40]) for heading in filled[:40]) or "none"
    raise ValueError(
        f"it is unclear which column holds the {' and '.join(missing)}. Its columns are {has}."
        f" It needs columns headed name, latitude and longitude{', saved as CSV UTF-8' * is_code_page}"
    )


class _TurbineTable:
    def __init__(self, headings: list[str], table: Table) -> None:
        self._headings, self._columns, self._is_code_page = headings, Columns.of(headings), table.is_code_page
        self._rows = [(where, cells) for where, cells in table.rows if not _is_blank_or_total(cells)]
        self.remarks: dict[str, str] = {}
        """What the user should check, once for each kind."""

    def turbines(self) -> Iterator[tuple[str, Turbine]]:
        placed = {where: cells for where, cells in self._rows if self._has_position(cells)}
        # A register's "name" may be the farm's, with the turbine's number in another column.
        varied = (
            at
            for at in self._columns.name
            if 2 * len({_cell(row, at) for row in placed.values()}) > len(placed)
        )
        named = next(varied, self._columns.name[0])
        shapes = {_shape(_cell(cells, named)) for cells in placed.values()}
        longitudes = "".join(self._coordinates(cells)[1][0] for cells in placed.values()).upper()
        self._o_is_west = "E" in re.sub(r"E[-+]\d", "", longitudes)
        for where, cells in self._rows:
            name = _cell(cells, named)
            # Units, repeated headings and footnotes have no position, and no name like a turbine's.
            if where in placed or (name and _shape(name) in shapes):
                try:
                    yield where, self._turbine(name, cells)
                except ValueError as error:
                    raise ValueError(f"{where} {error}") from None
            elif name not in ("", self._headings[named]):
                self.remarks.setdefault(
                    "passed", f"{where}, {name[:40]!r}, has no position, and is passed over"
                )

    def _coordinates(self, cells: list[str]) -> tuple[list[str], list[str]]:
        columns = self._columns
        if columns.latitude and columns.longitude:
            return [_cell(cells, at) for at in columns.latitude], [
                _cell(cells, at) for at in columns.longitude
            ]
        text = _cell(cells, columns.point[0])
        if well_known := re.match(r"(?i)(?:multi)?point ?z? ?\(+(\S+) ([^\s)]+)", text):
            return [well_known[2]], [well_known[1]]
        latitude, *rest = re.split(r", |; ?" if ", " in text or ";" in text else r",|(?<=[NS]) ", text)
        return [latitude], [",".join(rest)]

    def _has_position(self, cells: list[str]) -> bool:
        return all(re.match(r"\W*\w? ?\d", texts[0]) for texts in self._coordinates(cells))

    def _turbine(self, name: str, cells: list[str]) -> Turbine:
        if len(self._headings) < MAX_COLUMNS and any(map(str.strip, cells[len(self._headings) :])):
            raise ValueError("has more cells than headings: quote those that hold a comma")
        if not (name := " ".join(unicodedata.normalize("NFC", name).split())):
            raise ValueError("has no name")
        if self._is_code_page and not name.isascii():
            advice = "save the list as CSV UTF-8, or as XLSX"
            if not _WESTERN_LETTERS.sub("", name).isascii():
                raise ValueError(f"has a name in an unknown encoding, which reads as {name!r}: {advice}")
            self.remarks["text"] = f"its encoding is taken for Windows-1252. If {name!r} is wrong, {advice}"
        latitudes, longitudes = self._coordinates(cells)
        position = Position(self._agreed(latitudes, "latitude"), self._agreed(longitudes, "longitude"))
        hub_m = next((_hub_m(_cell(cells, at), self._headings[at]) for at in self._columns.hub), None)
        return Turbine(id=turbine_id(name), name=name, listed=True, position=position, hub_diameter_m=hub_m)

    def _agreed(self, texts: Sequence[str], what: str) -> float:
        """Two columns may give one angle in two forms, or hold its degrees and minutes apart."""
        headings = [self._headings[at] for at in getattr(self._columns, what)] or [""]
        first, *others = (self._degrees(*pair, what) for pair in zip(texts, headings, strict=False))
        if any(abs(other - first) > SAME_DEGREES for other in others):
            raise ValueError(f"differs in {' and '.join(headings)}: keep one column, in WGS 84 degrees")
        return first

    def _degrees(self, text: str, heading: str, what: str) -> float:
        """Decimal degrees, or degrees, minutes and seconds."""
        hemispheres, limit = ("NS", 90) if what == "latitude" else ("EW", 180)
        advice = "give WGS 84 degrees, such as 55.5012"
        if _METRES.fullmatch(_plain(text)):
            advice = f"projected coordinates, such as UTM, cannot be read, so {advice}"
        if match := _ANGLE.fullmatch(re.sub("[nsew]", lambda one: one[0].upper(), _plain(text))):
            whole, minutes, seconds = (float(match[part] or 0) for part in ("degrees", "minutes", "seconds"))
            degrees, is_negative = whole + minutes / 60 + seconds / 3600, match["sign"] == "-"
            in_heading = re.search(r"[(\[°] ?(S|W)(outh|est)?[)\]]", heading)
            letter = (match["before"] + match["after"]).upper() or (in_heading[1] if in_heading else "")
            if letter == "O":
                letter = "W" if self._o_is_west else "E"
                self.remarks["O"] = (
                    f"the O in {text!r} is east in German, and west in French and Spanish. It is taken for"
                    f" {letter} unless the pictures' positions say otherwise: write E or W"
                )
            is_clear = not letter or (letter in list(hemispheres) and not is_negative)
            if is_clear and degrees <= limit and max(minutes, seconds) < 60:
                return round(-degrees if is_negative or letter == hemispheres[1] else degrees, 8)
            if limit < degrees <= 180 or letter not in hemispheres:
                advice = "see whether latitude and longitude are swapped"
        raise ValueError(f"has {text[:40]!r} for a {what}: {advice}")


def _is_blank_or_total(cells: list[str]) -> bool:
    return next(filter(None, map(str.strip, cells)), "total").casefold().rstrip(":") in TOTALS


def _cell(cells: list[str], at: int) -> str:
    return cells[at].strip() if at < len(cells) else ""


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _plain(number: str) -> str:
    text = unicodedata.normalize("NFKC", number[:60].replace("º", "°"))
    return text.replace(",", ".").replace("\N{MINUS SIGN}", "-").lstrip("'")


def _hub_m(text: str, heading: str) -> float | None:
    if text.casefold() in ("", "-", "n/a", "na"):
        return None
    if match := re.fullmatch(rf"({_NUMBER}) *([cm]?m)?", _plain(text).casefold()):
        in_heading = re.search(r"([cm]m)\W*$", heading.casefold())
        unit = match[2] or (in_heading[1] if in_heading else "m")
        if (
            PLAUSIBLE_HUB_M[0]
            <= (metres := float(match[1]) / {"m": 1, "cm": 100, "mm": 1000}[unit])
            <= PLAUSIBLE_HUB_M[1]
        ):
            return metres
    raise ValueError(f"has {text[:40]!r} for the hub's diameter: give metres, such as 4.2")

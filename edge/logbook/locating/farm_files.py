"""Opens a farm's list, whether CSV, XLSX, KML or KMZ, as tables of text."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.parsers import expat

from charset_normalizer import from_bytes

from edge.logbook.locating.farm_headings import Columns

MAX_BYTES = 32 * 2**20
"""Also once unzipped. A national register of 75,000 turbines has half as much."""
MAX_COLUMNS = 500
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""Excel saves "Unicode text" as UTF-16, and plain "CSV" in the Windows code page."""
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,99}encoding=["']([\w-]+)""")


class Table(NamedTuple):
    rows: Iterable[tuple[str, list[str]]]
    """Where each is, and its cells."""
    is_code_page: bool = False
    """The text names no encoding and is not Unicode, so Windows-1252 is a guess."""


def tables_in(content: bytes) -> Iterator[Table]:
    """Each sheet, each KML file, or a text as each delimiter would cut it."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("it is an old or locked Excel file: save it as XLSX or CSV")
    if not content.startswith(b"PK\x03\x04"):
        yield from _text_tables(content)
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(one.file_size for one in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to over {MAX_BYTES // 2**20} MB: give the list of turbines alone")
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        if kmls := [name for name in names if name.lower().endswith(".kml")]:
            yield from (table for name in kmls for table in _text_tables(archive.read(name)))
        elif "xl/workbook.xml" in names:
            yield from _sheets(content)
        else:
            raise ValueError("it is an archive with no workbook or KML in it: save it as XLSX, CSV or KML")


def _sheets(content: bytes) -> Iterator[Table]:
    import openpyxl  # Slow to import.

    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state too few rows.
            yield Table(
                (f"row {number} of {sheet.title}", ["" if cell is None else str(cell) for cell in row])
                for number, row in enumerate(sheet.iter_rows(values_only=True), 1)
            )


def _text_tables(content: bytes) -> Iterator[Table]:
    declared = [match[1].decode()] if (match := _DECLARED.match(content)) else []
    is_declared = declared and not declared[0].lower().startswith("utf")
    readings = from_bytes(content, cp_isolation=declared if is_declared else ENCODINGS, threshold=1)
    # What is valid Unicode is never a code page's, however well that scores.
    best = min(readings, key=lambda one: one.encoding == "cp1252", default=None)
    if best is None:
        raise ValueError("its encoding is unclear: save it as CSV UTF-8, XLSX, or KML in UTF-8")
    text, is_code_page = str(best).lstrip(), best.encoding == "cp1252" and not is_declared
    if text.startswith("<"):
        yield Table(_Placemarks(text).rows(), is_code_page)
    else:
        yield from (Table(_lines(text, delimiter), is_code_page) for delimiter in ",;\t|")


def _lines(text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((f"line {rows.line_num}", row) for row in rows)


class _Placemarks:
    """Points only: a farm's file often has its roads and boundary too.

    Namespaces are not resolved, since GIS programs use prefixes that they forgot to declare.
    """

    def __init__(self, text: str) -> None:
        self._open: list[tuple[str, str]] = [("", "")]
        """Each element's tag, and its `name` attribute."""
        self._text: list[str] = []
        self._marks: list[dict[str, str]] = [{}]
        self._done: list[dict[str, str]] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.Parse(text, True)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append((name.rpartition(":")[2], attributes.get("name", "")))
        self._text.clear()
        if self._open[-1][0] == "Placemark":
            self._marks.append({})

    def _end(self, _: str) -> None:
        (tag, field), (parent, parents_field) = self._open.pop(), self._open[-1]
        if tag == "Placemark":
            self._done.append(self._marks.pop())
        elif (parent, tag) in (("Placemark", "name"), ("Point", "coordinates")):
            self._marks[-1].setdefault(f"<{tag}>", "".join(self._text))
        elif tag == "SimpleData" or (parent, tag) == ("Data", "value"):
            self._marks[-1][field or parents_field] = "".join(self._text)

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        fields = list(dict.fromkeys(field for mark in self._done for field in mark))[:MAX_COLUMNS]
        columns = Columns.of(fields)
        names, hubs = ["<name>", *(fields[at] for at in columns.name)], [fields[at] for at in columns.hub]
        yield "", ["name", "longitude", "latitude", *hubs]
        for number, mark in enumerate(self._done, 1):
            if "<coordinates>" in mark:
                name = next(filter(str.strip, (mark.get(one, "") for one in names)), "")
                point = [*mark["<coordinates>"].split(","), ""][:2]
                yield f"placemark {number}", [name, *point, *(mark.get(one, "") for one in hubs)]

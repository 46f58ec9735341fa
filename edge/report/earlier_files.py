"""Tells an earlier report's files, which may be replaced, from any others of the same name."""

import re
import zipfile
from pathlib import Path

from edge.errors import HubwatchError
from edge.report.tables import COLUMNS
from edge.report.workbook import AUTHOR

HEAD_BYTES = 2048
FIRST_COLUMNS = 25
"""Every release's CSV begins with these."""
HEADS = {
    ".html": rb"\s*<!doctype html>.*default-src 'none'.*<title>Hub inspection report",
    ".csv": f"\ufeff{','.join(COLUMNS[:FIRST_COLUMNS])}(,({'|'.join(COLUMNS)}))*\r\n".encode(),
    ".json": rb'\{\n  "format": 1,\n  "turbines": \[',
    # A spreadsheet program that saves it makes the two times differ.
    ".xlsx": rf".*<dc:creator>{AUTHOR}<.*<dcterms:created[^>]*>([^<]+)<.*<dcterms:modified[^>]*>\1<".encode(),
}


def check_replaceable(path: Path, suffix: str) -> None:
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_of_a_report(path, suffix))):
        raise HubwatchError(
            f"{path} would be overwritten, and it is not as an earlier report left it. "
            "Give --out another name, or move that file."
        )


def _is_of_a_report(path: Path, suffix: str) -> bool:
    try:
        part = zipfile.Path(path, "docProps/core.xml") if suffix == ".xlsx" else path
        with part.open("rb") as file:
            return bool(re.match(HEADS[suffix], file.read(HEAD_BYTES), re.DOTALL))
    except (zipfile.BadZipFile, KeyError, FileNotFoundError):
        return False

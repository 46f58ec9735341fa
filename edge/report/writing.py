"""Writes a report's four files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path

from edge.atomic import PARTIAL_SUFFIX, replace_file, write_atomically
from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.logbook.locating.farm_list import read_farm_list
from edge.report.contents import Report, ReportHeading
from edge.report.earlier_files import check_replaceable
from edge.report.html import report_html
from edge.report.logo import read_logo
from edge.report.tables import as_csv, as_json
from edge.report.workbook import as_xlsx

TABLES = {".csv": as_csv, ".json": as_json, ".xlsx": as_xlsx}
DAYS_NAMED = 10


def write_report(
    inputs: Sequence[Path],
    out: Path,
    day: date | None = None,
    farm_list: Path | None = None,
    heading: ReportHeading | None = None,
    logo: Path | None = None,
) -> Report:
    """`out` is the HTML file, and the tables go beside it. With `day`, undated inspections stay in."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise HubwatchError(f"{out} is not an HTML file's name. Give one such as {out / 'report.html'}.")
    check_replaceable(out, ".html")
    for suffix in TABLES:
        check_replaceable(out.with_suffix(suffix), suffix)
    logo_uri = read_logo(logo) if logo else None
    with Logbook.of(inputs, read_farm_list(farm_list) if farm_list else None) as logbook:
        report = Report.of(logbook, inputs, heading, day)
        if not report.flown:
            raise HubwatchError(_why_empty(logbook, inputs, day))
        out.parent.mkdir(parents=True, exist_ok=True)
        tables = {out.with_suffix(suffix): make(report) for suffix, make in TABLES.items()}
        _write_together({**tables, out: report_html(logbook, report, logo_uri)})
    return report


def _write_together(files: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """All or none, so that a full disk or a workbook that Excel holds leaves no files that disagree."""
    ready = {path: path.with_name(path.name + PARTIAL_SUFFIX) for path in files}
    try:
        for path, content in files.items():
            write_atomically(ready[path], content)
        for path in filter(Path.exists, files):
            replace_file(path, path)  # It changes nothing, but fails as replacing it would.
        for path in files:
            replace_file(ready[path], path)
    finally:
        for path in ready.values():
            path.unlink(missing_ok=True)


def _why_empty(logbook: Logbook, inputs: Sequence[Path], day: date | None) -> str:
    words = f"Nothing was inspected {f'on {day} ' if day else ''}in {', '.join(map(str, inputs))}."
    starts = filter(None, (inspection.started_utc_s for inspection in logbook.inspections()))
    if days := sorted({date.fromtimestamp(utc_s) for utc_s in starts})[-DAYS_NAMED:]:
        return f"{words} The latest days with inspections are {', '.join(map(str, days))}."
    return " ".join([words, *(f"{one.path} was not read: {one.reason}" for one in logbook.problems()[:1])])

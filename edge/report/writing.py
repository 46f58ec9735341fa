"""Writes a report's four files."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from edge.atomic import write_atomically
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
        tables = {suffix: make(report) for suffix, make in TABLES.items()}
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, report_html(logbook, report, logo_uri))
    for suffix, content in tables.items():
        write_atomically(out.with_suffix(suffix), content)
    return report


def _why_empty(logbook: Logbook, inputs: Sequence[Path], day: date | None) -> str:
    words = f"Nothing was inspected {f'on {day} ' if day else ''}in {', '.join(map(str, inputs))}."
    starts = filter(None, (inspection.started_utc_s for inspection in logbook.inspections()))
    if days := sorted({date.fromtimestamp(utc_s) for utc_s in starts})[-DAYS_NAMED:]:
        return f"{words} The latest days with inspections are {', '.join(map(str, days))}."
    return " ".join([words, *(f"{one.path} was not read: {one.reason}" for one in logbook.problems()[:1])])

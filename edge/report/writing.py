"""Writes a report's three files."""

from __future__ import annotations

from base64 import b64encode
from datetime import date, datetime
from pathlib import Path

import jinja2

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.logbook.entries import Inspection
from edge.logbook.svg import svg_path
from edge.logbook.wording import in_words
from edge.report.tables import Section, as_csv, as_json

RESULT_WORDS = {
    "findings_confirmed": "Findings confirmed",
    "findings_to_review": "Findings to review",
    "findings_missing": "Findings not delivered",
    "nothing_found": "Inspected, nothing found",
    "partly_inspected": "Only partly inspected",
    "could_not_inspect": "Could not inspect",
}


def write_report(inputs: list[Path], out: Path, day: date | None = None) -> list[Inspection]:
    """`out` is the HTML file; the CSV and JSON go beside it. With `day`, undated visits stay in."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise HubwatchError(f"{out} is not an HTML file's name. Give one such as {out / 'report.html'}.")
    with Logbook.of(inputs) as logbook:
        turbines = [(one, logbook.defects(one.id)) for one in logbook.inspections(day=day)]
        html = _as_html(logbook, turbines)
    if not turbines:
        raise HubwatchError(
            f"Nothing was inspected {f'on {day} ' if day else ''}in {', '.join(map(str, inputs))}."
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, html)
    write_atomically(out.with_suffix(".csv"), as_csv(turbines))
    write_atomically(out.with_suffix(".json"), as_json(turbines))
    return [inspection for inspection, _ in turbines]


def _as_html(logbook: Logbook, turbines: list[Section]) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "in_words": in_words,
        "percent": "{:.0%}".format,
        "data_uri": lambda jpeg: f"data:image/jpeg;base64,{b64encode(jpeg).decode()}",
        "outline": lambda picture: svg_path(logbook.picture_outline(picture), picture.hub_box),
        "local_time": _local_time,
    }
    return (
        environment.get_template("report.html")
        .render(logbook=logbook, turbines=turbines, results=RESULT_WORDS)
        .encode()
    )


def _local_time(utc_s: float | None) -> str:
    return "" if utc_s is None else f"{datetime.fromtimestamp(utc_s).astimezone():%Y-%m-%d %H:%M %Z}"

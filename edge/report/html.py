"""The report for a turbine's owner: one HTML file that holds its own pictures, and has no script."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from time import time
from typing import NamedTuple

import jinja2

from edge.logbook import wording
from edge.logbook.assessing.diagram import hub_diagram
from edge.logbook.book import Logbook
from edge.report.contents import Report
from edge.report.farm_map import farm_map
from edge.report.tiles import tiles
from edge.report.views import marked_views
from edge.version import __version__
from edge.vision.finding import FindingKind


class PictureDetail(NamedTuple):
    evidence_px: int
    view_px: int
    quality: int
    most_views: int
    """Of those that are chosen to show defects."""
    thumbnails: int
    """Of a defect's other sightings."""
    is_large: bool
    """Then the hub's outline is left out, and a picture loads only as it comes into view or is printed."""


DETAIL_UP_TO = {
    250: PictureDetail(560, 800, 82, 12, 5, is_large=False),
    700: PictureDetail(360, 560, 75, 6, 3, is_large=False),
    2500: PictureDetail(256, 400, 65, 4, 0, is_large=True),
    math.inf: PictureDetail(192, 320, 60, 4, 0, is_large=True),
}
"""By the number of turbines and pieces of evidence, so that a large farm's file can still be sent."""


def report_html(logbook: Logbook, report: Report | None = None, logo: str | None = None) -> Iterator[bytes]:
    """In pieces, as it is made. By default it covers the whole logbook. `logo` is from `read_logo`."""
    report = report or Report.of(logbook, [logbook.path.parent] if logbook.path else [])
    entries = len(report.sections) + len(report.urgent) + sum(1 + bool(one.earlier) for one in report.defects)
    detail = next(detail for most, detail in DETAIL_UP_TO.items() if entries <= most)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "in_words": wording.in_words,
        "percent": _percent,
        "mm": _millimetres,
        "data_uri": lambda jpeg: f"data:image/jpeg;base64,{b64encode(jpeg).decode()}",
        "css_text": lambda text: "".join(f"\\{ord(letter):06x}" for letter in text),
        "day": partial(_local, "%Y-%m-%d"),
        "minute": partial(_local, "%Y-%m-%d %H:%M %Z"),
        "second": partial(_local, "%H:%M:%S"),
    }
    environment.globals |= {
        "report": report,
        "detail": detail,
        "wording": wording,
        "status_words": wording.STATUS_WORDS,
        "logo": logo,
        "kinds": [kind.value for kind in FindingKind],
        "release": __version__,
        "now": time(),
        "section_numbers": {chapter: number for number, chapter in enumerate(report.sections, 1)},
        "farm_map": farm_map,
        "hub_diagram": hub_diagram,
        "tiles": partial(tiles, logbook, quality=detail.quality),
        "marked_views": partial(
            marked_views,
            logbook,
            most=detail.most_views,
            width_px=detail.view_px,
            quality=detail.quality,
            outlines=not detail.is_large,
        ),
    }
    return (piece.encode() for piece in environment.get_template("report.html").generate())


def _local(layout: str, utc_s: float | None) -> str:
    return "No date" if utc_s is None else datetime.fromtimestamp(utc_s).astimezone().strftime(layout)


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def _millimetres(length: float) -> str:
    """To two figures, since the scale is no better."""
    return f"{float(f'{length:.2g}'):,g}\N{NO-BREAK SPACE}mm"

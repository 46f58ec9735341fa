"""The report for other programs: JSON, and CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

import msgspec

from edge.logbook.entries import Defect, Inspection, Sighting
from edge.report.contents import Chapter, Report
from edge.version import __version__

Row = dict[str, Any]

FORMAT = 1
BOX_COLUMNS = ["x", "y", "width", "height"]
COLUMNS = [
    *("turbine", "started_utc", "result", "inspected", "total", "unit", "inspected_share"),
    *("id", "kind", "score", "verdict", "note", "utc", "source", "frame", "video_time_s"),
    *(*BOX_COLUMNS, "relative_size", "latitude", "longitude", "height_m", "altitude_m"),
    *("number", "severity", "severity_suggested", "size_mm", "place", "change", "sightings"),
    *("sides_seen", "smallest_defect_mm", "reasons", "doubts", "earlier_not_checked"),
    *("ref", "state", "action", "component", "change_suggested", "checked_by_inspector"),
]
"""Programs may count on their order, so new ones go at the end."""


def as_json(report: Report) -> bytes:
    document = {
        "format": FORMAT,
        "turbines": [_inspection(one, one.inspection) for one in report.chapters if one.inspection],
        "not_flown": [_turbine(one) for one in report.chapters if not one.inspection],
        "problems": report.problems,
        **asdict(report.heading),
        "release": __version__,
    }
    return msgspec.json.format(msgspec.json.encode(document))


def as_csv(report: Report) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({column: _inert(row.get(column)) for column in COLUMNS} for row in _rows(report))
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads accents.


def _rows(report: Report) -> Iterator[Row]:
    """One for each defect, and one for a turbine with none, so that "could not inspect" shows too."""
    for chapter in report.chapters:
        turbine = _inspection(chapter, chapter.inspection) if chapter.inspection else _turbine(chapter)
        turbine |= {key: " ".join(turbine.get(key, ())) for key in ("sides_seen", "reasons", "doubts")}
        turbine["earlier_not_checked"] = chapter.earlier_open
        for finding in turbine.get("findings") or [{}]:
            box = dict(zip(BOX_COLUMNS, finding.get("box", ()), strict=False))
            sightings = {"sightings": len(finding["sightings"])} if finding else {}
            yield turbine | finding | box | sightings | (finding.get("position") or {})


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, and Python 3.10 cannot write a NUL."""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _iso(utc_s: float | None) -> str | None:
    return None if utc_s is None else f"{datetime.fromtimestamp(utc_s, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


def _turbine(chapter: Chapter) -> Row:
    return {
        "turbine": chapter.turbine.name,
        "turbine_position": chapter.turbine.position,
        "result": chapter.result,
        "reasons": chapter.reasons,
    }


def _inspection(chapter: Chapter, inspection: Inspection) -> Row:
    return _turbine(chapter) | {
        "started_utc": _iso(inspection.started_utc_s),
        "position": inspection.position,
        "doubts": inspection.doubts,
        "sides_seen": inspection.sides_seen,
        "inspected": round(inspection.inspected, 2),
        "total": round(inspection.total, 2),
        "unit": inspection.unit,
        "inspected_share": round(inspection.inspected_share, 3),
        "outcomes": {name: round(amount, 2) for name, amount in sorted(inspection.outcomes.items())},
        "hub_px": inspection.hub_px,
        "smallest_defect_px": inspection.smallest_defect_px,
        "smallest_defect_mm": inspection.smallest_defect_mm,
        "made_with": inspection.made_with,
        "findings_missing": inspection.findings_missing,
        "checked_by_inspector": inspection.checked_by_inspector,
        "findings": [_defect(chapter, defect) for defect in chapter.found],
        "faint": [_defect(chapter, defect) for defect in chapter.faint],
        "earlier_defects": [
            _record(one.defect) | _then(one.defect) | {"state": one.state} for one in chapter.unseen
        ],
    }


def _then(defect: Defect) -> Row:
    return {"started_utc": _iso(defect.utc_s), "id": defect.best.id, "size_mm": defect.size_mm}


def _record(defect: Defect) -> Row:
    return {
        "ref": defect.ref or None,
        "ref_provisional": defect.ref_is_provisional,
        "state": defect.state,
        "kind": defect.kind,
        "severity": defect.grade,
        "severity_suggested": defect.severity is None,
        "action": defect.recommended_action,
        "component": defect.component,
        "place": defect.place_words,
    }


def _defect(chapter: Chapter, defect: Defect) -> Row:
    return {
        **_sighting(defect.best),
        **_record(defect),
        "number": defect.number or None,
        "verdict": defect.verdict,
        "note": defect.note,
        "size_mm": defect.size_mm,
        "change": defect.change,
        "change_suggested": defect.change_suggested,
        "defect_score": round(defect.score, 3),
        "sightings": list(map(_sighting, defect.sightings)),
        "history": list(map(_then, chapter.history(defect))),
    }


def _sighting(sighting: Sighting) -> Row:
    shared = "id", "kind", "score", "box", "relative_size", "size_mm", "source", "frame", "video_time_s"
    position = msgspec.to_builtins(sighting.pose and sighting.pose.position)
    return {name: getattr(sighting, name) for name in shared} | {
        "utc": _iso(sighting.utc_s),
        "position": position,
    }

"""The report for other programs: JSON, and CSV for a spreadsheet."""

import csv
import io
from datetime import datetime, timezone
from typing import Any

import msgspec

from edge.logbook.entries import Defect, Inspection

Section = tuple[Inspection, list[Defect]]

FORMAT = 1
TURBINE_COLUMNS = ["turbine", "started_utc", "result", "inspected", "total", "unit", "inspected_share"]
FINDING_COLUMNS = ["id", "kind", "score", "verdict", "note", "utc", "source", "frame", "video_time_s"]
BOX_COLUMNS = ["x", "y", "width", "height"]
POSITION_COLUMNS = ["latitude", "longitude", "height_m", "altitude_m"]


def as_json(turbines: list[Section]) -> bytes:
    return msgspec.json.format(
        msgspec.json.encode({"format": FORMAT, "turbines": list(map(_turbine, turbines))})
    )


def as_csv(turbines: list[Section]) -> bytes:
    """A row for each finding, and one for a turbine with none, so that "could not inspect" shows too."""
    text = io.StringIO()
    columns = [*TURBINE_COLUMNS, *FINDING_COLUMNS, *BOX_COLUMNS, "relative_size", *POSITION_COLUMNS]
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    for turbine in map(_turbine, turbines):
        for finding in turbine["findings"] or [{}]:
            box = dict(zip(BOX_COLUMNS, finding.get("box", ()), strict=False))
            row = turbine | finding | box | (finding.get("position") or {})
            writer.writerow({column: _inert(value) for column, value in row.items()})
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads accents.


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _iso(utc_s: float | None) -> str | None:
    return None if utc_s is None else f"{datetime.fromtimestamp(utc_s, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"


def _turbine(section: Section) -> dict[str, Any]:
    turbine, defects = section
    return {
        "turbine": turbine.name,
        "started_utc": _iso(turbine.started_utc_s),
        "position": msgspec.to_builtins(turbine.position),
        "result": turbine.result,
        "inspected": round(turbine.inspected, 2),
        "total": round(turbine.total, 2),
        "unit": turbine.unit,
        "inspected_share": round(turbine.inspected_share, 3),
        "outcomes": {name: round(amount, 2) for name, amount in sorted(turbine.outcomes.items())},
        "hub_px": turbine.hub_px,
        "smallest_defect_px": turbine.smallest_defect_px,
        "findings_missing": turbine.findings_missing,
        "findings": list(map(_finding, defects)),
    }


def _finding(defect: Defect) -> dict[str, Any]:
    best = defect.best
    shared = "id", "score", "box", "relative_size", "source", "frame", "video_time_s"
    fields = {name: getattr(best, name) for name in shared}
    fields |= {"kind": defect.kind, "verdict": defect.verdict, "note": defect.note}
    return msgspec.to_builtins(
        fields | {"position": best.pose and best.pose.position, "utc": _iso(best.utc_s)}
    )

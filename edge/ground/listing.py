"""The logbook as the page lists it: the newest visit first, and within it the newest finding."""

import math
from typing import Any

from edge.logbook.book import Logbook
from edge.logbook.entries import Defect
from edge.logbook.wording import in_words


def list_visits(logbook: Logbook, current_id: str | None) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [
        {
            "id": inspection.id,
            "name": inspection.name if inspection.named else "",
            "utc_s": inspection.started_utc_s,
            "findings": [_card(defect) for defect in reversed(logbook.defects(inspection.id))],
        }
        for inspection in logbook.inspections()
    ]
    if unsaved := [{"id": one.id, "kind": in_words(one.kind), **UNSAVED} for one in logbook.unsaved]:
        rows.append({"id": "unsaved", "name": "Not saved yet", "utc_s": None, "findings": unsaved})
    return sorted(rows, key=lambda row: (row["id"] != current_id, -(row["utc_s"] or -math.inf)))


UNSAVED = {"detail": "", "utc_s": None, "verdict": "unreviewed", "note": ""}


def _card(defect: Defect) -> dict[str, Any]:
    return {
        "id": defect.id,
        "kind": in_words(defect.kind),
        "detail": f"Score {defect.best.score:.2f} · Size\N{NBSP}{defect.best.relative_size:.0%}",
        "utc_s": defect.best.utc_s,
        "verdict": defect.verdict,
        "note": defect.note,
    }

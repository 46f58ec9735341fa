"""The logbook as each of the page's three views lists it."""

from __future__ import annotations

import math
from typing import Any

from edge.ground.descriptions import Description, describe_defect, describe_picture, describe_sighting
from edge.ground.station import Flying
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect, Inspection, Shortfall
from edge.logbook.judging.diagram import hub_diagram
from edge.logbook.locating.farm import natural_order
from edge.logbook.matching.change import last_seen
from edge.logbook.wording import RESULT_WORDS, in_words

VISITS_IN_FLIGHT = 8
"""The pilot's view lists this many, and the others are under Turbines."""
UNFINISHED = "could_not_inspect", "partly_inspected", "nothing_found"
WHILE_FLYING = "unheard_end", "view", "side"
"""Shortfalls that say no more than that the visit is not over."""


class Listing:
    """Made for one request."""

    def __init__(self, logbook: Logbook, flying: Flying) -> None:
        self._logbook, self._flying = logbook, flying
        self._current_id = flying.inspection.id if flying.inspection else None
        self._inspections = logbook.inspections()
        self._dates = {one.id: one.started_utc_s for one in self._inspections}
        self._latest = {one.turbine: one for one in sorted(self._inspections, key=_age, reverse=True)}
        self._waiting = sorted((one for one in self._inspections if one.unreviewed), key=_by_name)

    def tally(self) -> Description:
        first = min(self._waiting, key=lambda one: one.id != self._current_id, default=None)
        return {
            "to_review": sum(one.unreviewed for one in self._waiting) + len(self._logbook.unsaved),
            "reviewed": sum(one.confirmed + one.dismissed for one in self._inspections),
            "first": first and first.id,
        }

    def flight(self) -> Description:
        """The current visit, then those with news or with no date, then the newest."""
        logbook, current = self._logbook, self._flying.inspection
        news = {one.inspection for one in map(logbook.defect, self._flying.recent_findings) if one}
        urgent = sorted(
            self._inspections,
            key=lambda one: (
                one.id != self._current_id,
                not (one.unreviewed and one.id in news),
                not (one.unreviewed and one.started_utc_s is None),
                _age(one),
            ),
        )
        shown = sorted(
            urgent[:VISITS_IN_FLIGHT],
            key=lambda one: (
                one.id != self._current_id,
                one.id not in news or bool(one.started_utc_s),
                _age(one),
            ),
        )
        return {
            "current": self._visit(current, logbook.defects(current.id)) if current else None,
            "diagram": hub_diagram(()),
            "visits": [
                self._row(one)
                | {"findings": [describe_defect(each) for each in logbook.defects(one.id)[::-1]]}
                for one in shown
            ],
            "unsaved": [{"id": one.id, "name": in_words(one.kind)} for one in logbook.unsaved],
            "fly_again": [
                one.name
                for one in sorted(self._latest.values(), key=_by_name)
                if one.named and self._fly_again(one)
            ],
        }

    def turbines(self) -> Description:
        rows = []
        for inspection in sorted(self._inspections, key=_by_name):
            row = self._row(inspection)
            if row["is_latest"] and inspection.confirmed + inspection.unreviewed:
                standing = [one for one in self._logbook.defects(inspection.id) if one.verdict != "dismissed"]
                row["severity"] = max((one.severity or 0 for one in standing), default=0)
                row |= {change: sum(one.change == change for one in standing) for change in ("new", "grown")}
            rows.append(row)
        listed = (one for one in self._logbook.turbines() if one.listed and one.id not in self._latest)
        return {
            "visits": rows,
            "not_flown": [one.name for one in listed],
            "problems": self._logbook.problems(),
        }

    def review(self, inspection_id: str, defect_id: str) -> Description | None:
        """An edit can change an inspection's id, and then one of its defects leads to it."""
        logbook = self._logbook
        inspection = logbook.inspection(inspection_id)
        if not inspection and (defect := logbook.defect(defect_id)):
            inspection = logbook.inspection(defect.inspection)
        if not inspection:
            return None
        defects, own = logbook.defects(inspection.id), logbook.pictures(inspection.id)
        others = {one.picture for defect in defects for one in defect.sightings} - {one.id for one in own}
        visits = [one for one in self._inspections if one.turbine == inspection.turbine]
        began_s = inspection.started_utc_s or -math.inf
        earlier = [
            (one, logbook.defects(one.id)) for one in visits if (one.started_utc_s or math.inf) < began_s
        ]
        waiting = [one for one in self._waiting if one.id != inspection.id]
        following = min(waiting, key=lambda one: _by_name(one) < _by_name(inspection), default=None)
        return self._visit(inspection, defects) | {
            "defects": [self._in_full(defect, earlier) for defect in defects],
            "pictures": [describe_picture(one) for one in own],
            "other_pictures": [
                describe_picture(found) for one in filter(None, others) if (found := logbook.picture(one))
            ],
            "best_picture": inspection.views[0].id if inspection.views else None,
            "earlier_defects": [self._dated(one) for one in last_seen(earlier).values()],
            "visits": [{"id": one.id, "utc_s": one.started_utc_s} for one in visits],
            "following": following and following.id,
        }

    def _in_full(self, defect: Defect, earlier: list[tuple[Inspection, list[Defect]]]) -> Description:
        history = [one for _, held in earlier for one in held if one.history == defect.history]
        return self._dated(defect) | {
            "sightings": [describe_sighting(one) for one in defect.sightings],
            "history": [self._dated(one) for one in history],
        }

    def _dated(self, defect: Defect) -> Description:
        return describe_defect(defect) | {"utc_s": self._dates.get(defect.inspection)}

    def _row(self, inspection: Inspection) -> dict[str, Any]:
        is_open = self._is_being_flown(inspection) and inspection.result in UNFINISHED
        return {
            "id": inspection.id,
            "name": inspection.name,
            "named": inspection.named,
            "utc_s": inspection.started_utc_s,
            "result": "being_flown" if is_open else inspection.result,
            "result_words": "Being flown" if is_open else RESULT_WORDS[inspection.result],
            "confirmed": inspection.confirmed,
            "unreviewed": inspection.unreviewed,
            "dismissed": inspection.dismissed,
            "shortfalls": self._shortfalls(inspection),
            "doubts": inspection.doubts,
            "is_latest": self._is_latest(inspection),
            "fly_again": self._fly_again(inspection),
        }

    def _visit(self, inspection: Inspection, defects: list[Defect]) -> Description:
        states = {one.history: one.state for one in inspection.unseen}
        states |= dict.fromkeys((one.history for one in defects), "seen_again")  # type: ignore[arg-type]
        return self._row(inspection) | {
            "diagram": hub_diagram(inspection.coverage, inspection.rotor_angle, defects, inspection.can_tick),
            "coverage": inspection.coverage,
            "advice": inspection.advice,
            "can_tick": inspection.can_tick,
            "open_defects": [
                self._dated(one) | {"state": states.get(one.history, "not_checked")}
                for one in self._logbook.open_defects(inspection.turbine, before=inspection)
            ],
        }

    def _is_being_flown(self, inspection: Inspection) -> bool:
        return self._flying.is_heard and inspection.id == self._current_id

    def _shortfalls(self, inspection: Inspection) -> list[Shortfall]:
        hidden = WHILE_FLYING if self._is_being_flown(inspection) else ()
        return [one for one in inspection.shortfalls if one.cause not in hidden]

    def _fly_again(self, inspection: Inspection) -> bool:
        """Sides that only wait for the inspector's ticks need no flight."""
        causes = {one.cause for one in self._shortfalls(inspection)}
        is_short = "view" in causes or ("side" in causes and not inspection.can_tick)
        return is_short and self._is_latest(inspection)

    def _is_latest(self, inspection: Inspection) -> bool:
        return self._latest.get(inspection.turbine, inspection).id == inspection.id


def _age(inspection: Inspection) -> float:
    return -(inspection.started_utc_s or -math.inf)


def _by_name(inspection: Inspection) -> tuple[Any, ...]:
    return natural_order(inspection.name), _age(inspection), inspection.id

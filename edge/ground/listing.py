"""The logbook's inspections as all three views of the page list them, and the farm's view."""

from __future__ import annotations

import math
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from edge.ground.descriptions import PageDefect, describe_defect
from edge.ground.station import Flying
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect, InputProblem, Inspection, Shortfall, SideCoverage
from edge.logbook.judging.diagram import hub_diagram
from edge.logbook.locating.farm import natural_order
from edge.logbook.wording import RESULT_WORDS

UNFINISHED = "could_not_inspect", "partly_inspected", "nothing_found"
WHILE_FLYING = "unheard_end", "view", "side"
"""Shortfalls that say no more than that the flight is not over."""


class InspectionRow(Struct, kw_only=True):
    id: str
    name: str
    named: bool
    utc_s: float | None
    result: str
    result_words: str
    confirmed: int
    unreviewed: int
    dismissed: int
    shortfalls: list[Shortfall]
    doubts: tuple[str, ...]
    is_latest: bool
    fly_again: bool
    severity: int = 0
    new: int = 0
    grown: int = 0


class PageInspection(InspectionRow, kw_only=True):
    diagram: str
    """SVG."""
    coverage: tuple[SideCoverage, ...]
    advice: list[str]
    can_tick: bool
    open_defects: list[PageDefect]


class FarmView(Struct, kw_only=True):
    visits: list[InspectionRow]
    not_flown: list[str]
    problems: list[InputProblem]


class Tally(Struct, kw_only=True):
    to_review: int
    reviewed: int
    first: str | None
    """The inspection at which a review begins."""


class Listing:
    """Made for one request."""

    def __init__(self, logbook: Logbook, flying: Flying) -> None:
        self.logbook, self.flying = logbook, flying
        self.current_id = flying.inspection.id if flying.inspection else None
        self.inspections = logbook.inspections()
        self.latest = {one.turbine: one for one in sorted(self.inspections, key=age, reverse=True)}
        self.waiting = sorted((one for one in self.inspections if one.unreviewed), key=by_name)
        self._dates = {one.id: one.started_utc_s for one in self.inspections}

    def tally(self) -> Tally:
        first = min(self.waiting, key=lambda one: one.id != self.current_id, default=None)
        return Tally(
            to_review=sum(one.unreviewed for one in self.waiting) + len(self.logbook.unsaved),
            reviewed=sum(one.confirmed + one.dismissed for one in self.inspections),
            first=first.id if first else None,
        )

    def farm(self) -> FarmView:
        rows = []
        for inspection in sorted(self.inspections, key=by_name):
            row = self.row(inspection)
            if row.is_latest and inspection.confirmed + inspection.unreviewed:
                standing = [one for one in self.logbook.defects(inspection.id) if one.verdict != "dismissed"]
                row.severity = max((one.severity or 0 for one in standing), default=0)
                row.new, row.grown = (
                    sum(one.change == each for one in standing) for each in ("new", "grown")
                )
            rows.append(row)
        listed = (one for one in self.logbook.turbines() if one.listed and one.id not in self.latest)
        return FarmView(visits=rows, not_flown=[one.name for one in listed], problems=self.logbook.problems())

    def defect(self, defect: Defect, state: str | None = None) -> PageDefect:
        return describe_defect(defect, self._dates.get(defect.inspection), state)

    def row(self, inspection: Inspection) -> InspectionRow:
        is_open = self._is_being_flown(inspection) and inspection.result in UNFINISHED
        return InspectionRow(
            id=inspection.id,
            name=inspection.name,
            named=inspection.named,
            utc_s=inspection.started_utc_s,
            result="being_flown" if is_open else inspection.result,
            result_words="Being flown" if is_open else RESULT_WORDS[inspection.result],
            confirmed=inspection.confirmed,
            unreviewed=inspection.unreviewed,
            dismissed=inspection.dismissed,
            shortfalls=self._shortfalls(inspection),
            doubts=inspection.doubts,
            is_latest=self._is_latest(inspection),
            fly_again=self.fly_again(inspection),
        )

    def inspection(self, inspection: Inspection, defects: list[Defect]) -> PageInspection:
        states: dict[str, str] = {one.history: one.state for one in inspection.unseen}
        states |= dict.fromkeys((one.history for one in defects), "seen_again")
        return PageInspection(
            **asdict(self.row(inspection)),
            diagram=hub_diagram(inspection.coverage, inspection.rotor_angle, defects, inspection.can_tick),
            coverage=inspection.coverage,
            advice=inspection.advice,
            can_tick=inspection.can_tick,
            open_defects=[
                self.defect(one, states.get(one.history, "not_checked"))
                for one in self.logbook.open_defects(inspection.turbine, before=inspection)
            ],
        )

    def fly_again(self, inspection: Inspection) -> bool:
        """Sides that only wait for the inspector's ticks need no flight."""
        causes = {one.cause for one in self._shortfalls(inspection)}
        is_short = "view" in causes or ("side" in causes and not inspection.can_tick)
        return is_short and self._is_latest(inspection)

    def _is_being_flown(self, inspection: Inspection) -> bool:
        return self.flying.is_heard and inspection.id == self.current_id

    def _shortfalls(self, inspection: Inspection) -> list[Shortfall]:
        hidden = WHILE_FLYING if self._is_being_flown(inspection) else ()
        return [one for one in inspection.shortfalls if one.cause not in hidden]

    def _is_latest(self, inspection: Inspection) -> bool:
        return self.latest.get(inspection.turbine, inspection).id == inspection.id


def age(inspection: Inspection) -> float:
    return -(inspection.started_utc_s or -math.inf)


def by_name(inspection: Inspection) -> tuple[Any, ...]:
    return natural_order(inspection.name), age(inspection), inspection.id

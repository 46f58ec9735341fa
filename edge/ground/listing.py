"""The logbook's inspections as all three views of the page list them, and the farm's view."""

from __future__ import annotations

import math
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from edge.ground.descriptions import PageDefect, describe_defect, picked
from edge.ground.station import Flying
from edge.logbook.assessing.diagram import hub_diagram
from edge.logbook.book import Logbook
from edge.logbook.entries import (
    Defect,
    DeletedInspection,
    InputProblem,
    Inspection,
    Shortfall,
    SideCoverage,
)
from edge.logbook.locating.farm import natural_order
from edge.logbook.wording import STATUS_WORDS

UNFINISHED = "could_not_inspect", "partly_inspected", "nothing_found"
WHILE_FLYING = "unheard_end", "view", "side"
"""Shortfalls that say no more than that the flight is not over."""


class InspectionRow(Struct, kw_only=True):
    id: str
    name: str
    named: bool
    utc_s: float | None
    result: str
    """The inspection's `status`, or "being_flown"."""
    result_words: str
    confirmed: int
    unreviewed: int
    dismissed: int
    shortfalls: list[Shortfall]
    doubts: tuple[str, ...]
    is_latest: bool
    fly_again: bool
    waits: bool
    grade: int | None
    grade_suggested: bool
    new: int
    grown: int
    changes_suggested: int
    ungraded: int
    earlier_open: int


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
    deleted: list[DeletedInspection]


class ReviewProgress(Struct, kw_only=True):
    to_review: int
    reviewed: int
    to_sign: int
    first: str | None
    """The inspection at which a review begins."""


class Listing:
    """Made for one request."""

    def __init__(self, logbook: Logbook, flying: Flying) -> None:
        self.logbook, self.flying = logbook, flying
        self.current_id = flying.inspection.id if flying.inspection else None
        self.inspections = logbook.inspections()
        self.latest = {one.turbine: one for one in self.inspections if one.is_latest}
        self.waiting = sorted(
            filter(self._waits, self.inspections), key=lambda one: (-(one.worst_grade or 0), by_name(one))
        )
        """Worst first."""

    def tally(self) -> ReviewProgress:
        first = min(
            self.waiting, key=lambda one: (not self._to_review(one), one.id != self.current_id), default=None
        )
        return ReviewProgress(
            to_review=sum(map(self._to_review, self.waiting)) + len(self.logbook.unsaved),
            reviewed=sum(one.confirmed + one.dismissed for one in self.inspections),
            to_sign=sum(map(self._is_to_sign, self.waiting)),
            first=first.id if first else None,
        )

    def farm(self) -> FarmView:
        """A turbine that was skipped this time keeps its last inspection's row, and so its open defects."""
        not_flown = {one.id: one.name for one in self.logbook.not_flown(self.inspections)}
        rows = []
        for inspection in sorted(self.inspections, key=by_name):
            rows.append(row := self.row(inspection))
            if inspection.is_latest and inspection.turbine in not_flown:
                del not_flown[inspection.turbine]
                row.result, row.result_words = "not_flown", "Not flown this time"
        return FarmView(
            visits=rows,
            not_flown=list(not_flown.values()),
            problems=self.logbook.problems(),
            deleted=self.logbook.deleted(),
        )

    def row(self, inspection: Inspection) -> InspectionRow:
        is_open = self._is_being_flown(inspection) and inspection.result in UNFINISHED
        return picked(
            InspectionRow,
            inspection,
            utc_s=inspection.started_utc_s,
            result="being_flown" if is_open else inspection.status,
            result_words="Being flown" if is_open else STATUS_WORDS[inspection.status],
            shortfalls=self._shortfalls(inspection),
            fly_again=self.fly_again(inspection),
            waits=self._waits(inspection),
            grade=inspection.worst_grade,
            grade_suggested=inspection.worst_grade_suggested,
        )

    def inspection(self, inspection: Inspection, defects: list[Defect]) -> PageInspection:
        states: dict[str, str] = {one.record: one.state for one in inspection.unseen}
        states |= dict.fromkeys((one.record for one in defects), "seen_again")
        return picked(
            PageInspection,
            inspection,
            **asdict(self.row(inspection)),
            diagram=hub_diagram(inspection.coverage, inspection.rotor_angle, defects, inspection.can_tick),
            open_defects=[
                describe_defect(one, states.get(one.record, "not_checked"))
                for one in self.logbook.open_defects(inspection.turbine, before=inspection)
            ],
        )

    def fly_again(self, inspection: Inspection) -> bool:
        """Sides that only wait for the inspector to check them need no flight."""
        causes = {one.cause for one in self._shortfalls(inspection)}
        is_short = "view" in causes or ("side" in causes and not inspection.can_tick)
        return is_short and inspection.is_latest

    def _is_being_flown(self, inspection: Inspection) -> bool:
        return self.flying.is_heard and inspection.id == self.current_id

    def _shortfalls(self, inspection: Inspection) -> list[Shortfall]:
        hidden = WHILE_FLYING if self._is_being_flown(inspection) else ()
        return [one for one in inspection.shortfalls if one.cause not in hidden]

    def _waits(self, inspection: Inspection) -> bool:
        return bool(self._to_review(inspection)) or self._is_to_sign(inspection)

    def _to_review(self, inspection: Inspection) -> int:
        return inspection.unreviewed + inspection.earlier_unanswered * self._is_to_finish(inspection)

    def _is_to_sign(self, inspection: Inspection) -> bool:
        unchecked = not all(one.checked for one in inspection.sides_to_check)
        return unchecked and self._is_to_finish(inspection)

    def _is_to_finish(self, inspection: Inspection) -> bool:
        """Nobody is asked to look over an old inspection, or one that is still being flown."""
        return inspection.is_latest and not self._is_being_flown(inspection)


def age(inspection: Inspection) -> float:
    return -(inspection.started_utc_s or -math.inf)


def by_name(inspection: Inspection) -> tuple[Any, ...]:
    return natural_order(inspection.name), age(inspection), inspection.id

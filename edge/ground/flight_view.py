"""The logbook as the pilot's view lists it."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import asdict

from edge.ground.descriptions import PageDefect, describe_defect
from edge.ground.listing import InspectionRow, Listing, PageInspection, age, by_name
from edge.logbook.assessing.diagram import hub_diagram
from edge.logbook.entries import Defect
from edge.logbook.wording import in_words

INSPECTIONS_IN_FLIGHT = 8
"""The pilot's view lists this many, and the others are under Turbines."""


class FlownInspection(InspectionRow, kw_only=True):
    findings: list[PageDefect]


class UnsavedFinding(Struct):
    id: str
    name: str


class FlightView(Struct, kw_only=True):
    current: PageInspection | None
    diagram: str
    """For when there is no current inspection."""
    visits: list[FlownInspection]
    unsaved: list[UnsavedFinding]
    fly_again: list[str]


def flight_view(listing: Listing) -> FlightView:
    """The current inspection, then those with news or with no date, then the newest."""
    logbook, current = listing.logbook, listing.flying.inspection
    news = {one.inspection for one in map(logbook.defect, listing.flying.recent_findings) if one}
    urgent = sorted(
        listing.inspections,
        key=lambda one: (
            one.id != listing.current_id,
            not (one.unreviewed and one.id in news),
            not (one.unreviewed and one.started_utc_s is None),
            age(one),
        ),
    )
    shown = sorted(
        urgent[:INSPECTIONS_IN_FLIGHT],
        key=lambda one: (
            one.id != listing.current_id,
            one.id not in news or bool(one.started_utc_s),
            age(one),
        ),
    )
    return FlightView(
        current=listing.inspection(current, logbook.defects(current.id)) if current else None,
        diagram=hub_diagram(()),
        visits=[
            FlownInspection(
                **asdict(listing.row(one)),
                findings=list(
                    map(describe_defect, sorted(logbook.defects(one.id), key=_first_seen, reverse=True))
                ),
            )
            for one in shown
        ],
        unsaved=[UnsavedFinding(one.id, in_words(one.kind)) for one in logbook.unsaved],
        fly_again=[
            one.name
            for one in sorted(listing.latest.values(), key=by_name)
            if one.named and listing.fly_again(one)
        ],
    )


def _first_seen(defect: Defect) -> tuple[float, float]:
    return min((one.utc_s or 0, one.at_s) for one in defect.sightings)

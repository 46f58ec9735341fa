"""One inspection as the inspector reviews it."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import asdict, replace

from edge.ground.descriptions import (
    PageDefect,
    PagePicture,
    PageSighting,
    describe_defect,
    describe_picture,
    picked,
)
from edge.ground.listing import Listing, PageInspection
from edge.imaging.box import Box
from edge.logbook.entries import Defect, EarlierState, SidePicture


class InspectionDate(Struct):
    id: str
    utc_s: float | None


class PageEarlierDefect(Struct, kw_only=True):
    """One that was open, and that this inspection has no sighting of."""

    defect: PageDefect
    state: EarlierState
    answered: bool
    picture: str | None
    box: Box | None
    """The best new view of its place."""


class ReviewView(PageInspection, kw_only=True):
    defects: list[PageDefect]
    faint: list[PageDefect]
    earlier: list[PageEarlierDefect]
    sides: list[SidePicture]
    checked_by_inspector: bool
    pictures: list[PagePicture]
    other_pictures: list[PagePicture]
    """Those of findings that were moved here without them."""
    best_picture: str | None
    has_earlier: bool
    earlier_defects: list[PageDefect]
    """All that a finding may be matched with."""
    visits: list[InspectionDate]
    """All of this turbine's inspections."""
    following: str | None
    """The inspection to review next."""


def review_view(listing: Listing, inspection_id: str, defect_id: str) -> ReviewView | None:
    """If the inspection is gone, the open defect may lead to where it now is."""
    logbook = listing.logbook
    inspection = logbook.inspection(inspection_id)
    if not inspection and (defect := logbook.defect(defect_id)):
        inspection = logbook.inspection(defect.inspection)
    if not inspection:
        return None
    defects, faint, own = (
        logbook.defects(inspection.id),
        logbook.faint(inspection.id),
        logbook.pictures(inspection.id),
    )
    others = {one.picture for defect in defects + faint for one in defect.sightings} - {one.id for one in own}
    years = [one for one in listing.inspections if one.turbine == inspection.turbine]
    before, views = {one.id for one in years[: inspection.rank]}, logbook.new_views(inspection)
    waiting = [one.id for one in listing.waiting]
    at = waiting.index(inspection.id) if inspection.id in waiting else len(waiting)

    def in_full(defect: Defect) -> PageDefect:
        return replace(
            describe_defect(defect),
            sightings=[picked(PageSighting, one) for one in defect.sightings],
            history=[describe_defect(one) for one in logbook.history(defect) if one.inspection in before],
            log=logbook.log(defect),
        )

    return ReviewView(
        **asdict(listing.inspection(inspection, defects)),
        defects=list(map(in_full, defects)),
        faint=list(map(in_full, faint)),
        earlier=[
            picked(
                PageEarlierDefect,
                one,
                defect=in_full(one.defect),
                picture=view.picture if view else None,
                box=view.box if view else None,
            )
            for one in logbook.earlier_defects(inspection.id)
            for view in [views.get(one.defect.id)]
        ],
        sides=inspection.sides_to_check,
        checked_by_inspector=inspection.checked_by_inspector,
        pictures=list(map(describe_picture, own)),
        other_pictures=[
            describe_picture(found) for one in filter(None, others) if (found := logbook.picture(one))
        ],
        best_picture=inspection.views[0].id if inspection.views else None,
        has_earlier=bool(before),
        earlier_defects=list(map(describe_defect, logbook.recorded_before(inspection.id))),
        visits=[InspectionDate(one.id, one.started_utc_s) for one in years],
        following=next(iter(waiting[at + 1 :] + waiting[:at]), None),
    )

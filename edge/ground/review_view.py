"""One inspection as the inspector reviews it."""

from __future__ import annotations

import math

from msgspec import Struct
from msgspec.structs import asdict, replace

from edge.ground.descriptions import PageDefect, PagePicture, describe_picture, describe_sighting
from edge.ground.listing import Listing, PageInspection, by_name


class InspectionDate(Struct):
    id: str
    utc_s: float | None


class ReviewView(PageInspection, kw_only=True):
    defects: list[PageDefect]
    pictures: list[PagePicture]
    other_pictures: list[PagePicture]
    """Those of findings that were moved here without them."""
    best_picture: str | None
    earlier_defects: list[PageDefect]
    visits: list[InspectionDate]
    """All of this turbine's inspections."""
    following: str | None
    """The inspection to review next."""


def review_view(listing: Listing, inspection_id: str, defect_id: str) -> ReviewView | None:
    """An edit can change an inspection's id, and then one of its defects leads to it."""
    logbook = listing.logbook
    inspection = logbook.inspection(inspection_id)
    if not inspection and (defect := logbook.defect(defect_id)):
        inspection = logbook.inspection(defect.inspection)
    if not inspection:
        return None
    defects, own = logbook.defects(inspection.id), logbook.pictures(inspection.id)
    others = {one.picture for defect in defects for one in defect.sightings} - {one.id for one in own}
    visits = [one for one in listing.inspections if one.turbine == inspection.turbine]
    began_s = inspection.started_utc_s or -math.inf
    earlier = [(one, logbook.defects(one.id)) for one in visits if (one.started_utc_s or math.inf) < began_s]
    waiting = [one for one in listing.waiting if one.id != inspection.id]
    following = min(waiting, key=lambda one: by_name(one) < by_name(inspection), default=None)
    return ReviewView(
        **asdict(listing.inspection(inspection, defects)),
        defects=[
            replace(
                listing.defect(defect),
                sightings=list(map(describe_sighting, defect.sightings)),
                history=[
                    listing.defect(one)
                    for _, held in earlier
                    for one in held
                    if one.history == defect.history
                ],
            )
            for defect in defects
        ],
        pictures=list(map(describe_picture, own)),
        other_pictures=[
            describe_picture(found) for one in filter(None, others) if (found := logbook.picture(one))
        ],
        best_picture=inspection.views[0].id if inspection.views else None,
        earlier_defects=list(map(listing.defect, logbook.recorded_before(inspection.id))),
        visits=[InspectionDate(one.id, one.started_utc_s) for one in visits],
        following=following.id if following else None,
    )

"""Defects, sightings and pictures as the page gets them."""

from __future__ import annotations

from msgspec import Struct

from edge.imaging.box import Box
from edge.logbook.entries import Change, Defect, HubPicture, Sighting, Verdict
from edge.logbook.matching.scale import hub_diameter_px
from edge.logbook.wording import in_words


class PageSighting(Struct, kw_only=True):
    id: str
    source: str
    video_time_s: float | None
    score: float | None
    """None where the inspector drew it."""
    box: Box
    region: tuple[float, float, float, float]
    """What the evidence shows, in the same pixels as `box`."""
    picture: str | None
    mm_per_px: float | None
    hub_px: float


class PageDefect(Struct, kw_only=True):
    id: str
    visit: str
    """Its inspection, which began at `utc_s`."""
    utc_s: float | None
    number: int
    kind: str
    name: str
    verdict: Verdict
    suggested_verdict: Verdict | None
    severity: int | None
    suggested_severity: int
    note: str
    note_revision: str
    size: str
    place: str | None
    change: Change | None
    earlier: str | None
    best: PageSighting
    state: str | None = None
    """Of an earlier defect: what this inspection says of it."""
    sightings: list[PageSighting] = []
    history: list[PageDefect] = []
    """These two are filled in for the review alone."""


class PagePicture(Struct, kw_only=True):
    id: str
    source: str
    video_time_s: float | None
    width: int
    height: int
    has_view: bool
    is_photo: bool
    flags: list[str]


def describe_defect(defect: Defect, utc_s: float | None, state: str | None = None) -> PageDefect:
    size = f"{defect.size_mm:.0f} mm" if defect.size_mm else f"{defect.size_share:.1%} of the hub"
    return PageDefect(
        id=defect.id,
        visit=defect.inspection,
        utc_s=utc_s,
        number=defect.number,
        kind=defect.kind,
        name=in_words(defect.kind),
        verdict=defect.verdict,
        suggested_verdict=defect.suggested_verdict,
        severity=defect.severity,
        suggested_severity=defect.suggested_severity,
        note=defect.note,
        note_revision=defect.note_revision,
        size=size.replace(" ", "\N{NBSP}", 1),
        place=defect.place_words,
        change=defect.change,
        earlier=defect.earlier,
        best=describe_sighting(defect.best),
        state=state,
    )


def describe_sighting(sighting: Sighting) -> PageSighting:
    box, (x, y, across, down) = sighting.box, sighting.mark
    width, height = max(1, box.width) / (across or 1), max(1, box.height) / (down or 1)
    return PageSighting(
        id=sighting.id,
        source=sighting.source,
        video_time_s=sighting.video_time_s,
        score=None if sighting.drawn_by else sighting.score,
        box=box,
        region=(round(box.x - x * width, 1), round(box.y - y * height, 1), round(width, 1), round(height, 1)),
        picture=sighting.picture,
        mm_per_px=sighting.mm_per_px,
        hub_px=hub_diameter_px(sighting.look)
        if sighting.look
        else box.long_side / (sighting.relative_size or 1),
    )


def describe_picture(picture: HubPicture) -> PagePicture:
    return PagePicture(
        id=picture.id,
        source=picture.source,
        video_time_s=None if picture.frame is None else picture.at_s,
        width=picture.width,
        height=picture.height,
        has_view=picture.has_jpeg,
        is_photo=picture.frame is None,
        flags=[in_words(flag) for flag in picture.flags],
    )

"""Defects, sightings and pictures as the page gets them."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from edge.imaging.box import Box
from edge.logbook.entries import Change, Component, Defect, HubPicture, LoggedEdit, Sighting, Verdict
from edge.logbook.wording import in_words
from edge.vision.sides import hub_diameter_px


class PageSighting(Struct, kw_only=True):
    id: str
    source: str
    video_time_s: float | None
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
    ref: str
    number: int
    kind: str
    name: str
    verdict: Verdict
    suggested_verdict: Verdict | None
    state: Literal["open", "dismissed", "no_longer_seen", "repaired"]
    waits: bool
    faint: bool
    came_back: bool
    score: float | None
    """None where the inspector drew it."""
    grade: int
    severity: int | None
    suggested_severity: int
    note: str
    note_revision: str
    action: str
    size: str | None
    component: Component
    place: str | None
    change: Change | None
    change_suggested: bool
    earlier: str | None
    best: PageSighting
    this_time: str | None = None
    """Of an earlier defect: what the inspection on show says of it."""
    sightings: list[PageSighting] = []
    history: list[PageDefect] = []
    log: list[LoggedEdit] = []
    """These three are filled in for the review alone."""


class PagePicture(Struct, kw_only=True):
    id: str
    source: str
    video_time_s: float | None
    width: int
    height: int
    hub_box: Box | None
    has_view: bool
    is_photo: bool
    flags: list[str]


def describe_defect(defect: Defect, utc_s: float | None, this_time: str | None = None) -> PageDefect:
    size = f"{defect.size_share:.1%}\N{NBSP}of the hub" if defect.size_share else None
    return PageDefect(
        id=defect.id,
        visit=defect.inspection,
        utc_s=utc_s,
        ref=defect.ref,
        number=defect.number,
        kind=defect.kind,
        name=in_words(defect.kind),
        verdict=defect.verdict,
        suggested_verdict=defect.suggested_verdict,
        state=defect.state,
        waits=defect.waits,
        faint=defect.faint,
        came_back=defect.came_back,
        score=None if defect.best.drawn_by else defect.score,
        grade=defect.grade,
        severity=defect.severity,
        suggested_severity=defect.suggested_severity,
        note=defect.note,
        note_revision=defect.note_revision,
        action=defect.action,
        size=f"{defect.size_mm:.0f}\N{NBSP}mm" if defect.size_mm else size,
        component=defect.component,
        place=defect.place_words,
        change=defect.change,
        change_suggested=defect.change_suggested,
        earlier=defect.earlier,
        best=describe_sighting(defect.best),
        this_time=this_time,
    )


def describe_sighting(sighting: Sighting) -> PageSighting:
    box, (x, y, across, down) = sighting.box, sighting.mark
    width, height = max(1, box.width) / (across or 1), max(1, box.height) / (down or 1)
    return PageSighting(
        id=sighting.id,
        source=sighting.source,
        video_time_s=sighting.video_time_s,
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
        hub_box=picture.hub_box,
        has_view=picture.has_jpeg,
        is_photo=picture.frame is None,
        flags=[in_words(flag) for flag in picture.flags],
    )

"""Defects, sightings and pictures as the page gets them."""

from __future__ import annotations

from typing import Any, TypeVar

from msgspec import Struct

from edge.imaging.box import Box
from edge.logbook.entries import (
    Change,
    Component,
    Defect,
    DefectState,
    HubPicture,
    LoggedEdit,
    Verdict,
)
from edge.logbook.wording import in_words

Layout = TypeVar("Layout", bound=Struct)


def picked(layout: type[Layout], source: object, **own: Any) -> Layout:
    """Each field that is not given is the source's attribute of that name."""
    return layout(
        **{name: getattr(source, name) for name in layout.__struct_fields__ if name not in own}, **own
    )


class PageSighting(Struct, kw_only=True):
    id: str
    source: str
    video_time_s: float | None
    box: Box
    region: tuple[float, float, float, float]
    picture: str | None
    mm_per_px: float | None
    hub_px: float


class PageDefect(Struct, kw_only=True):
    id: str
    visit: str
    """Its inspection."""
    utc_s: float | None
    ref: str
    number: int
    kind: str
    name: str
    verdict: Verdict
    suggested_verdict: Verdict | None
    state: DefectState
    waits: bool
    faint: bool
    came_back: bool
    score: float | None
    """None where the inspector drew it."""
    grade: int
    severity: int | None
    suggested_severity: int
    lapsed_severity: int | None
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
    this_time: str | None
    """Of an earlier defect: what the inspection on show says of it."""
    sightings: list[PageSighting]
    history: list[PageDefect]
    log: list[LoggedEdit]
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


def describe_defect(defect: Defect, this_time: str | None = None) -> PageDefect:
    size = f"{defect.size_share:.1%}\N{NBSP}of the hub" if defect.size_share else None
    return picked(
        PageDefect,
        defect,
        visit=defect.inspection,
        name=in_words(defect.kind),
        score=None if defect.best.drawn_by else defect.score,
        size=f"{defect.size_mm:.0f}\N{NBSP}mm" if defect.size_mm else size,
        place=defect.place_words,
        best=picked(PageSighting, defect.best),
        this_time=this_time,
        sightings=[],
        history=[],
        log=[],
    )


def describe_picture(picture: HubPicture) -> PagePicture:
    return picked(
        PagePicture,
        picture,
        video_time_s=None if picture.frame is None else picture.at_s,
        is_photo=picture.frame is None,
        has_view=picture.has_jpeg,
        flags=[in_words(flag) for flag in picture.flags],
    )

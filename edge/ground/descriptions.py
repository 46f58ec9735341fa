"""Defects, sightings and pictures as the page shows them."""

from __future__ import annotations

from typing import Any

from edge.logbook.entries import Defect, HubPicture, Sighting
from edge.logbook.matching.scale import hub_diameter_px
from edge.logbook.wording import in_words

Description = dict[str, Any]


def describe_defect(defect: Defect) -> Description:
    size = f"{defect.size_mm:.0f} mm" if defect.size_mm else f"{defect.size_share:.1%} of the hub"
    return {
        "id": defect.id,
        "visit": defect.inspection,
        "number": defect.number,
        "kind": defect.kind,
        "name": in_words(defect.kind),
        "verdict": defect.verdict,
        "suggested_verdict": defect.suggested_verdict,
        "severity": defect.severity,
        "suggested_severity": defect.suggested_severity,
        "note": defect.note,
        "note_revision": defect.note_revision,
        "size": size.replace(" ", "\N{NBSP}", 1),
        "place": defect.place_words,
        "change": defect.change,
        "earlier": defect.earlier,
        "best": describe_sighting(defect.best),
    }


def describe_sighting(sighting: Sighting) -> Description:
    """`region` is what the evidence shows, in the same pixels as `box`."""
    box, (x, y, across, down) = sighting.box, sighting.mark
    width, height = max(1, box.width) / (across or 1), max(1, box.height) / (down or 1)
    return {
        "id": sighting.id,
        "source": sighting.source,
        "video_time_s": sighting.video_time_s,
        "utc_s": sighting.utc_s,
        "score": None if sighting.drawn_by else sighting.score,
        "box": box,
        "region": [round(value, 1) for value in (box.x - x * width, box.y - y * height, width, height)],
        "picture": sighting.picture,
        "mm_per_px": sighting.mm_per_px,
        "hub_px": hub_diameter_px(sighting.look)
        if sighting.look
        else box.long_side / (sighting.relative_size or 1),
    }


def describe_picture(picture: HubPicture) -> Description:
    return {
        "id": picture.id,
        "source": picture.source,
        "video_time_s": None if picture.frame is None else picture.at_s,
        "width": picture.width,
        "height": picture.height,
        "has_view": picture.has_jpeg,
        "is_photo": picture.frame is None,
        "flags": [in_words(flag) for flag in picture.flags],
    }

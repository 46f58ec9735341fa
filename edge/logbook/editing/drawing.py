"""Makes a sighting of a box that an inspector drew."""

from __future__ import annotations

import cv2

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture, Picture
from edge.logbook.entries import (
    HubPicture,
    Sighting,
)
from edge.logbook.evidence import mark_in
from edge.logbook.importers.results import look_of
from edge.logbook.matching.projection import place_in_view
from edge.logbook.storing.picture_files import decoded, original_file, picture_jpeg
from edge.logbook.storing.schema import (
    INPUTS,
    LOOKS,
    SIGHTINGS,
)
from edge.logbook.storing.store import LogbookStore
from edge.video.photo import read_photo
from edge.vision.inspection.evidence import LARGEST_SIDE_PX, evidence_region


def add_drawn(
    store: LogbookStore, edit_id: str, picture: HubPicture, box: Box, kind: str, is_on_hub: bool
) -> Sighting:
    bounds = Box(0, 0, picture.width, picture.height)
    if not (box := box.intersect(bounds)).area:
        raise HubwatchError("Draw the box inside the picture.")
    region = evidence_region(box, bounds)
    clause = "WHERE input = ? AND at_s = ? ORDER BY slot"
    looks = [row.look for row in LOOKS.rows(store.database, clause, picture.input, picture.at_s)]
    scale = picture.pose.mm_per_px(picture.width, picture.height) if picture.pose else None
    look = next((one for one in looks if one.hub_box == picture.hub_box), look_of(picture, scale))
    source = INPUTS.get(store.database, picture.input)
    sighting = Sighting(
        id=edit_id,
        input=picture.input,
        at_s=picture.at_s,
        source=picture.source,
        kind=kind,
        score=1.0,
        box=box,
        relative_size=round(box.long_side / (picture.hub_box or bounds).long_side, 4),
        mark=mark_in(region, box),
        frame=picture.frame,
        video_time_s=picture.at_s if source and (source.kind, source.unit) == ("video", "seconds") else None,
        track_id=look.track_id if look else 0,
        picture=picture.id,
        place=place_in_view(box.centre, look) if look and is_on_hub else None,
        look=look,
        pose=picture.pose,
        drawn_by=edit_id,
    )
    store.add(SIGHTINGS, sighting)
    store.add_jpeg(sighting.id, sighting.input, _cut_out(store, picture, region))
    return sighting


def _cut_out(store: LogbookStore, picture: HubPicture, region: Box) -> bytes:
    """From the original if it is at hand, and else from the reduced view."""
    original = original_file(store, picture) if picture.frame is None else None
    whole: Picture
    if original:
        whole = read_photo(original)
    elif (pixels := decoded(picture_jpeg(store, picture))) is not None:
        whole = PackedPicture(pixels)
    else:
        raise HubwatchError(f"The picture of {picture.source} is gone. Put its results folder back.")
    scale = whole.width / picture.width
    region = Box(
        *(max(least, round(value * scale)) for value, least in zip(region, (0, 0, 1, 1), strict=True))
    )
    return cv2.imencode(".jpg", whole.reduced(region.intersect(whole.box), LARGEST_SIDE_PX))[1].tobytes()

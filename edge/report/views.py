"""Chooses the pictures that show a hub's sides and all its defects, and marks the defects on them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture, Pixels
from edge.logbook.assessing.diagram import Point, markers
from edge.logbook.book import Logbook
from edge.logbook.entries import Defect, HubPicture, HubSide, Inspection, Sighting
from edge.logbook.matching.projection import marker_in
from edge.logbook.storing.picture_files import decoded
from edge.logbook.svg import svg_path
from edge.report.tiles import encoded
from edge.vision.finding import ViewFlag
from edge.vision.sides import SIDES, sides_in_view

SAME_VIEW_S = 3.0
ASPECT = 4 / 3
MARGIN = 1.4
NARROWEST_PX = 320
MARKER_SHARE = 0.036

MarkerPoints = dict[int, Point]
"""By a defect's number, in the picture's pixels."""


class MarkedView(NamedTuple):
    picture: HubPicture
    sides: list[HubSide]
    jpeg: bytes
    region: Box
    """What `jpeg` shows, in the picture's pixels, as `outline` and `markers` are."""
    outline: str
    markers: str
    is_rough: bool
    """Whether a marker is carried over from another picture."""


def marked_views(
    logbook: Logbook,
    inspection: Inspection,
    defects: Sequence[Defect],
    most: int,
    width_px: int,
    quality: int,
    outlines: bool,
) -> list[MarkedView]:
    pictures = [one for one in logbook.pictures(inspection.id) if one.has_jpeg] if defects else []
    by_picture = _marker_points(pictures, defects)
    chosen = _covering(
        inspection.views[:1], [one for one in pictures if one.id in by_picture], by_picture, most
    )
    for picture in inspection.views:
        shown = {side for one in chosen for side in sides_in_view(one.viewpoint)}
        if not shown.issuperset(sides_in_view(picture.viewpoint)):
            chosen.append(picture)
    ids = {picture.id for picture in chosen}
    rough = {defect.number for defect in defects if ids.isdisjoint(one.picture for one in defect.sightings)}
    looked_at = {side.side for side in inspection.coverage if side.state != "not_seen"}

    views = []
    for picture in sorted(
        chosen, key=lambda one: list(map(SIDES.index, sides_in_view(one.viewpoint))) or [9]
    ):
        if (pixels := decoded(logbook.picture_jpeg(picture))) is None:
            continue
        own = by_picture.get(picture.id, {})
        points = [
            (defect, point)
            for defect in defects
            if (
                point := own.get(defect.number)
                or (marker_in(picture, defect) if defect.number in rough else None)
            )
        ]
        region = _region(
            picture, [point for _, point in points], NARROWEST_PX * picture.width / pixels.shape[1]
        )
        bounds = region.x, region.y, region.right, region.bottom
        views.append(
            MarkedView(
                picture,
                [side for side in sides_in_view(picture.viewpoint) if side in looked_at],
                encoded(_cut(pixels, picture, region, width_px), quality),
                region,
                svg_path(logbook.picture_outline(picture), picture.hub_box) if outlines else "",
                markers(points, MARKER_SHARE * max(region.width, ASPECT * region.height), bounds),
                any(all(one.picture != picture.id for one in defect.sightings) for defect, _ in points),
            )
        )
    return views


def _marker_points(pictures: Sequence[HubPicture], defects: Sequence[Defect]) -> dict[str, MarkerPoints]:
    """By picture, where each defect was sighted."""
    by_picture: defaultdict[str, MarkerPoints] = defaultdict(dict)
    for defect in defects:
        for sighting in reversed(defect.sightings):
            if sighting.picture:
                by_picture[sighting.picture][defect.number] = sighting.box.centre
            else:
                for preview, point in _in_previews(sighting, pictures):
                    by_picture[preview][defect.number] = point
    return by_picture


def _in_previews(sighting: Sighting, pictures: Sequence[HubPicture]) -> Iterator[tuple[str, Point]]:
    """A live finding's frame is not kept, so the hub's box carries it to the previews of that moment."""
    if not (look := sighting.look):
        return
    then, (x, y) = look.hub_box, sighting.box.centre
    across, down = (x - then.x) / max(1, then.width), (y - then.y) / max(1, then.height)
    for one in pictures:
        is_near = one.input == sighting.input and abs(one.at_s - sighting.at_s) <= SAME_VIEW_S
        is_alike = ViewFlag.CUT_OFF not in one.flags + look.flags or one.frame == sighting.frame
        if is_near and is_alike and (now := one.hub_box):
            yield one.id, (now.x + across * now.width, now.y + down * now.height)


def _covering(
    best: Sequence[HubPicture], others: Sequence[HubPicture], by_picture: dict[str, MarkerPoints], most: int
) -> list[HubPicture]:
    """The best, and as few others as show the rest of the defects."""
    chosen = list(best)
    unmarked = {number for picture in others for number in by_picture[picture.id]}
    unmarked -= {number for picture in best for number in by_picture.get(picture.id, ())}
    while unmarked and len(chosen) < most:
        chosen.append(max(others, key=lambda one: (len(unmarked & by_picture[one.id].keys()), one.merit)))
        unmarked -= by_picture[chosen[-1].id].keys()
    return chosen


def _region(picture: HubPicture, points: Sequence[Point], narrowest: float) -> Box:
    """The hub and its markers, with some of the blades."""
    whole = Box(0, 0, picture.width, picture.height)
    if not picture.hub_box:
        return whole
    needed = Box.enclosing([picture.hub_box, *(Box.around(point, 1, 1) for point in points)])
    wanted = max(narrowest, MARGIN * needed.width, MARGIN * ASPECT * needed.height)
    x, y, width, height = Box.around(
        needed.centre, min(wanted, whole.width), min(wanted / ASPECT, whole.height)
    )
    return Box(max(0, min(x, whole.width - width)), max(0, min(y, whole.height - height)), width, height)


def _cut(pixels: Pixels, picture: HubPicture, region: Box, most_px: int) -> Pixels:
    """`pixels` may be reduced, where `region` is in the picture's own size."""
    across, down = pixels.shape[1] / picture.width, pixels.shape[0] / picture.height
    size = math.ceil(region.width * across), math.ceil(region.height * down)
    held = PackedPicture(pixels)
    return held.reduced(Box(int(region.x * across), int(region.y * down), *size).intersect(held.box), most_px)

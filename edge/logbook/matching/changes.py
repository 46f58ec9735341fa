"""New or grown, only where like views of both inspections show it. The detector's silence proves nothing."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from edge.imaging.box import Box
from edge.logbook.entries import Change
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.difference import spread
from edge.logbook.matching.group import Group
from edge.logbook.matching.projection import slant
from edge.logbook.matching.sameness import Pair, like_views
from edge.logbook.matching.sightings import box_sizes, hub_px, is_clipped, size_share, upper_median
from edge.logbook.matching.views import InspectionEvidence, PlaceInView
from edge.vision.finding import ViewFlag
from edge.vision.sides import defect_share, hub_diameter_px, sure

LIKE_VIEW_DEGREES = 60
SAME_SHAPE_DEGREES = 45
"""Lengths are compared only between views as like as this."""
WELL_FACED = 0.35
"""A surface that faces the camera less than this is too foreshortened to be called plain."""
VIEWS_COMPARED = 3
LEAST_SIZE = 0.7
"""Of the mark, against the smallest defect that the earlier picture could show."""
FOUND, PLAIN = 0.45, 0.55
"""The likeness at which a picture shows the mark, and the marking below which its place is plain."""
AS_LARGE, LARGER = 1.2, 1.3
"""Smaller growth cannot be told from the looseness of the boxes."""
SHOWN_LARGER = 1.05
"""Less, since blur and a seam through the mark add as much to both pictures."""


def is_new(
    group: Group, earlier: InspectionEvidence, turns: Sequence[float], comparer: Comparer
) -> bool | None:
    """Whether its place was plain, however the rotor has turned since. None if no like view shows it."""
    if all(one.look and ViewFlag.CUT_OFF in one.look.flags for one in group.sightings):
        return None  # A place on a hub that the frame cuts is too unsure to search by.
    for turn in turns:
        views = [
            (picture, view)
            for picture, view in earlier.pictures_of(group, -turn)
            if view.degrees <= LIKE_VIEW_DEGREES
            and view.facing >= WELL_FACED
            and 0 < LEAST_SIZE * defect_share(view.look) <= size_share(view.nearest.sighting)
        ]
        views.sort(key=lambda entry: entry[1].degrees - 30 * entry[1].facing)
        found = [one for entry in views[:VIEWS_COMPARED] if (one := comparer.presence(group, *entry))]
        if not found:
            return None
        if min(one.marking for one in found) > PLAIN or max(one.likeness for one in found) >= FOUND:
            return False
    return True


def growth(before: Group, now: Group, turn: float, comparer: Comparer) -> Change | None:
    """A larger box is not enough: it may take in a hook or a hatch, which both pictures hold."""
    if any(all(map(is_clipped, group.sightings)) for group in (before, now)):
        return None  # Its length is unknown.
    in_mm = all(any(one.mm_per_px for one in group.sightings) for group in (before, now))
    longer = _length(now, in_mm) / _length(before, in_mm)
    if longer < LARGER:
        return "unchanged" if longer < AS_LARGE else None
    pairs = like_views(before, now, turn)[:VIEWS_COMPARED]
    ratios = [ratio for pair in pairs if (ratio := _shown_growth(pair, comparer))]
    return "grown" if ratios and fmean(ratios) >= SHOWN_LARGER else None


def _shown_growth(pair: Pair, comparer: Comparer) -> float | None:
    """The lesser of its box's and the mark's own, in one pair of like views."""
    old, new, turn, degrees = pair
    before, now = comparer.evidence(old), comparer.evidence(new)
    are_like = sure(old.viewpoint) and sure(new.viewpoint) and degrees <= SAME_SHAPE_DEGREES
    if not (before and now and are_like):
        return None
    scale = new.mm_per_px / old.mm_per_px if new.mm_per_px and old.mm_per_px else hub_px(old) / hub_px(new)
    of_mark = spread(now, new.box, before, old.box, scale * slant(new, old.viewpoint, -turn))
    return min(of_mark, scale * new.box.long_side / old.box.long_side)


def best_view(
    group: Group, later: InspectionEvidence, turns: Sequence[float], comparer: Comparer
) -> tuple[str, Box | None] | None:
    """The picture that shows its place most squarely and finely. `turns` has the likeliest first."""
    found = []
    for turn in turns:
        if views := later.pictures_of(group, turn):
            picture, view = max(views, key=lambda entry: _merit(entry[1]))
            found.append((picture, view, comparer.presence(group, picture, view)))
    if not found:
        return None
    picture, view, there = max(found, key=lambda entry: entry[2].likeness if entry[2] else 0)
    if len(turns) > 1 and not (there and there.likeness >= FOUND):
        return picture.id, None
    x, y = there.centre if there else view.pixel.tolist()
    width, height = np.sqrt(view.warp**2 @ np.square(view.nearest.sighting.box[2:]))
    box = Box.around((x, y), width, height).intersect(Box(0, 0, picture.width, picture.height))
    return picture.id, box if box.area else None


def _merit(view: PlaceInView) -> float:
    return view.facing * hub_diameter_px(view.look) ** 0.5 / (1 if view.look.conclusive else 2)


def _length(group: Group, in_mm: bool) -> float:
    """Between a box's long side and its diagonal, which changes less when the defect is turned."""
    return upper_median(
        [(width**4 + height**4) ** 0.25 for width, height in box_sizes(group.sightings, in_mm)]
    )

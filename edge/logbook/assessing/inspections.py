"""Describes an inspection from its pictures and looks alone. The register adds its defects' part."""

from __future__ import annotations

import math
from collections.abc import Sequence

from edge.logbook.assessing.contents import InspectionContents
from edge.logbook.assessing.coverage import coverage_of, needs_tick
from edge.logbook.assessing.result import shortfalls_of
from edge.logbook.assessing.sign_off import side_pictures
from edge.logbook.entries import HubPicture, Inspection, Requirements, Turbine, Unit
from edge.logbook.matching.scale import mm_per_px
from edge.logbook.matching.surface import mean_rotor_angle
from edge.logbook.storing.schema import (
    Input,
    InspectionDraft,
)
from edge.vision.sides import sides_in_view

UNITS: tuple[Unit, ...] = "seconds", "frames", "photos"


def describe_inspection(
    draft: InspectionDraft,
    turbine: Turbine,
    contents: InspectionContents,
    requirements: Requirements,
    unfinished: Sequence[Input],
) -> Inspection:
    looks = contents.looks
    coverage = coverage_of(looks, contents.claims, requirements, contents.hub_diameter_m)
    shortfalls = (*shortfalls_of(contents, coverage, requirements, unfinished), *draft.shortfalls)
    views = _views(contents.pictures)
    finest = min(
        (look for look in looks if look.conclusive),
        key=lambda look: (bool(look.flags), look.smallest_defect_px / max(1, look.hub_box.long_side)),
        default=None,
    )
    hub_box = finest.hub_box if finest else views[0].hub_box if views else None
    scale = mm_per_px(finest, contents.hub_diameter_m)
    units = [unit for unit in UNITS if unit in contents.amounts]
    unit = max(units or UNITS, key=lambda unit: bool(contents.amounts.get(unit)))
    searched = [set(one.kinds) for one in contents.inputs.values() if one.captured]
    return Inspection(
        id=draft.id,
        turbine=turbine.id,
        name=turbine.name,
        named=turbine.named,
        started_utc_s=draft.started_utc_s,
        shortfalls=shortfalls,
        doubts=draft.doubts,
        coverage=coverage,
        can_tick=any(map(needs_tick, looks)),
        unit=unit,
        outcomes={name: round(amount, 3) for name, amount in sorted(contents.amounts.get(unit, {}).items())},
        photos=round(math.fsum(contents.amounts.get("photos", {}).values())),
        hub_px=hub_box.long_side if hub_box else None,
        smallest_defect_px=finest.smallest_defect_px if finest else None,
        smallest_defect_mm=round(finest.smallest_defect_px * scale, 1) if finest and scale else None,
        position=next((one.pose.position for one in (*views, *contents.pictures) if one.pose), None),
        views=views,
        rotor_angle=mean_rotor_angle(look.viewpoint for look in looks),
        side_pictures=side_pictures(contents.pictures, coverage),
        made_with=tuple(sorted({one.made_with for one in contents.inputs.values() if one.made_with})),
        kinds=tuple(sorted(set.intersection(*searched))) if searched else (),
    )


def _views(pictures: Sequence[HubPicture]) -> tuple[HubPicture, ...]:
    shown = [one for one in pictures if one.has_jpeg]
    views: list[HubPicture] = []
    sides: set[str] = set()
    for picture in sorted(shown, key=lambda one: one.merit, reverse=True):
        in_view = sides_in_view(picture.viewpoint)
        if not views or not sides.issuperset(in_view):
            views.append(picture)
            sides.update(in_view)
    return tuple(views)

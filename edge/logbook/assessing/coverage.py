"""Which sides of a hub had finished looks, how fine, and what the pilot should do next."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from edge.logbook.entries import Requirements, SideCoverage
from edge.logbook.matching.scale import mm_per_px
from edge.logbook.wording import remedy
from edge.vision.finding import Look, ViewFlag
from edge.vision.sides import (
    SIDE_YAWS,
    SIDES,
    HubSide,
    defect_share,
    is_fine_enough,
    is_rolled,
    is_whole,
    sides_in_view,
    sure,
)

SIDE_WORDS = {
    "front": "front",
    "left": "left side",
    "right": "right side",
    "top": "top",
    "underside": "underside",
}


def needs_tick(look: Look) -> bool:
    """It would earn a side, if a person said which."""
    return is_whole(look) and not sure(look.viewpoint)


def is_too_coarse(look: Look, requirements: Requirements, hub_m: float | None) -> bool:
    limit_mm, scale = requirements.smallest_defect_mm, mm_per_px(look, hub_m)
    is_over_mm = limit_mm and scale and look.smallest_defect_px * scale > limit_mm
    return bool(is_over_mm) or not is_fine_enough(look, requirements.smallest_defect_share)


def coverage_of(
    looks: Sequence[Look],
    ticked_sides: Collection[str],
    requirements: Requirements,
    hub_diameter_m: float | None,
) -> tuple[SideCoverage, ...]:
    """Looks that have no viewpoint count for each side that a person has ticked as seen."""
    sided = [(look, sides_in_view(look.viewpoint)) for look in looks]
    unsided = list(filter(needs_tick, looks))
    has_rolled = any(is_rolled(look.viewpoint) for look in looks)
    sides = []
    for side in SIDES:
        cover = _side(side, [look for look, seen in sided if side in seen], requirements, hub_diameter_m)
        if not cover.done and side in ticked_sides and unsided:
            cover = _side(side, unsided, requirements, hub_diameter_m)
            cover = replace(cover, state="ticked") if cover.done else cover
        elif cover.state == "not_seen" and has_rolled:
            cover = replace(cover, advice=f"{cover.advice} with the camera level")
        elif cover.state == "not_seen" and unsided and not any(seen for _, seen in sided):
            cover = replace(cover, advice=f"Tick the {SIDE_WORDS[side]} once it has been seen")
        sides.append(cover)
    return tuple(sides)


def _side(side: HubSide, looks: list[Look], requirements: Requirements, hub_m: float | None) -> SideCoverage:
    words = SIDE_WORDS[side]
    cover = SideCoverage(
        side=side, required=side in SIDE_YAWS or side in requirements.more_sides, state="seen"
    )
    if not looks:
        return replace(cover, state="not_seen", advice=f"{words.capitalize()} not seen")
    if not (whole := list(filter(is_whole, looks))):
        flags = min((look.flags for look in looks), key=len)
        action = remedy(flags[-1]) if flags else "Hold still"
        advice = (
            f"Zoom out on the {words}"
            if flags == (ViewFlag.CUT_OFF,)
            else f"{action or 'Try again'} on the {words}"
        )
        return replace(cover, state="partly_seen", advice=advice)

    share = min(map(defect_share, whole))
    mm = min(
        (look.smallest_defect_px * scale for look in whole if (scale := mm_per_px(look, hub_m))), default=None
    )
    cover = replace(cover, smallest_defect_share=round(share, 4), smallest_defect_mm=mm and round(mm, 1))
    if requirements.smallest_defect_mm and mm is None:
        return replace(
            cover, state="too_coarse", advice=f"No range or hub size tells how finely the {words} was seen"
        )
    scaled = [look for look in whole if requirements.smallest_defect_mm and mm_per_px(look, hub_m)]
    if all(is_too_coarse(look, requirements, hub_m) for look in scaled or whole):
        return replace(cover, state="too_coarse", advice=f"Zoom in on the {words}")
    return cover

"""Millimetres: from the range and focal length, else from the hub's measured or listed size, else unknown."""

from collections.abc import Iterable
from statistics import median

from edge.imaging.aims import PLAUSIBLE_HUB_M
from edge.vision.finding import Look, ViewFlag
from edge.vision.sides import hub_diameter_px


def measured_diameter_m(looks: Iterable[Look], listed_m: float | None) -> float | None:
    """From the looks that have a range, so that it gives a scale to those that have none."""
    sizes_m = [
        look.mm_per_px * look.hub_diameter_px / 1000
        for look in looks
        if look.mm_per_px and look.hub_diameter_px and mm_per_px(look, listed_m) == look.mm_per_px
    ]
    return median(sizes_m) if sizes_m else listed_m


def mm_per_px(look: Look | None, hub_diameter_m: float | None) -> float | None:
    if look is None:
        return None
    diameter_px = hub_diameter_px(look)
    is_whole = look.hub_diameter_px or ViewFlag.CUT_OFF not in look.flags
    listed = 1000 * hub_diameter_m / diameter_px if hub_diameter_m and is_whole else None
    if not look.mm_per_px:
        return listed
    # The rangefinder's beam may have passed the hub.
    smallest_m, largest_m = (hub_diameter_m / 2, hub_diameter_m * 2) if hub_diameter_m else PLAUSIBLE_HUB_M
    measured_m = look.mm_per_px * diameter_px / 1000
    return look.mm_per_px if (smallest_m if is_whole else 0) <= measured_m <= largest_m else listed

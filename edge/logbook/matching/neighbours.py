"""Finds the sightings that are worth comparing with each other, in time that grows with their number."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from edge.logbook.entries import Sighting
from edge.logbook.judging.defects import size_share
from edge.logbook.matching.surface import vector

NEAR_RADII = 0.75
NEAR_IN_BOX = 0.3
"""With no places: as a share of the hub's box."""
SIZE_RATIO = 2.5
REACH = 200
"""So many sightings before and after each are searched."""
GROUPS_TRIED = 5


def in_hub_box(sighting: Sighting) -> tuple[float, float]:
    """From the hub's middle, in hub sizes. Where there is no hub's box, from the frame's corner."""
    x, y = sighting.box.centre
    if not sighting.look:
        hub_px = sighting.box.long_side / max(1e-3, sighting.relative_size)
        return x / hub_px, y / hub_px
    hub = sighting.look.hub_box
    return (x - hub.centre[0]) / max(1, hub.long_side), (y - hub.centre[1]) / max(1, hub.long_side)


def near_pairs(
    sightings: Sequence[Sighting],
    groups: Sequence[int],
    hubs: Mapping[str, int],
    tried: Mapping[str, Sequence[str]],
) -> Iterator[tuple[float, int, int]]:
    """For each sighting, the likeliest untried match in each of a few other groups, with a cost."""
    places = np.array([vector(one.place) if one.place else (np.nan,) * 3 for one in sightings])
    spots, of = np.array(list(map(in_hub_box, sightings))), np.array(groups)
    sizes = np.log([max(1e-3, size_share(one)) for one in sightings])
    behind = np.array([min(0, hubs[one.id]) for one in sightings])
    indexes = {one.id: index for index, one in enumerate(sightings)}
    for index, sighting in enumerate(sightings):
        near = np.arange(max(0, index - REACH), min(len(sightings), index + REACH))
        by_place = np.linalg.norm(places[near] - places[index], axis=1) / NEAR_RADII
        by_box = np.linalg.norm(spots[near] - spots[index], axis=1) / NEAR_IN_BOX
        apart, by_size = np.where(np.isnan(by_place), by_box, by_place), np.abs(sizes[near] - sizes[index])
        fits = (np.fmin(apart, 2 * by_box) <= 1) & (apart <= 1.5) & (by_size <= math.log(SIZE_RATIO))
        fits &= (behind[near] == behind[index]) & (of[near] != of[index])
        for other in tried.get(sighting.id, ()):
            fits &= near != indexes.get(other, -1)
        costs = np.where(
            fits, np.fmin(by_box, 2) + apart + by_size + 0.1 * np.log1p(abs(near - index)), np.inf
        )
        for _ in range(GROUPS_TRIED):
            if np.isinf(costs[best := costs.argmin()]):
                break
            yield float(costs[best]), index, int(near[best])
            costs[of[near] == of[near[best]]] = np.inf

"""Which turbine each of a row of pictures shows: their readings and their neighbours, weighed together.

It is a hidden Markov model. A picture's misfit to a turbine is one cost, and moving on to another turbine
is a second. The cheapest path wins, and a turbine on a path that is nearly as cheap is a rival.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edge.imaging.aims import UNLIKELY, Aim, Floats, misfits
from edge.imaging.pose import Position
from edge.logbook.locating.farm import Farm
from edge.logbook.locating.locations import SAME_PLACE_SIGMAS, Cluster, Location, clusters_of

MOVING_ON = 3.0
"""The cost of another turbine in the next picture. It fades as the aircraft moves, and as time passes."""
FADING_M, FADING_S = 150, 1800
NO_TIE = 0.3
FOLLOWED = 8.0
"""The same while a video follows one hub."""
WANDER_M = 40
"""While it does, an aim that moves no further than this is at no new, unlisted turbine."""
UNLISTED = 5.0
"""The cost of a turbine that the farm's list lacks."""
CLOSEST_TURBINES_M = 65
"""An unlisted turbine this near another is that one: lists and gimbals are often some way out."""
CONFLICT = 1.5
"""A turbine that a picture's own readings favour by this much is a rival, whatever its neighbours say."""
SAME_VIEW_M, SAME_VIEW_DEGREES, SAME_VIEW_RATIO = 15, 15, 1.5
STRUCK_M = 25


class AimedPicture(NamedTuple):
    aim: Aim
    time_s: float | None
    at_hub: bool = True
    """Only then does it matter which turbine it shows."""
    track: int | None = None
    """In video, the hub that is being followed."""


class Located(NamedTuple):
    location: Location
    rivals: tuple[Location, ...] = ()
    """Other turbines that it may show."""
    rangefinder_hits: tuple[Location, ...] = ()
    """Another that the rangefinder alone speaks for."""


def locate(pictures: Sequence[AimedPicture], farm: Farm) -> list[Located]:
    """The pictures are in order of time."""
    return [located for views in _tied(_views(pictures)) for located in _locate(views, farm)]


def _views(pictures: Sequence[AimedPicture]) -> list[list[AimedPicture]]:
    """Pictures from one place in one direction share their errors, so together they count as one."""
    views: list[list[AimedPicture]] = []
    for picture in pictures:
        if views and _is_same_view(views[-1][0], picture) and _moving_on(views[-1][-1], picture) > NO_TIE:
            views[-1].append(picture)
        else:
            views.append([picture])
    return views


def _is_same_view(first: AimedPicture, later: AimedPicture) -> bool:
    one, other = first.aim, later.aim
    ranges = (one.range_m, other.range_m), (one.range_in_hubs, other.range_in_hubs)
    turns = (one.bearing, other.bearing), (one.second_bearing, other.second_bearing)
    return (
        (first.at_hub, first.track, one.bearing is None) == (later.at_hub, later.track, other.bearing is None)
        and one.camera.distance_m(other.camera) <= SAME_VIEW_M
        and all(abs(math.remainder((a or 0) - (b or 0), 360)) <= SAME_VIEW_DEGREES for a, b in turns)
        and all(max(a / b, b / a) <= SAME_VIEW_RATIO for a, b in ranges if a and b)
    )


def _moving_on(before: AimedPicture, after: AimedPicture) -> float:
    gap_s = 0.0 if before.time_s is None or after.time_s is None else abs(after.time_s - before.time_s)
    moved_m = before.aim.camera.distance_m(after.aim.camera)
    if before.track is not None and before.track == after.track and gap_s <= 2 and moved_m <= WANDER_M:
        return FOLLOWED
    return MOVING_ON * math.exp(-moved_m / FADING_M - gap_s / FADING_S)


def _tied(views: list[list[AimedPicture]]) -> Iterator[list[list[AimedPicture]]]:
    """Runs that say nothing of each other are weighed apart, so the work grows only with their number."""
    breaks = [
        at for at, (one, other) in enumerate(pairwise(views), 1) if _moving_on(one[-1], other[0]) <= NO_TIE
    ]
    return (views[start:end] for start, end in pairwise([0, *breaks, len(views)]) if views)


def _locate(views: list[list[AimedPicture]], farm: Farm) -> Iterator[Located]:
    aims = [picture.aim for view in views for picture in view]
    own = [Location.of(view[len(view) // 2].aim) for view in views]
    listed = farm.near([view[0].aim.camera for view in views])
    locations = [Location(position, listed=key) for key, position in listed.items()]
    locations += _unlisted(own, list(listed.values()), all(aim.bearing is not None for aim in aims))
    is_unlisted = np.array([not location.listed for location in locations])
    hubs_m = [
        farm.by_id[location.listed].hub_diameter_m if location.listed else None for location in locations
    ]

    sizes = np.array([len(view) for view in views])
    costs = np.add.reduceat(
        misfits(aims, [location.position for location in locations], hubs_m), sizes.cumsum() - sizes
    )
    costs = costs / sizes[:, None] + UNLISTED * is_unlisted
    changes = np.zeros_like(costs)
    for at, (one, other) in enumerate(pairwise(views), 1):
        changes[at] = cost = _moving_on(one[-1], other[0])
        if cost == FOLLOWED and one[-1].aim.point.distance_m(other[0].aim.point) <= WANDER_M:
            changes[at, is_unlisted] = math.inf
    margins = _margins(costs, changes)
    chosen = margins.argmin(axis=1)

    # An unlisted turbine stands where the pictures that went to it point, and nowhere if none did.
    exists = ~is_unlisted
    for index in set(chosen[is_unlisted[chosen]].tolist()):
        own_views = np.flatnonzero(chosen == index).tolist()
        fitting = [at for at in own_views if views[at][0].at_hub and _is_near(own[at], locations[index])]
        locations[index], exists[index] = Cluster(*(own[at] for at in fitting or own_views)).location, True
    is_rival = (margins < UNLIKELY) | (costs < costs[np.arange(len(views)), chosen, None] - CONFLICT)
    for view, index, rivalled in zip(views, chosen, is_rival & exists, strict=True):
        others = exists & (np.arange(len(locations)) != index) & view[0].at_hub
        rivals = tuple(locations[at] for at in np.flatnonzero(others & rivalled))
        rangefinder_hits = _rangefinder_hits(
            view[0].aim, locations[index], (locations[at] for at in np.flatnonzero(others & ~rivalled))
        )
        yield from [Located(locations[index], rivals, rangefinder_hits)] * len(view)


def _is_near(own: Location, place: Location) -> bool:
    """Not a stray aim that only its neighbours brought there."""
    return Cluster(place).sigmas(own) <= SAME_PLACE_SIGMAS


def _unlisted(own: list[Location], listed: list[Position], are_aimed: bool) -> list[Location]:
    free = [
        location
        for location in own
        if all(location.position.distance_m(one) > CLOSEST_TURBINES_M for one in listed)
    ]
    places = clusters_of(free, CLOSEST_TURBINES_M * are_aimed)
    return [Location(place.position) for place in dict.fromkeys(places.values())]


def _rangefinder_hits(aim: Aim, chosen: Location, others: Iterator[Location]) -> tuple[Location, ...]:
    if not aim.range_m or aim.bearing is None:
        return ()
    point = aim._replace(range_in_hubs=None).point
    if point.distance_m(chosen.position) <= CLOSEST_TURBINES_M:
        return ()
    return tuple(one for one in others if point.distance_m(one.position) <= STRUCK_M)


def _margins(costs: Floats, changes: Floats) -> Floats:
    """For each view and turbine, how much dearer than the best path is the best one through it."""
    ahead, behind = costs.copy(), costs.copy()
    for at in range(1, len(costs)):
        ahead[at] += np.minimum(ahead[at - 1], ahead[at - 1].min() + changes[at])
        behind[-at - 1] += np.minimum(behind[-at], (behind[-at] + changes[-at]).min())
    through = ahead + behind - costs
    return through - through.min(axis=1, keepdims=True)

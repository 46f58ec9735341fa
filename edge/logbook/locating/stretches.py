"""Cuts an input into stretches, each of one turbine: by visits, by the camera's aim, and by gaps."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from edge.imaging.aims import Aim, aim_of, meeting_places, moved, offset_m
from edge.logbook.locating.farm import Farm, turbine_id
from edge.logbook.locating.gaps import is_superseded, undelivered_spans
from edge.logbook.locating.timeline import NOT_AT_HUB, SETTLING_S, hub_spells
from edge.logbook.locating.visits import Visits, VisitSteps
from edge.logbook.storing.schema import (
    EVER_S,
    FRAMES,
    MOVES,
    POSES,
    SIGHTINGS,
    CameraPose,
    Input,
    Stretch,
    Visit,
    standing,
)
from edge.logbook.storing.table import Database
from edge.vision.finding import ViewFlag

SHORTEST_STAY_S = 8
"""With no hub to inspect, hovering so long with a steady aim marks a turbine."""
HOVER_M_S = 3.0
WANDER_M = 40
ROUTE_FROM_S = 1e9
"""The unread rest of a video is laid out from here."""

Label = TypeVar("Label")
_Run = list[tuple[int, Aim]]
"""Seconds, and the aim in each."""


class _Stay(NamedTuple):
    """An unbroken run of aims at one turbine."""

    from_s: float
    to_s: float
    aim: Aim
    listed: str | None
    rival: str | None
    at_hub: bool


def cut(database: Database, source: Input, visits: Visits, farm: Farm) -> list[Stretch]:
    if is_superseded(database, source) if not source.complete else not source.captured:
        return []
    parent = PurePosixPath(source.name).parent
    whole = Stretch(
        subject=source.id,
        kind=source.kind,
        name=source.name,
        folder=source.folder,
        hub=f"{source.folder}/{parent}" if source.kind == "photo" else source.id,
        shot=source.shot,
        utc_s=source.zero_utc_s,
    )
    if source.kind == "photo":
        pose = POSES.get(database, source.id, 0)
        aim = _aim(pose) if pose else next(filter(None, map(aim_of, source.route)), None)
        listed, rival = farm.aimed_at(aim)
        stretches = [replace(whole, aim=aim, listed=listed, rival=rival)]
    else:
        stretches = _cut_timed(database, source, whole, visits, farm) if source.captured else []
        stretches += [] if source.complete else _unread_rest(source, whole, farm)
        if source.kind == "video":
            stretches = stretches or [whole]
        if len(stretches) > 1:
            stretches = [replace(one, shot=None) for one in stretches]
    is_placeless = source.neighbours and not source.captured and not any(one.aim for one in stretches)
    return [] if is_placeless else stretches


def _aim(pose: CameraPose) -> Aim | None:
    return aim_of(pose.pose, pose.hub_share, pose.hub_offset)


def _at(steps: Sequence[tuple[float, Label]], at_s: float) -> Label:
    return steps[bisect_right(steps, at_s, key=lambda step: step[0]) - 1][1]


def _any_within(moments_s: Sequence[float], from_s: float, to_s: float) -> bool:
    return bisect_left(moments_s, from_s) < bisect_left(moments_s, to_s)


def _cut_timed(
    database: Database, source: Input, whole: Stretch, visits: Visits, farm: Farm
) -> list[Stretch]:
    frames = FRAMES.select(database, "WHERE input = ?", source.id)
    sighted_s = [one.at_s for one in SIGHTINGS.rows(database, "WHERE input = ?", source.id)]
    at_hub = {row.at_s for row in frames if row.outcome not in NOT_AT_HUB} | set(map(math.floor, sighted_s))
    far_s = [row.at_s for row in frames if row.outcome == ViewFlag.TOO_SMALL]
    notable_s = sorted([*(second + 0.5 for second in (*at_hub, *far_s)), *sighted_s])
    undelivered = undelivered_spans(database, source)

    arrivals = [-EVER_S, *(first_s for first_s, _ in hub_spells(frames)[1:])]
    stays = _stays(POSES.select(database, "WHERE input = ? ORDER BY at_s", source.id), at_hub, farm)
    stay_steps = _stay_steps(stays, arrivals, source)
    visit_steps: VisitSteps = [(-EVER_S, None)]
    if source.kind == "flight":
        visit_steps = _from_arrival(visits.steps(source), hub_spells(frames))
    moves = MOVES.select(database, standing("moves", "subject = ? AND how IN ('move', 'delete')"), source.id)
    cuts = {*arrivals, *(step[0] for step in (*stay_steps, *visit_steps)), EVER_S}
    cuts |= {at_s for move in moves for at_s in (move.from_s, move.to_s)}

    zero_utc_s, stretches = visits.zero_utc_s(source), []
    for from_s, to_s in pairwise(sorted(cuts)):
        if to_s <= source.first_s or from_s > source.last_s:
            continue
        visit, stay = _at(visit_steps, from_s), _at(stay_steps, from_s)
        if visit and stay and not _belongs(stay, visit, visit_steps, stays):
            visit = None
        is_notable = _any_within(notable_s, from_s, to_s) or bool(stay and stay.listed)
        stretches.append(
            replace(
                whole,
                from_s=from_s,
                to_s=to_s,
                visit=visit.id if visit else None,
                hub=f"{source.id}@{bisect_right(arrivals, from_s)}",
                utc_s=None if zero_utc_s is None else zero_utc_s + max(from_s, source.first_s),
                notable=source.kind == "video"
                or is_notable
                or any(start_s < to_s and from_s <= end_s for start_s, end_s in undelivered),
                **({"aim": stay.aim, "listed": stay.listed, "rival": stay.rival} if stay else {}),
            )
        )
    if stretches and source.route:
        stretches[-1] = replace(stretches[-1], to_s=ROUTE_FROM_S)
    return stretches


def _from_arrival(steps: VisitSteps, spells: list[tuple[int, int]]) -> VisitSteps:
    """Pilots often name a turbine once its hub is in view. The visit then starts when the hub did."""
    earlier = steps[:1]
    for (at_s, visit), (next_s, _) in pairwise([*steps[1:], (EVER_S, None)]):
        before_s, before = earlier[-1]
        for index, (first_s, last_s) in enumerate(spells if visit else ()):
            has_stayed = min(last_s, next_s) - at_s > min(at_s - first_s, SETTLING_S)
            has_own_hub = not before or (index and spells[index - 1][1] > before_s)
            if before_s < first_s < at_s and has_stayed and has_own_hub:
                at_s = first_s
        earlier.append((at_s, visit))
    return earlier


def _stays(poses: list[CameraPose], at_hub: set[int], farm: Farm) -> list[_Stay]:
    aimed = [(pose.at_s, aim) for pose in poses if (aim := _aim(pose))]
    counted = [
        (at_s, aim)
        for (before_s, before), (at_s, aim) in zip(aimed[:1] + aimed, aimed, strict=False)
        if at_s in at_hub or aim.camera.distance_m(before.camera) <= HOVER_M_S * (at_s - before_s)
    ]
    stays = []
    for run in _orbits(_runs(counted, farm), at_hub, farm):
        hub_aims = [aim for at_s, aim in run if at_s in at_hub]
        aim = _surest(hub_aims or [aim for _, aim in run])
        stays.append(_Stay(run[0][0], run[-1][0] + 1, aim, *farm.aimed_at(aim), at_hub=bool(hub_aims)))
    kept = [stay for stay in stays if stay.at_hub or stay.to_s - stay.from_s >= SHORTEST_STAY_S]
    if not kept and aimed:
        aim = aimed[len(aimed) // 2][1]
        longest = max(stays, key=lambda stay: stay.to_s - stay.from_s, default=None)
        return [longest or _Stay(aimed[0][0], aimed[-1][0] + 1, aim, *farm.aimed_at(aim), at_hub=False)]
    return kept


def _surest(aims: list[Aim]) -> Aim:
    """The earliest, so that it stays the same while a flight goes on. Of bare positions, the middle."""
    aim = min(aims, key=lambda aim: (not aim.measured, aim.bearing is None))
    if aim.bearing is not None:
        return aim
    east_m, north_m = zip(*(offset_m(aim.camera, one.camera) for one in aims), strict=True)
    middle = moved(aim.camera, (min(east_m) + max(east_m)) / 2, (min(north_m) + max(north_m)) / 2)
    return replace(aim, latitude=middle.latitude, longitude=middle.longitude)


def _orbits(runs: list[_Run], at_hub: set[int], farm: Farm) -> list[_Run]:
    """Guessed aims wander during a wide orbit. While the hub stays in view, it is still the one turbine."""
    orbits = runs[:1]
    for run in runs[1:]:
        (before_s, before), (at_s, aim) = orbits[-1][-1], run[0]
        is_unbroken = {before_s, at_s} <= at_hub and at_s - before_s <= 2
        is_guessed = not (aim.measured and before.measured) and not (
            farm.aimed_at(aim)[0] and farm.aimed_at(before)[0]
        )
        if is_unbroken and is_guessed and aim.point.distance_m(before.point) <= WANDER_M:
            orbits[-1] += run
        else:
            orbits.append(run)
    return orbits


def _runs(aimed: _Run, farm: Farm) -> list[_Run]:
    listed = [farm.aimed_at(aim)[0] for _, aim in aimed]
    places = iter(meeting_places([aim for (_, aim), name in zip(aimed, listed, strict=True) if not name]))
    labels = [name or next(places) for name in listed]
    runs = groupby(zip(labels, aimed, strict=True), key=lambda pair: pair[0])
    return [[one for _, one in run] for _, run in runs]


def _stay_steps(stays: list[_Stay], arrivals: list[float], source: Input) -> list[tuple[float, _Stay | None]]:
    """A stay lasts until the next, or until a hub comes into view with no telemetry."""
    if source.kind == "flight":
        # Hovering with no hub in view is as likely the take-off, unless the list says otherwise.
        stays = [
            stay
            for stay in stays
            if stay.at_hub or (stay.listed and stay.to_s - stay.from_s >= SHORTEST_STAY_S)
        ]
    steps: dict[float, _Stay | None] = {stay.from_s: stay for stay in stays}
    for from_s, to_s in pairwise([*arrivals, EVER_S]):
        first = next((stay for stay in stays if stay.from_s < to_s and stay.to_s > from_s), None)
        if not first or first.from_s > from_s:
            steps[from_s] = first
    return sorted(steps.items(), key=lambda step: step[0])


def _belongs(stay: _Stay, visit: Visit, visit_steps: VisitSteps, stays: list[_Stay]) -> bool:
    """A visit names one turbine. Once the camera has moved on to another, the telemetry speaks."""
    from_s, to_s = next(
        (from_s, to_s)
        for (from_s, one), (to_s, _) in pairwise([*visit_steps, (EVER_S, None)])
        if one == visit
    )
    lengths_s = {one: min(to_s, one.to_s) - max(from_s, one.from_s) for one in stays if one.at_hub}
    within = [one for one, length_s in lengths_s.items() if length_s > 0]
    if not within:
        return not stay.at_hub
    if any(one.listed == turbine_id(visit.name) for one in within):
        return stay.listed == turbine_id(visit.name)
    meant = max(within, key=lambda one: min(SETTLING_S, lengths_s[one]))
    if meant.listed or stay.listed:
        return meant.listed == stay.listed
    first, second = meeting_places([meant.aim, stay.aim])
    return first is second


def _unread_rest(source: Input, whole: Stretch, farm: Farm) -> list[Stretch]:
    """The turbines at which a video that was not read to its end stayed."""
    aimed = [(index, aim) for index, pose in enumerate(source.route) if (aim := aim_of(pose))]
    runs = _runs(aimed, farm)
    stretches = []
    for run in [run for run in runs if len(run) > 2] or runs[len(runs) // 2 :][:1]:
        index, aim = run[len(run) // 2]
        listed, rival = farm.aimed_at(aim)
        from_s = ROUTE_FROM_S + index
        stretches.append(replace(whole, from_s=from_s, to_s=from_s + 1, aim=aim, listed=listed, rival=rival))
    return stretches

"""Cuts an input into stretches, each of one turbine: by namings, by the camera's aim, and by gaps."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from edge.imaging.aims import Aim, aim_of
from edge.logbook.locating.farm import Farm, natural_order
from edge.logbook.locating.gaps import is_superseded, undelivered_spans
from edge.logbook.locating.late_names import started_on_arrival
from edge.logbook.locating.locations import Location
from edge.logbook.locating.namings import Namings, NamingSteps
from edge.logbook.locating.timeline import NOT_AT_HUB, SETTLING_S, hub_spells
from edge.logbook.locating.turbine_choice import AimedPicture, Located, locate
from edge.logbook.storing.schema import (
    EVER_S,
    FRAMES,
    INPUTS,
    MOVES,
    POSES,
    SIGHTINGS,
    CameraPose,
    Input,
    Stretch,
    not_undone,
)
from edge.logbook.storing.table import Database
from edge.vision.finding import ViewFlag

SHORTEST_STAY_S = 8
"""With no hub to inspect, hovering so long with a steady aim marks a turbine."""
HOVER_M_S = 3.0
ROUTE_FROM_S = 1e9
"""The unread rest of a video is laid out from here."""
ROUTE_STEP_S = 2
RAISED = "WHERE input = ? AND drawn_by IS NULL"

Label = TypeVar("Label")


class _Stay(NamedTuple):
    """An unbroken run of aims at one turbine."""

    from_s: float
    to_s: float
    at_hub: bool
    located: Located


def cut_photos(database: Database, folder: str, farm: Farm) -> dict[str, list[Stretch]]:
    """By input, for all the photos of a results folder, since each tells of its neighbours."""
    photos = INPUTS.select(database, "WHERE folder = ? AND kind = 'photo'", folder)
    photos.sort(key=lambda one: (one.zero_utc_s or 0, natural_order(one.name), one.id))
    poses = {
        one.input: one for one in POSES.rows(database, "JOIN inputs ON id = input WHERE folder = ?", folder)
    }
    query = """SELECT input, max(track_id) FROM sightings JOIN inputs ON inputs.id = input
        WHERE folder = ? AND drawn_by IS NULL GROUP BY input"""
    smallest_hubs = dict(database.execute(query, [folder]).fetchall())
    aimed = {}
    for photo in photos:
        pose = poses.get(photo.id)
        if aim := _aim(pose) if pose else next(filter(None, map(aim_of, photo.route)), None):
            aimed[photo.id] = AimedPicture(aim, photo.zero_utc_s, at_hub=not pose or bool(pose.hub_share))
    found = dict(zip(aimed, locate(list(aimed.values()), farm), strict=True))
    stretches: dict[str, list[Stretch]] = {}
    for photo in photos:
        stretch = replace(
            _whole(photo),
            at_hub=photo.id in aimed and aimed[photo.id].at_hub,
            has_findings=photo.id in smallest_hubs,
            has_findings_behind=bool(smallest_hubs.get(photo.id)),
        )
        if photo.id in found:
            stretch = _placed(stretch, found[photo.id])
        if stretch.has_findings_behind:
            stretch = replace(stretch, rivals_behind=_turbines_behind(database, photo, farm))
        stretches[photo.id] = _kept(database, photo, [stretch])
    return stretches


def _turbines_behind(database: Database, photo: Input, farm: Farm) -> tuple[Location, ...]:
    """Those whose hubs are the smaller ones in a photo, where these have findings."""
    sightings = SIGHTINGS.rows(database, f"{RAISED} AND track_id > 0", photo.id)
    aims = filter(None, (_aim(CameraPose.of_look(one.input, 0, one.pose, one.look)) for one in sightings))
    found = [one for aim in aims for one in locate([AimedPicture(aim, None)], farm)]
    return _each_once((one.location, *one.rivals) for one in found)


def cut(database: Database, source: Input, namings: Namings, farm: Farm) -> list[Stretch]:
    """A flight or a video."""
    stretches = _cut_timed(database, source, namings, farm) if source.captured else []
    stretches += [] if source.complete else _unread_rest(source, farm)
    if source.kind == "video":
        stretches = stretches or [_whole(source)]
    if len(stretches) > 1:
        stretches = [replace(one, shot=None) for one in stretches]
    return _kept(database, source, stretches)


def _whole(source: Input) -> Stretch:
    return Stretch(
        subject=source.id,
        kind=source.kind,
        name=source.name,
        folder=source.folder,
        hub=f"{source.folder}/{PurePosixPath(source.name).parent}" if source.kind == "photo" else source.id,
        shot=source.shot,
        utc_s=source.zero_utc_s,
        given=source.given,
    )


def _placed(stretch: Stretch, located: Located) -> Stretch:
    return replace(
        stretch, location=located.location, rivals=located.rivals, rangefinder_hits=located.rangefinder_hits
    )


def _kept(database: Database, source: Input, stretches: list[Stretch]) -> list[Stretch]:
    is_empty = not source.captured if source.complete else is_superseded(database, source)
    is_placeless = source.neighbours and not source.captured and not any(one.location for one in stretches)
    return [] if is_empty or is_placeless else stretches


def _aim(pose: CameraPose | None) -> Aim | None:
    return aim_of(pose.pose, pose.hub_share, pose.hub_offset) if pose else None


def _each_once(groups: Iterable[Iterable[Location]]) -> tuple[Location, ...]:
    return tuple(dict.fromkeys(location for group in groups for location in group))


def _at(steps: Sequence[tuple[float, Label]], at_s: float) -> Label:
    return steps[bisect_right(steps, at_s, key=lambda step: step[0]) - 1][1]


def _any_within(moments_s: Sequence[float], from_s: float, to_s: float) -> bool:
    return bisect_left(moments_s, from_s) < bisect_left(moments_s, to_s)


def _cut_timed(database: Database, source: Input, namings: Namings, farm: Farm) -> list[Stretch]:
    frames = FRAMES.select(database, "WHERE input = ?", source.id)
    sightings = SIGHTINGS.select(database, "WHERE input = ? ORDER BY at_s", source.id)
    tracks = {math.floor(one.at_s): one.track_id for one in sightings}
    tracks |= {row.at_s: row.track_id for row in frames if row.outcome not in NOT_AT_HUB}
    far_s = sorted(row.at_s + 0.5 for row in frames if row.outcome == ViewFlag.TOO_SMALL)
    sighted_s, raised_s = [one.at_s for one in sightings], [one.at_s for one in sightings if not one.drawn_by]
    hub_s = sorted([*(second + 0.5 for second in tracks), *sighted_s])
    undelivered = undelivered_spans(database, source)

    # A finding that was fetched after an outage may be all that tells where the aircraft was.
    own = (CameraPose.of_look(source.id, one.at_s, one.pose, one.look) for one in sightings)
    poses = {one.at_s: one for one in (*own, *POSES.rows(database, "WHERE input = ?", source.id)) if one}
    stays = _stays([poses[at_s] for at_s in sorted(poses)], tracks, farm)
    spells = hub_spells(frames)
    arrivals = [-EVER_S, *(first_s for first_s, _ in spells[1:])]
    stay_steps = _stay_steps(stays, arrivals, source)
    naming_steps: NamingSteps = [(-EVER_S, None)]
    unsure: list[tuple[float, str | None]] = [(-EVER_S, None)]
    namings_s = []
    if source.kind == "flight":
        typed, was_flown = namings.steps(source), partial(namings.was_flown_before, source)
        namings_s = [at_s for at_s, naming in typed if naming]
        naming_steps, unsure = started_on_arrival(typed, _parted(spells, stays), tracks, was_flown)
    cutting = not_undone("moves", "subject = ? AND how IN ('move', 'delete', 'split')")
    cuts = {*arrivals, *(step[0] for step in (*stay_steps, *naming_steps, *unsure)), EVER_S}
    cuts |= {at_s for move in MOVES.rows(database, cutting, source.id) for at_s in (move.from_s, move.to_s)}

    whole, zero_utc_s, stretches = _whole(source), namings.zero_utc_s(source), []
    for from_s, to_s in pairwise(sorted(cuts)):
        if to_s <= source.first_s or from_s > source.last_s:
            continue
        naming, stay, at_hub = (
            _at(naming_steps, from_s),
            _at(stay_steps, from_s),
            _any_within(hub_s, from_s, to_s),
        )
        stretch = replace(
            whole,
            from_s=from_s,
            to_s=to_s,
            naming=naming.id if naming else None,
            rival_naming=_at(unsure, from_s),
            hub=f"{source.id}@{bisect_right(arrivals, from_s)}",
            utc_s=None if zero_utc_s is None else zero_utc_s + max(from_s, source.first_s),
            at_hub=at_hub,
            is_leaving=any(
                from_s <= at_s < to_s and stay and stay.from_s < at_s < stay.to_s < at_s + SETTLING_S
                for at_s in namings_s
            ),
            has_findings=_any_within(raised_s, from_s, to_s),
            notable=source.kind == "video"
            or at_hub
            or _any_within(far_s, from_s, to_s)
            or bool(stay and stay.located.location.listed)
            or any(start_s < to_s and from_s <= end_s for start_s, end_s in undelivered),
        )
        stretches.append(_placed(stretch, stay.located) if stay else stretch)
    if stretches and source.route:
        stretches[-1] = replace(stretches[-1], to_s=ROUTE_FROM_S)
    return stretches


def _parted(spells: list[tuple[int, int]], stays: list[_Stay]) -> list[tuple[int, int]]:
    """Turbines that stand close are one spell, but telemetry tells them apart."""
    parted = []
    for first_s, last_s in spells:
        arrivals = [int(stay.from_s) for stay in stays if stay.at_hub and first_s + 1 < stay.from_s <= last_s]
        parted += [(from_s, to_s - 1) for from_s, to_s in pairwise([first_s, *arrivals, last_s + 1])]
    return parted


def _stays(poses: list[CameraPose], tracks: dict[int, int], farm: Farm) -> list[_Stay]:
    aimed = [
        AimedPicture(aim, one.at_s, one.at_s in tracks, tracks.get(one.at_s))
        for one in poses
        if (aim := _aim(one))
    ]
    counted = [
        now
        for before, now in zip(aimed[:1] + aimed, aimed, strict=False)
        if now.at_hub
        or now.aim.camera.distance_m(before.aim.camera) <= HOVER_M_S * (_time_s(now) - _time_s(before))
    ]
    stays = _runs(counted, farm)
    kept = [stay for stay in stays if stay.at_hub or stay.to_s - stay.from_s >= SHORTEST_STAY_S]
    return kept or sorted(stays, key=lambda stay: stay.to_s - stay.from_s)[-1:]


def _time_s(picture: AimedPicture) -> float:
    return picture.time_s or 0.0


def _runs(aimed: list[AimedPicture], farm: Farm) -> list[_Stay]:
    stays = []
    for location, run in groupby(
        zip(aimed, locate(aimed, farm), strict=True), key=lambda pair: pair[1].location
    ):
        pictures, found = zip(*run, strict=True)
        located = Located(
            location,
            _each_once(one.rivals for one in found),
            _each_once(one.rangefinder_hits for one in found),
        )
        at_hub = any(one.at_hub for one in pictures)
        stays.append(_Stay(_time_s(pictures[0]), _time_s(pictures[-1]) + 1, at_hub, located))
    return stays


def _stay_steps(stays: list[_Stay], arrivals: list[float], source: Input) -> list[tuple[float, _Stay | None]]:
    """A stay lasts until the next, or until a hub comes into view with no telemetry."""
    if source.kind == "flight":
        # Hovering with no hub in view is as likely the take-off, unless the list says otherwise.
        stays = [
            stay
            for stay in stays
            if stay.at_hub or (stay.located.location.listed and stay.to_s - stay.from_s >= SHORTEST_STAY_S)
        ]
    steps: dict[float, _Stay | None] = {stay.from_s: stay for stay in stays}
    for from_s, to_s in pairwise([*arrivals, EVER_S]):
        first = next((stay for stay in stays if stay.from_s < to_s and stay.to_s > from_s), None)
        if not first or first.from_s > from_s:
            steps[from_s] = first
    return sorted(steps.items(), key=lambda step: step[0])


def _unread_rest(source: Input, farm: Farm) -> list[Stretch]:
    """The turbines at which a video that was not read to its end stayed."""
    aims = enumerate(map(aim_of, source.route))
    stays = _runs([AimedPicture(aim, ROUTE_STEP_S * at, at_hub=False) for at, aim in aims if aim], farm)
    kept = [stay for stay in stays if stay.to_s - stay.from_s > 2 * ROUTE_STEP_S] or stays[len(stays) // 2 :][
        :1
    ]
    return [
        _placed(
            replace(_whole(source), from_s=ROUTE_FROM_S + one.from_s, to_s=ROUTE_FROM_S + one.to_s),
            one.located,
        )
        for one in kept
    ]

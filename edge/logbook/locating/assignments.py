"""A stretch on its way to an inspection."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from edge.logbook.locating.locations import Cluster, Location, clusters_of
from edge.logbook.storing.schema import Reassignment, Stretch

Site = str | Cluster
"""A listed turbine's id, or the place of an unlisted one."""


@dataclass(eq=False)
class Assignment:
    stretch: Stretch
    site: Site | None = None
    """Where its pictures' positions put it."""
    move: Reassignment | None = None
    """The last edit that gave it to a turbine."""
    split: str = ""
    """The last edit that began another inspection with it, or before it."""
    name: str = ""
    turbine: str = ""
    time_s: float = 0.0
    """Its own, or else that of the last dated input that was given before it."""
    inspection: list[Assignment] = field(default_factory=list)


def sites_of(stretches: Sequence[Stretch]) -> dict[Location, Site]:
    locations = sorted({one.location for one in stretches if one.location}, key=str)
    sites: dict[Location, Site] = {location: location.listed for location in locations if location.listed}
    return sites | clusters_of([location for location in locations if not location.listed])


def with_shots_together(stretches: Iterable[Stretch]) -> Iterable[Stretch]:
    """The zoom, wide and thermal files that were taken together go to one turbine."""
    shots: defaultdict[tuple[str, str], list[Stretch]] = defaultdict(list)
    for one in stretches:
        shots[one.folder, one.shot or f"{one.subject}@{one.from_s}"].append(one)
    for shot in shots.values():
        if len(shot) > 1:
            surest = max(shot, key=lambda one: (bool(one.location), one.has_findings, one.at_hub, one.name))
            shot[:] = (
                replace(one, location=surest.location, rivals=surest.rivals, hub=surest.hub) for one in shot
            )
        yield from shot


def edited(assignments: Iterable[Assignment], moves: Sequence[Reassignment]) -> Iterable[Assignment]:
    """With the inspector's moves, splits and dates, which are oldest first, and without the deleted."""
    by_subject: defaultdict[str | None, list[tuple[int, Reassignment]]] = defaultdict(list)
    for index, move in enumerate(moves):
        by_subject[move.subject].append((index, move))
    for one in assignments:
        for _, move in sorted(
            by_subject.get(one.stretch.subject, []) + by_subject.get(one.stretch.naming, []),
            key=lambda pair: pair[0],
        ):
            if not _covers(move, one.stretch):
                continue
            if move.how == "split":
                one.split = move.edit
            elif move.how == "date":
                one.stretch = replace(one.stretch, utc_s=move.utc_s)
            else:
                one.move = move
        if not (one.move and one.move.how == "delete"):
            yield one


def _covers(move: Reassignment, stretch: Stretch) -> bool:
    """A naming's stretches are renamed and merged by the naming, so that its later minutes follow."""
    if move.subject == stretch.naming:
        return move.how != "delete"
    is_free = not stretch.naming or move.how not in ("rename", "merge")
    return is_free and move.from_s < stretch.to_s and stretch.from_s < move.to_s

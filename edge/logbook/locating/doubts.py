"""Says where an inspection's pictures may be of another turbine, and warns that turbine too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from edge.logbook.entries import Shortfall, Turbine
from edge.logbook.locating.assignments import Assignment
from edge.logbook.locating.jobs import SAME_JOB_S
from edge.logbook.locating.locations import Location

NOTHING_TELLS = (
    "These pictures have no position, so nothing tells one turbine from another. Check that they show one."
)
NOT_LISTED = "No turbine of the farm's list lies where the camera looked."
LOST_FROM_VIEW = (
    "A finding came after the hub was lost from view, with no position. It may be another turbine's."
)
BEHIND = "A finding is on a smaller hub in the picture, which may be another turbine's."
IN_DOUBT = Shortfall("doubt", "It is not certain which turbine this is. Confirm it, or move the pictures.")
NEIGHBOUR = Shortfall("neighbour", "A neighbour's finding may be on this turbine. Confirm or move it there.")


class Doubt(NamedTuple):
    text: str
    shortfall: Shortfall | None = None


class Whereabouts(NamedTuple):
    """Each gives None where there is no turbine."""

    of_location: Callable[[Location], Turbine | None]
    of_naming: Callable[[str], Turbine | None]
    has_list: bool


def doubts_of(
    inspections: Sequence[Sequence[Assignment]], turbines: dict[str, Turbine], where: Whereabouts
) -> list[tuple[Doubt, ...]]:
    """For each inspection. What the inspector has named or moved is beyond doubt."""
    by_turbine = defaultdict(list)
    for at, assignments in enumerate(inspections):
        by_turbine[assignments[0].turbine].append(at)
    found: list[set[Doubt]] = []
    warnings = set()
    for at, assignments in enumerate(inspections):
        own, unchecked = turbines[assignments[0].turbine], [one for one in assignments if not one.move]
        found.append(set(map(Doubt, _remarks(unchecked, where.has_list))))
        for one in unchecked:
            stretch = one.stretch
            # A name that was typed is one more reading, so the place that it overrules is a rival.
            locations = (
                [*stretch.rivals, stretch.location] if stretch.at_hub and stretch.location else stretch.rivals
            )
            for rival in _others(own, map(where.of_location, locations)):
                found[at].add(
                    Doubt(f"Some pictures may be of {rival.name}. Check which they show.", IN_DOUBT)
                )
            for other in _others(own, map(where.of_location, stretch.rangefinder_hits)):
                found[at].add(Doubt(f"The rangefinder struck {other.name}, but all else shows this turbine."))
            if stretch.has_findings:
                rivals = [*map(where.of_location, (*locations, *stretch.rivals_behind))]
                if not stretch.location and stretch.rival_naming:
                    rivals.append(where.of_naming(stretch.rival_naming))
                warnings |= {(at, rival.id, one) for rival in _others(own, rivals)}
    for at, rival_id, one in warnings:
        own, rival = turbines[one.turbine], turbines[rival_id]
        found[at].add(Doubt(f"A finding here may be on {rival.name}. Check which it is on.", IN_DOUBT))
        text = f"A finding that is listed under {own.name} may be on this turbine. Check it there."
        for index in by_turbine[rival_id]:
            if any(_is_same_job(one, each) for each in (inspections[index][0], inspections[index][-1])):
                found[index].add(Doubt(text, NEIGHBOUR))
    for listed, one in _named_otherwise(inspections, turbines, where):
        text = (
            f"Another inspection of this place is listed under {turbines[one.turbine].name}. "
            "If they are one turbine, rename that one."
        )
        for index in by_turbine[listed.id]:
            if any(not each.move and not _is_same_job(one, each) for each in inspections[index]):
                found[index].add(Doubt(text, IN_DOUBT))
    return [tuple(sorted(doubts, key=lambda doubt: doubt.text)) for doubts in found]


def _named_otherwise(
    inspections: Sequence[Sequence[Assignment]], turbines: dict[str, Turbine], where: Whereabouts
) -> Iterable[tuple[Turbine, Assignment]]:
    """Listed turbines that an inspector gave another name, which their open defects now stand under."""
    for assignments in inspections:
        if not turbines[assignments[0].turbine].listed:
            renamed = {
                listed: one
                for one in assignments
                if one.move and one.move.how == "rename" and one.stretch.at_hub and one.stretch.location
                if (listed := where.of_location(one.stretch.location)) and listed.listed
            }
            yield from renamed.items()


def _others(own: Turbine, turbines: Iterable[Turbine | None]) -> list[Turbine]:
    return [one for one in turbines if one and one.id != own.id]


def _is_same_job(one: Assignment, other: Assignment) -> bool:
    times_s = one.stretch.utc_s, other.stretch.utc_s
    return not (times_s[0] and times_s[1]) or abs(times_s[0] - times_s[1]) <= SAME_JOB_S


def _remarks(assignments: Sequence[Assignment], has_list: bool) -> Iterable[str]:
    """These name no other turbine."""
    if sum(one.stretch.kind == "photo" and not (one.site or one.name) for one in assignments) > 1:
        yield NOTHING_TELLS
    if has_list and any(one.site and not one.name for one in assignments):
        yield NOT_LISTED
    if any(one.stretch.has_findings_behind for one in assignments):
        yield BEHIND
    first_hubs: dict[str, str] = {}
    for stretch in (one.stretch for one in assignments):
        if stretch.naming and stretch.at_hub:
            is_later_hub = first_hubs.setdefault(stretch.naming, stretch.hub) != stretch.hub
            if is_later_hub and stretch.has_findings and not stretch.location:
                yield LOST_FROM_VIEW

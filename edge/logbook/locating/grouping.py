"""Gathers stretches into turbines, and each turbine's into inspections."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePath, PurePosixPath

from msgspec.structs import replace

from edge.imaging.aims import AimedPlace, meeting_places
from edge.imaging.pose import Position
from edge.logbook.entries import Turbine
from edge.logbook.locating.farm import UNAIMED_RANGE_M, Farm, natural_order, turbine_id
from edge.logbook.locating.visits import Visits
from edge.logbook.storing.schema import InspectionDraft, Reassignment, Stretch
from edge.logbook.storing.table import short_id

SAME_JOB_S = 12 * 3600
"""A longer pause starts another inspection."""
WIDEST_ORBIT_M = 70
CAMERA_FOLDER = re.compile(r"DCIM|DJI_\d+_\d+|\d{3}MEDIA", re.IGNORECASE)
NOTHING_TELLS = (
    "These pictures have no position, so nothing tells one turbine from another. Check that they show one."
)
ONLY_POSITIONS = (
    "These pictures do not say where the camera pointed, and were taken far apart. "
    "Check that they show one turbine."
)
NOT_LISTED = "No turbine of the farm's list lies where the camera looked."


@dataclass(eq=False)
class _Member:
    stretch: Stretch
    move: Reassignment | None = None
    """The last edit that covers it."""
    name: str = ""
    lends_name: bool = False
    place: AimedPlace | None = None
    turbine: str = ""
    draft: list[_Member] = field(default_factory=list)

    @property
    def order(self) -> tuple[float, list[tuple[int, str]], str, float]:
        stretch = self.stretch
        utc_s = math.inf if stretch.utc_s is None else stretch.utc_s
        return utc_s, natural_order(f"{stretch.folder}/{stretch.name}"), stretch.subject, stretch.from_s


def covers(move: Reassignment, stretch: Stretch) -> bool:
    """A visit's stretches are renamed and merged by the visit, so that its later minutes follow."""
    if move.subject == stretch.visit:
        return move.how != "delete"
    is_free = not stretch.visit or move.how in ("move", "delete")
    return is_free and move.from_s < stretch.to_s and stretch.from_s < move.to_s


class Grouping:
    def __init__(
        self, stretches: Iterable[Stretch], moves: list[Reassignment], visits: Visits, farm: Farm
    ) -> None:
        self._farm, self._visits = farm, visits
        self._moves = {move: index for index, move in enumerate(moves)}
        self.turbines = dict(farm.by_id)
        self.drafts: list[tuple[InspectionDraft, list[Stretch]]] = []
        members = self._members(stretches)
        self._labels = _folder_labels({one.stretch.folder for one in members} - {""})
        _share_aims_within_shots(members)
        self._name(members)
        if any(one.name for one in members):
            members = [one for one in members if one.name or one.stretch.notable]
        else:
            notable = {one.stretch.subject for one in members if one.stretch.notable}
            members = [one for one in members if one.stretch.notable or one.stretch.subject not in notable]
        self._find_turbines(members)
        self._find_drafts(members)

    def _members(self, stretches: Iterable[Stretch]) -> list[_Member]:
        visits = (
            Stretch(subject=visit.id, kind="visit", visit=visit.id, utc_s=visit.started_utc_s)
            for visit in self._visits.by_id.values()
            if visit.name and not visit.id.startswith("flight-")
        )
        moves: defaultdict[str | None, list[Reassignment]] = defaultdict(list)
        for move in self._moves:
            moves[move.subject].append(move)
        members = []
        for stretch in (*stretches, *visits):
            candidates = moves.get(stretch.subject, []) + moves.get(stretch.visit, [])
            last = max(
                (one for one in candidates if covers(one, stretch)), key=self._moves.__getitem__, default=None
            )
            if not (last and last.how == "delete"):
                members.append(_Member(stretch, last))
        return sorted(members, key=lambda one: one.order)

    def _name(self, members: list[_Member]) -> None:
        """By the inspector, else the operator, else the list."""
        for one in members:
            stretch, move = one.stretch, one.move
            if move and move.name:
                one.name, one.lends_name = move.name, move.how == "rename"
            elif stretch.visit:
                one.name, one.lends_name = self._visits.by_id[stretch.visit].name, True
            elif stretch.listed:
                one.name = self._farm.by_id[stretch.listed].name
            elif stretch.folder and not stretch.aim and self._farm.by_id:
                parts = reversed(PurePath(stretch.folder, stretch.name).with_suffix("").parts[-4:])
                listed = next(filter(None, (self._farm.by_id.get(turbine_id(part)) for part in parts)), None)
                one.name = listed.name if listed else ""

        # A visit that the operator called otherwise than the list does is still the listed turbine.
        listed_as = {
            one.stretch.visit: one.stretch.listed
            for one in members
            if one.stretch.visit and one.stretch.listed
        }
        for one in members:
            if not one.move and (found := listed_as.get(one.stretch.visit or "")):
                one.name = self._farm.by_id.get(turbine_id(one.name), self._farm.by_id[found]).name

        aimed = [(one, aim) for one in members if (aim := one.stretch.aim) and not one.stretch.listed]
        lent: defaultdict[AimedPlace | None, dict[str, str]] = defaultdict(dict)
        for (one, _), place in zip(aimed, meeting_places([aim for _, aim in aimed]), strict=True):
            one.place = place
            if one.lends_name:
                lent[place][turbine_id(one.name)] = one.name
        for one, _ in aimed:
            if not one.name and len(lent[one.place]) == 1:
                (one.name,) = lent[one.place].values()

    def _find_turbines(self, members: list[_Member]) -> None:
        groups: defaultdict[object, list[_Member]] = defaultdict(list)
        ids = {name: turbine_id(name) for name in {one.name for one in members}}
        for one in members:
            groups[ids[one.name] if one.name else one.place or one.stretch.hub].append(one)
        rows_of_folder = Counter(
            folder for group in groups.values() for folder in {one.stretch.folder for one in group}
        )
        numbers: Counter[str] = Counter()
        for group in sorted(groups.values(), key=lambda group: not group[0].name):
            first = group[0]
            name = first.name or self._name_from_folder(group, rows_of_folder)
            if name:
                turbine = Turbine(id=turbine_id(name), name=name, position=_position(group))
            else:
                word = "Turbine" if first.stretch.folder else "Unnamed"
                while turbine_id(name := f"{word} {numbers[word] + 1}") in self.turbines:
                    numbers[word] += 1
                numbers[word] += 1
                key = short_id(first.stretch.subject, first.stretch.from_s)
                turbine = Turbine(id=key, name=name, named=False, position=_position(group))
            self.turbines.setdefault(turbine.id, turbine)
            for one in group:
                one.turbine = turbine.id

    def _name_from_folder(self, group: list[_Member], rows_of_folder: Counter[str]) -> str:
        """A results folder of one turbine is named after itself."""
        first = group[0].stretch
        if not first.folder:
            return ""
        label = self._labels[first.folder]
        if first.aim:
            is_taken = (known := self.turbines.get(turbine_id(label))) and known.position
            return label if rows_of_folder[first.folder] == 1 and not is_taken else ""
        if rows_of_folder[first.folder] == 1:
            return label
        path = PurePosixPath(first.name)
        if first.kind == "photo":
            own = [part for part in path.parent.parts if not CAMERA_FOLDER.fullmatch(part)]
            return f"{label}, {'/'.join(own)}" if own else "" if path.parent.name else label
        part = first.hub.rpartition("@")[2]
        name = f"{label}, {path}" + (f", hub {part}" if part.isdecimal() and part != "1" else "")
        return "" if turbine_id(name) in self.turbines else name

    def _find_drafts(self, members: list[_Member]) -> None:
        by_turbine: defaultdict[str, list[_Member]] = defaultdict(list)
        by_subject: defaultdict[str, list[_Member]] = defaultdict(list)
        for one in members:
            by_turbine[one.turbine].append(one)
            by_subject[one.stretch.subject].append(one)
        for group in by_turbine.values():
            _split_by_date(group)

        joiners = [(one.move, one) for one in members if one.move and one.move.beside]
        for move, one in sorted(joiners, key=lambda pair: self._moves[pair[0]]):
            hosts = (host for host in by_subject[move.beside or ""] if move.beside_s < host.stretch.to_s)
            if host := min(hosts, key=lambda host: host.stretch.from_s, default=None):
                one.turbine, one.draft = host.turbine, host.draft
        drafts: defaultdict[int, list[_Member]] = defaultdict(list)
        for one in members:
            drafts[id(one.draft)].append(one)
        self.drafts = [(self._draft(group), [one.stretch for one in group]) for group in drafts.values()]
        flown = {draft.turbine for draft, _ in self.drafts}
        self.turbines = {key: one for key, one in self.turbines.items() if one.listed or key in flown}

    def _draft(self, group: list[_Member]) -> InspectionDraft:
        natives = [one for one in group if not (one.move and one.move.beside)] or group
        first = min(natives, key=lambda one: one.stretch.kind != "visit").stretch
        started_utc_s = min(
            (one.stretch.utc_s for one in natives if one.stretch.utc_s is not None), default=None
        )
        doubts = tuple(self._doubts([one for one in group if not one.move]))
        turbine = self.turbines[group[0].turbine]
        signature = short_id([one.stretch for one in group], turbine, doubts, started_utc_s)
        return InspectionDraft(
            short_id(first.subject, first.from_s), turbine.id, started_utc_s, doubts, signature
        )

    def _doubts(self, unchecked: list[_Member]) -> Iterable[str]:
        stretches = [one.stretch for one in unchecked]
        if sum(one.stretch.kind == "photo" and not (one.stretch.aim or one.name) for one in unchecked) > 1:
            yield NOTHING_TELLS
        for rival in sorted({one.rival for one in stretches if one.rival}):
            yield f"Some pictures may be of {self._farm.by_id[rival].name}: their tags fit both."
        cameras = [
            one.aim.camera for one in stretches if one.aim and one.aim.bearing is None and not one.listed
        ]
        if any(cameras[0].distance_m(camera) > WIDEST_ORBIT_M for camera in cameras):
            yield ONLY_POSITIONS
        for other in self._neighbours(unchecked[0].turbine) if cameras else ():
            yield f"These pictures do not say where the camera pointed, so some may be of {other.name}."
        if self._farm.by_id and any(one.place and not one.name for one in unchecked):
            yield NOT_LISTED

    def _neighbours(self, key: str) -> list[Turbine]:
        here = self.turbines[key].position
        others = (one for one in self.turbines.values() if one.id != key)
        return [
            one
            for one in others
            if here and one.position and here.distance_m(one.position) <= UNAIMED_RANGE_M
        ]


def _folder_labels(folders: set[str]) -> dict[str, str]:
    """As much of each path as tells it from the others: WTG1/out and WTG2/out."""
    levels = zip(*(PurePath(folder).parent.parts for folder in folders), strict=False)
    root = list(takewhile(lambda names: len(set(names)) == 1, levels))
    return {folder: "/".join(PurePath(folder).parts[len(root) :]) for folder in folders}


def _share_aims_within_shots(members: list[_Member]) -> None:
    """The zoom, wide and thermal files that were taken together go to one turbine."""
    shots: defaultdict[tuple[str, str], list[_Member]] = defaultdict(list)
    for one in members:
        if one.stretch.shot:
            shots[one.stretch.folder, one.stretch.shot].append(one)
    for shot in shots.values():
        aimed = [
            (aim.bearing is None, not aim.measured, at)
            for at, one in enumerate(shot)
            if (aim := one.stretch.aim)
        ]
        surest = shot[min(aimed)[-1] if aimed else 0].stretch
        for one in shot:
            one.stretch = replace(
                one.stretch, aim=surest.aim, listed=surest.listed, rival=surest.rival, hub=surest.hub
            )


def _position(group: list[_Member]) -> Position | None:
    places = Counter(one.place for one in group if one.place)
    return places.most_common(1)[0][0].position if places else None


def _split_by_date(group: list[_Member]) -> None:
    """The group is in order of time. What has no date joins the rest of its visit or folder."""
    draft: list[_Member] = []
    latest_s = -math.inf
    undated: dict[str, list[_Member]] = {}
    for one in group:
        stretch = one.stretch
        if stretch.utc_s is None:
            one.draft = undated.get(stretch.visit or stretch.folder, undated.setdefault(stretch.folder, []))
            continue
        if stretch.utc_s - latest_s >= SAME_JOB_S:
            draft = []
        one.draft = undated[stretch.visit or stretch.folder] = draft
        latest_s = stretch.utc_s

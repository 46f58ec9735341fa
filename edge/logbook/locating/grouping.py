"""Gathers stretches into turbines, and each turbine's into inspections."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath, PurePosixPath

from msgspec.structs import replace

from edge.imaging.pose import Position
from edge.logbook.entries import Turbine
from edge.logbook.locating.assignments import Assignment, Site, edited, sites_of, with_shots_together
from edge.logbook.locating.doubts import Whereabouts, doubts_of
from edge.logbook.locating.farm import Farm, turbine_id
from edge.logbook.locating.jobs import gather_jobs, in_order, times_beside
from edge.logbook.locating.locations import Cluster, Location
from edge.logbook.locating.namings import Namings
from edge.logbook.storing.schema import InspectionDraft, Reassignment, Stretch
from edge.logbook.storing.table import short_id

CAMERA_FOLDER = re.compile(r"DCIM|DJI_\d+_\d+|\d{3}MEDIA", re.IGNORECASE)


class Grouping:
    def __init__(
        self, stretches: Iterable[Stretch], moves: list[Reassignment], namings: Namings, farm: Farm
    ) -> None:
        self._farm, self._namings = farm, namings
        self.turbines = dict(farm.by_id)
        stretches = list(with_shots_together(stretches))
        stretches += (
            Stretch(subject=naming.id, kind="naming", naming=naming.id, utc_s=naming.started_utc_s)
            for naming in namings.by_id.values()
            if naming.name
        )
        self._sites = sites_of(stretches)
        assignments = in_order(
            [Assignment(one, self._sites[one.location] if one.location else None) for one in stretches]
        )
        self._named_sites = self._keep_namings_to_one_site(assignments)
        assignments = list(edited(assignments, moves))
        if any(move.how == "date" for move in moves):
            assignments = in_order(assignments)
        self._labels = _folder_labels({one.stretch.folder for one in assignments} - {""})
        self._name(assignments)
        if any(one.name for one in assignments):
            assignments = [one for one in assignments if one.name or one.stretch.notable]
        else:
            notable = {one.stretch.subject for one in assignments if one.stretch.notable}
            assignments = [
                one for one in assignments if one.stretch.notable or one.stretch.subject not in notable
            ]
        self._find_turbines(assignments)
        self.drafts = self._drafts(assignments, self._inspections(assignments, moves))
        flown = {draft.turbine for draft, _ in self.drafts}
        self.turbines = {key: one for key, one in self.turbines.items() if one.listed or key in flown}

    def _keep_namings_to_one_site(self, assignments: list[Assignment]) -> dict[str, Site]:
        """A naming is of one turbine, whatever the batteries. Once the camera moves on, telemetry speaks."""
        by_naming: defaultdict[str, list[Assignment]] = defaultdict(list)
        for one in assignments:
            if one.stretch.naming and one.stretch.kind == "flight":
                by_naming[one.stretch.naming].append(one)
        named_sites: dict[str, Site] = {}
        last_site: Site | None = None
        for naming, group in by_naming.items():
            named = turbine_id(self._namings.by_id[naming].name)
            at_hubs = [(one.site, one) for one in group if one.site and one.stretch.at_hub]
            if not at_hubs:
                continue
            # The last turbine may still be in view when the next is named.
            site, first = min(at_hubs, key=lambda at: (at[0] != named, at[0] == last_site))
            later = (one.stretch.location for other, one in at_hubs if other not in (site, last_site))
            if first.stretch.is_leaving and site != named and (rival := next(later, None)):
                first.stretch = replace(first.stretch, rivals=(*first.stretch.rivals, rival))
            named_sites[naming] = last_site = site
            has_come = is_away = False
            for one in group:
                if one.site and one.stretch.at_hub:
                    has_come, is_away = has_come or one.site == site, has_come and one.site != site
                if one.site != site and (one.site or is_away):
                    one.stretch = replace(one.stretch, naming=None)
        return named_sites

    def _name(self, assignments: list[Assignment]) -> None:
        """By the inspector, else the pilot, else the list. An unlisted place keeps the name that it gets."""
        listed = self._farm.by_id
        lent: defaultdict[Site | None, dict[str, str]] = defaultdict(dict)
        for one in assignments:
            stretch, move = one.stretch, one.move
            if move and move.name:
                one.name = move.name
            elif stretch.naming:
                one.name, site = (
                    self._namings.by_id[stretch.naming].name,
                    self._named_sites.get(stretch.naming),
                )
                if isinstance(site, str) and turbine_id(one.name) not in listed:
                    one.name = listed[site].name  # The pilot only called it otherwise than the list does.
            elif isinstance(one.site, str):
                one.name = listed[one.site].name
            elif stretch.folder and not one.site and listed:
                parts = reversed(PurePath(stretch.folder, stretch.name).with_suffix("").parts[-4:])
                one.name = next((listed[key].name for key in map(turbine_id, parts) if key in listed), "")
            if isinstance(one.site, Cluster) and one.name and not (move and move.how == "move"):
                lent[one.site][turbine_id(one.name)] = one.name
        for one in assignments:
            if not one.name and len(lent[one.site]) == 1:
                (one.name,) = lent[one.site].values()

    def _find_turbines(self, assignments: list[Assignment]) -> None:
        groups: defaultdict[object, list[Assignment]] = defaultdict(list)
        ids = {name: turbine_id(name) for name in {one.name for one in assignments}}
        for one in assignments:
            groups[ids[one.name] if one.name else one.site or one.stretch.hub].append(one)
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

    def _name_from_folder(self, group: list[Assignment], rows_of_folder: Counter[str]) -> str:
        """A results folder of one turbine is named after itself."""
        first = group[0].stretch
        if not first.folder:
            return ""
        label = self._labels[first.folder]
        if first.location:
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

    def _inspections(
        self, assignments: list[Assignment], moves: list[Reassignment]
    ) -> list[list[Assignment]]:
        """In order of their first stretches."""
        by_turbine: defaultdict[str, list[Assignment]] = defaultdict(list)
        by_subject: defaultdict[str, list[Assignment]] = defaultdict(list)
        for one in assignments:
            by_turbine[one.turbine].append(one)
            by_subject[one.stretch.subject].append(one)
        beside_s = times_beside(assignments)
        for group in by_turbine.values():
            gather_jobs(group, beside_s)

        ages = {move: index for index, move in enumerate(moves)}
        joiners = [(one.move, one) for one in assignments if one.move and one.move.beside]
        for move, one in sorted(joiners, key=lambda pair: ages[pair[0]]):
            hosts = (host for host in by_subject[move.beside or ""] if move.beside_s < host.stretch.to_s)
            if host := min(hosts, key=lambda host: host.stretch.from_s, default=None):
                one.turbine, one.inspection = host.turbine, host.inspection
        inspections: defaultdict[int, list[Assignment]] = defaultdict(list)
        for one in assignments:
            inspections[id(one.inspection)].append(one)
        return list(inspections.values())

    def _drafts(
        self, assignments: list[Assignment], inspections: list[list[Assignment]]
    ) -> list[tuple[InspectionDraft, list[Stretch]]]:
        of_site = {one.site: one.turbine for one in assignments if not (one.move and one.move.how == "move")}
        of_naming = {one.stretch.naming: one.turbine for one in assignments}

        def of_location(location: Location) -> Turbine | None:
            site = self._sites.get(location)
            return self.turbines.get(location.listed or (of_site.get(site, "") if site else ""))

        where = Whereabouts(
            of_location, lambda naming: self.turbines.get(of_naming.get(naming, "")), bool(self._farm.by_id)
        )
        drafts = []
        for group, doubts in zip(inspections, doubts_of(inspections, self.turbines, where), strict=True):
            natives = [one for one in group if not (one.move and one.move.beside)] or group
            first = min(natives, key=lambda one: one.stretch.kind != "naming").stretch
            times_s = [one.stretch.utc_s for one in natives if one.stretch.utc_s]
            started_utc_s = min(times_s, default=None)
            earliest = next((one for one in natives if one.stretch.kind != "naming"), natives[0])
            turbine, stretches = self.turbines[group[0].turbine], [one.stretch for one in group]
            draft = InspectionDraft(
                id=short_id(first.subject, first.from_s),
                turbine=turbine.id,
                started_utc_s=started_utc_s,
                doubts=tuple(doubt.text for doubt in doubts),
                shortfalls=tuple(dict.fromkeys(doubt.shortfall for doubt in doubts if doubt.shortfall)),
                signature=short_id(stretches, turbine),
                rank=started_utc_s or earliest.time_s + earliest.stretch.given * 1e-6,
                flown_utc_s=tuple(sorted({int(time_s // 900 * 900) for time_s in times_s})),
            )
            drafts.append((draft, stretches))
        return drafts


def _folder_labels(folders: set[str]) -> dict[str, str]:
    """As much of each path as tells it from the others: WTG1/out and WTG2/out."""
    levels = zip(*(PurePath(folder).parent.parts for folder in folders), strict=False)
    root = list(takewhile(lambda names: len(set(names)) == 1, levels))
    return {folder: "/".join(PurePath(folder).parts[len(root) :]) for folder in folders}


def _position(group: list[Assignment]) -> Position | None:
    places = Counter(one.site for one in group if isinstance(one.site, Cluster))
    return places.most_common(1)[0][0].position if places else None

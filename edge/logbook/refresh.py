"""Works out again whatever has gone stale: stretches, then turbines and drafts, then inspections."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from edge.logbook.entries import Defect, HubPicture, Inspection, Turbine, Unit
from edge.logbook.judging.contents import InspectionContents, sighting_subject
from edge.logbook.judging.coverage import coverage_of, needs_tick
from edge.logbook.judging.defects import describe
from edge.logbook.judging.result import result_of, shortfalls_of
from edge.logbook.judging.reviews import review_states
from edge.logbook.locating.farm import Farm
from edge.logbook.locating.farm_check import check_farm_list
from edge.logbook.locating.gaps import unfinished_files
from edge.logbook.locating.grouping import Grouping
from edge.logbook.locating.stretches import cut, cut_photos
from edge.logbook.locating.visits import Visits
from edge.logbook.matching.change import Comparison, Earlier
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.merging import Merger
from edge.logbook.matching.scale import mm_per_px
from edge.logbook.matching.surface import mean_rotor_angle
from edge.logbook.storing.schema import (
    DEFECT_SIGHTINGS,
    DEFECTS,
    DRAFTS,
    INPUTS,
    INSPECTIONS,
    MEMBERS,
    MOVES,
    SIGHTINGS,
    STRETCHES,
    TURBINES,
    DefectSighting,
    Input,
    InspectionDraft,
    Membership,
    Stretch,
    standing,
)
from edge.logbook.storing.store import LogbookStore
from edge.vision.finding import Look
from edge.vision.sides import sides_in_view

UNITS: tuple[Unit, ...] = "seconds", "frames", "photos"
LAG_SHARE = 1 / 400
IN_ORDER = "ORDER BY rank, id"


class Refresh:
    def __init__(self, store: LogbookStore) -> None:
        self._store, self._database = store, store.database
        self._stale = set(store.stale_inspections)
        self._looks_with_findings = lru_cache(maxsize=32)(self._read_looks_with_findings)
        self._comparer = Comparer(store)
        self.changed_listing = False
        """Whether anything changed beyond the time spent and the pictures."""

    @cached_property
    def _visits(self) -> Visits:
        return Visits(self._database)

    @cached_property
    def _farm(self) -> Farm:
        return self._store.farm()

    @cached_property
    def _unfinished(self) -> list[Input]:
        return unfinished_files(self._database)

    def run(self, in_passing: bool) -> None:
        """`in_passing` is for the routine save of a live flight, which another will soon follow."""
        store, database = self._store, self._database
        check_farm_list(store)
        if store.everything:
            for (input_id,) in database.execute("SELECT id FROM inputs").fetchall():
                store.touch(input_id)
        self._spread_staleness()
        uncut, store.uncut = store.uncut, {}
        for input_id, from_s in uncut.items():
            store.touch(input_id, from_s)
        if in_passing:
            store.uncut = {
                one: from_s for one, from_s in store.stale_from_s.items() if self._can_wait(one, from_s)
            }
        recut = [self._put_stretches(*pair) for pair in self._cut_afresh()]
        if any(recut) or store.regroup or store.everything:
            self._regroup()
        query = """SELECT inspection FROM members JOIN stretches USING (subject, from_s)
            WHERE subject = ? AND to_s > ?"""
        for stale in store.stale_from_s.items():
            self._stale.update(inspection for (inspection,) in database.execute(query, stale))
        drafts = filter(None, (DRAFTS.get(database, inspection) for inspection in self._stale))
        for turbine in filter(None, (TURBINES.get(database, key) for key in {one.turbine for one in drafts})):
            self._judge_turbine(turbine)

    def _can_wait(self, flight_id: str, from_s: float) -> bool:
        """Cutting reads the whole flight, so a long one is cut less often."""
        flight = INPUTS.get(self._database, flight_id)
        return bool(flight and flight.last_s - from_s < (flight.last_s - flight.first_s) * LAG_SHARE)

    def _spread_staleness(self) -> None:
        """An unfinished file bears on others in its folder, and is itself replaced by a finished one."""
        files = INPUTS.select(
            self._database, "WHERE kind != 'flight' AND (complete = 'false' OR neighbours != '[]')"
        )
        if files and any(not one.startswith("flight-") for one in self._store.stale_from_s):
            folders = {file.folder for file in files if file.neighbours}
            for file in files:
                for input_id in file.id, *file.neighbours:
                    self._store.touch(input_id)
            for folder in folders:
                for source in INPUTS.rows(self._database, "WHERE folder = ?", folder):
                    self._store.touch(source.id)

    def _cut_afresh(self) -> Iterator[tuple[str, list[Stretch]]]:
        database, folders = self._database, set()
        for input_id in [one for one in self._store.stale_from_s if one not in self._store.uncut]:
            if (source := INPUTS.get(database, input_id)) and source.kind == "photo":
                folders.add(source.folder)
            else:
                yield input_id, cut(database, source, self._visits, self._farm) if source else []
        for folder in folders:
            yield from cut_photos(database, folder, self._farm).items()

    def _put_stretches(self, input_id: str, stretches: list[Stretch]) -> bool:
        if stretches == STRETCHES.select(self._database, "WHERE subject = ? ORDER BY from_s", input_id):
            return False
        STRETCHES.delete(self._database, "WHERE subject = ?", input_id)
        for stretch in stretches:
            STRETCHES.put(self._database, stretch)
        return True

    def _regroup(self) -> None:
        database = self._database
        moves = MOVES.select(database, standing("moves"))
        self._place_moved_sightings({move.subject for move in moves})
        grouping = Grouping(STRETCHES.rows(database), moves, self._visits, self._farm)
        self.changed_listing = True
        TURBINES.delete(database, "")
        for turbine in grouping.turbines.values():
            TURBINES.put(database, turbine)

        held = {draft.id: draft for draft in DRAFTS.rows(database)}
        wanted = {draft.id: draft for draft, _ in grouping.drafts}
        outdated = [one for key, one in held.items() if self._store.everything or wanted.get(key) != one]
        for draft in outdated:
            del held[draft.id]
            DRAFTS.delete(database, "WHERE id = ?", draft.id)
            INSPECTIONS.delete(database, "WHERE id = ?", draft.id)
            for table in MEMBERS, DEFECTS, DEFECT_SIGHTINGS:
                table.delete(database, "WHERE inspection = ?", draft.id)
        lost = {
            one.turbine for one in outdated if one.id not in wanted or wanted[one.id].turbine != one.turbine
        }
        for draft, stretches in grouping.drafts:
            if draft.id not in held:
                DRAFTS.put(database, draft)
                for stretch in stretches:
                    MEMBERS.put(database, Membership(stretch.subject, stretch.from_s, draft.id))
            if draft.id not in held or draft.turbine in lost:
                self._stale.add(draft.id)

    def _place_moved_sightings(self, subjects: set[str]) -> None:
        database, prefix = self._database, sighting_subject("")
        STRETCHES.delete(database, "WHERE kind = 'sighting'")
        for subject in subjects:
            sighting = (
                SIGHTINGS.get(database, subject.removeprefix(prefix)) if subject.startswith(prefix) else None
            )
            if sighting and (source := INPUTS.get(database, sighting.input)):
                zero_utc_s = self._visits.zero_utc_s(source)
                utc_s = None if zero_utc_s is None else zero_utc_s + sighting.at_s
                moved = Stretch(
                    subject=subject, kind="sighting", folder=source.folder, hub=subject, utc_s=utc_s
                )
                STRETCHES.put(database, moved)

    def _judge_turbine(self, turbine: Turbine) -> None:
        """Each inspection is compared with those before it, so all that follow a stale one are stale."""
        database, is_stale = self._database, False
        earlier: list[tuple[Inspection, Sequence[Defect]]] = []
        for draft in DRAFTS.select(database, f"WHERE turbine = ? {IN_ORDER}", turbine.id):
            held = INSPECTIONS.get(database, draft.id)
            held_defects = DEFECTS.select(database, "WHERE inspection = ? ORDER BY number", draft.id)
            is_stale |= draft.id in self._stale
            if held and not is_stale:
                inspection, defects = held, held_defects
            else:
                # With no date, nothing says which came first.
                inspection, defects = self._judge(draft, turbine, earlier if draft.started_utc_s else [])
                INSPECTIONS.put(database, inspection)
                self.changed_listing |= not held or _listed(held) != _listed(inspection)
                if defects != held_defects:
                    self._write_defects(draft, defects)
            if draft.started_utc_s:
                earlier.append((inspection, defects))

    def _read_looks_with_findings(self, inspection_id: str, turbine: Turbine) -> list[Look]:
        return InspectionContents(self._database, inspection_id, turbine, self._visits).looks_with_findings

    def _write_defects(self, draft: InspectionDraft, defects: Sequence[Defect]) -> None:
        self.changed_listing = True
        for table in DEFECTS, DEFECT_SIGHTINGS:
            table.delete(self._database, "WHERE inspection = ?", draft.id)
        for defect in defects:
            DEFECTS.put(self._database, defect)
            for sighting in defect.sightings:
                DEFECT_SIGHTINGS.put(self._database, DefectSighting(sighting.id, defect.id, draft.id))

    def _judge(
        self, draft: InspectionDraft, turbine: Turbine, earlier: Earlier
    ) -> tuple[Inspection, list[Defect]]:
        contents = InspectionContents(self._database, draft.id, turbine, self._visits)
        looks, requirements = contents.looks, self._store.requirements()
        rotor_angle = mean_rotor_angle(look.viewpoint for look in looks)
        reviews = review_states(self._database, (one.id for one in contents.sightings))
        groups = Merger(contents.sightings, reviews, contents.hub_of_sighting, self._comparer).defects()
        defects = [
            describe(group, reviews, draft, number, rotor_angle) for number, group in enumerate(groups, 1)
        ]
        comparison = Comparison(defects, reviews, rotor_angle, earlier, self._comparer)
        defects = comparison.defects(lambda one: self._looks_with_findings(one.id, turbine))
        unseen = comparison.unseen(contents.looks_with_findings)

        coverage = coverage_of(looks, contents.claims, requirements, contents.hub_diameter_m)
        shortfalls = (*shortfalls_of(contents, coverage, requirements, self._unfinished), *draft.shortfalls)
        views = _views(contents.pictures)
        finest = min(
            (look for look in looks if look.conclusive),
            key=lambda look: (bool(look.flags), look.smallest_defect_px / max(1, look.hub_box.long_side)),
            default=None,
        )
        hub_box = finest.hub_box if finest else views[0].hub_box if views else None
        scale = mm_per_px(finest, contents.hub_diameter_m)
        units = [unit for unit in UNITS if unit in contents.amounts]
        unit = max(units or UNITS, key=lambda unit: bool(contents.amounts.get(unit)))
        verdicts = Counter(defect.verdict for defect in defects)
        inspection = Inspection(
            id=draft.id,
            turbine=turbine.id,
            name=turbine.name,
            named=turbine.named,
            started_utc_s=draft.started_utc_s,
            result=result_of(defects, shortfalls),
            shortfalls=shortfalls,
            doubts=draft.doubts,
            coverage=coverage,
            can_tick=any(map(needs_tick, looks)),
            unit=unit,
            outcomes={
                name: round(amount, 3) for name, amount in sorted(contents.amounts.get(unit, {}).items())
            },
            photos=round(math.fsum(contents.amounts.get("photos", {}).values())),
            hub_px=hub_box.long_side if hub_box else None,
            smallest_defect_px=finest.smallest_defect_px if finest else None,
            smallest_defect_mm=round(finest.smallest_defect_px * scale, 1) if finest and scale else None,
            position=next((one.pose.position for one in (*views, *contents.pictures) if one.pose), None),
            views=views,
            rotor_angle=rotor_angle,
            confirmed=verdicts["confirmed"],
            unreviewed=verdicts["unreviewed"],
            dismissed=verdicts["dismissed"],
            unseen=tuple(unseen),
            made_with=tuple(sorted({one.made_with for one in contents.inputs.values() if one.made_with})),
        )
        return inspection, defects


def _listed(inspection: Inspection) -> object:
    return (
        inspection.result,
        inspection.shortfalls,
        inspection.sides_seen,
        inspection.advice,
        inspection.can_tick,
    )


def _views(pictures: Sequence[HubPicture]) -> tuple[HubPicture, ...]:
    shown = [one for one in pictures if one.has_jpeg]
    views: list[HubPicture] = []
    sides: set[str] = set()
    for picture in sorted(shown, key=lambda one: one.merit, reverse=True):
        in_view = sides_in_view(picture.viewpoint)
        if not views or not sides.issuperset(in_view):
            views.append(picture)
            sides.update(in_view)
    return tuple(views)

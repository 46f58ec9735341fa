"""Works out again whatever has gone stale: stretches, then turbines and drafts, then inspections."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from edge.logbook.assessing.contents import InspectionContents, sighting_subject
from edge.logbook.assessing.defects import Matcher, proposed_defects
from edge.logbook.assessing.inspections import describe_inspection
from edge.logbook.assessing.refs import Refs
from edge.logbook.assessing.register import registered
from edge.logbook.assessing.reviews import reviews_of
from edge.logbook.entries import Defect, Inspection, Turbine
from edge.logbook.locating.farm import Farm
from edge.logbook.locating.farm_check import check_farm_list
from edge.logbook.locating.gaps import unfinished_files
from edge.logbook.locating.grouping import Grouping
from edge.logbook.locating.namings import Namings
from edge.logbook.locating.stretches import cut, cut_photos
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.comparison import View
from edge.logbook.storing.schema import (
    DEFECT_SIGHTINGS,
    DEFECTS,
    DRAFTS,
    FORMER_INSPECTIONS,
    INPUTS,
    INSPECTIONS,
    MEMBERS,
    MOVES,
    SIGHTINGS,
    STRETCHES,
    TURBINES,
    DefectSighting,
    FormerInspection,
    Input,
    Membership,
    Stretch,
    not_undone,
)
from edge.logbook.storing.store import LogbookStore

LAG_SHARE = 1 / 400
IN_ORDER = "ORDER BY rank, id"


class _TurbineWork(NamedTuple):
    turbine: Turbine
    matcher: Matcher
    held: list[tuple[Inspection | None, list[Defect]]]
    """As the logbook has them so far."""


class Refresh:
    def __init__(self, store: LogbookStore) -> None:
        self._store, self._database = store, store.database
        self._stale = set(store.stale_inspections)
        self._comparer = Comparer(store)
        self._contents = lru_cache(maxsize=32)(self._read_contents)
        self.proposed: set[str] = set()
        """The inspections whose defects were proposed afresh."""
        self.changed_listing = False
        """Whether anything changed beyond the time spent and the pictures."""

    @cached_property
    def _namings(self) -> Namings:
        return Namings(self._database)

    @cached_property
    def _farm(self) -> Farm:
        return self._store.farm()

    @cached_property
    def _unfinished(self) -> list[Input]:
        return unfinished_files(self._database)

    def run(self, may_lag: bool) -> None:
        """`may_lag` is for the routine save of a live flight, which another will soon follow."""
        store, database = self._store, self._database
        check_farm_list(store)
        if store.everything:
            for (input_id,) in database.execute("SELECT id FROM inputs").fetchall():
                store.touch(input_id)
        self._spread_staleness()
        uncut, store.uncut = store.uncut, {}
        for input_id, from_s in uncut.items():
            store.touch(input_id, from_s)
        if may_lag:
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
        keys = sorted({one.turbine for one in drafts} | store.reviewed)
        works = [self._propose(one) for key in keys if (one := TURBINES.get(database, key))]
        refs = Refs(store, {work.turbine.id: work.matcher.records for work in works})
        for work in works:
            self._register(work, refs)

    def new_views(self, inspection: Inspection) -> dict[str, View | None]:
        """It opens pictures, so it is left until someone asks, and no import waits for it."""
        turbine = TURBINES.get(self._database, inspection.turbine)
        return self._propose(turbine).matcher.new_views(inspection.rank, inspection.unseen) if turbine else {}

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
                yield input_id, cut(database, source, self._namings, self._farm) if source else []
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
        moves = MOVES.select(database, not_undone("moves"))
        self._place_moved_sightings({move.subject for move in moves})
        grouping = Grouping(STRETCHES.rows(database), moves, self._namings, self._farm)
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
                FORMER_INSPECTIONS.put(
                    database, FormerInspection(draft.id, stretches[0].subject, stretches[0].from_s)
                )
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
                zero_utc_s = self._namings.zero_utc_s(source)
                utc_s = None if zero_utc_s is None else zero_utc_s + sighting.at_s
                moved = Stretch(
                    subject=subject, kind="sighting", folder=source.folder, hub=subject, utc_s=utc_s
                )
                STRETCHES.put(database, moved)

    def _read_contents(self, turbine: Turbine, inspection_id: str) -> InspectionContents:
        return InspectionContents(self._database, inspection_id, turbine, self._namings)

    def _propose(self, turbine: Turbine) -> _TurbineWork:
        """Each inspection is compared with those before it, so all that follow a stale one are stale."""
        database, held = self._database, []
        matcher = Matcher(lambda key: self._contents(turbine, key).evidence, self._comparer)
        is_stale = False
        for rank, draft in enumerate(DRAFTS.select(database, f"WHERE turbine = ? {IN_ORDER}", turbine.id)):
            inspection = INSPECTIONS.get(database, draft.id)
            defects = DEFECTS.select(database, "WHERE inspection = ? ORDER BY rowid", draft.id)
            held.append((inspection, defects))
            is_stale |= draft.id in self._stale or not inspection or inspection.rank != rank
            if inspection and not is_stale:
                reviews = reviews_of(database, (one for defect in defects for one in defect.sightings))
            else:
                contents, requirements = self._contents(turbine, draft.id), self._store.requirements()
                inspection = describe_inspection(draft, turbine, contents, requirements, self._unfinished)
                reviews = reviews_of(database, contents.sightings)
                defects = proposed_defects(inspection, contents.evidence, reviews, self._comparer)
                defects = matcher.matched(inspection, defects, reviews)
                self.proposed.add(draft.id)
            matcher.add(inspection, defects, reviews)
        return _TurbineWork(turbine, matcher, held)

    def _register(self, work: _TurbineWork, refs: Refs) -> None:
        database, matcher = self._database, work.matcher
        assessed = registered(
            database, matcher.inspections, matcher.records, refs.of(work.turbine), matcher.reviews
        )
        for (inspection, defects), (held, held_defects) in zip(assessed, work.held, strict=True):
            if inspection != held:
                INSPECTIONS.put(database, inspection)
                self.changed_listing |= not held or _listed(held) != _listed(inspection)
            if defects != held_defects:
                self.changed_listing = True
                for table in DEFECTS, DEFECT_SIGHTINGS:
                    table.delete(database, "WHERE inspection = ?", inspection.id)
                for defect in defects:
                    DEFECTS.put(database, defect)
                    for sighting in defect.sightings:
                        DEFECT_SIGHTINGS.put(database, DefectSighting(sighting.id, defect.id, inspection.id))


def _listed(inspection: Inspection) -> object:
    return (
        inspection.result,
        inspection.shortfalls,
        inspection.sides_seen,
        inspection.advice,
        inspection.can_tick,
        inspection.unseen,
        [(one.side, one.checked) for one in inspection.side_pictures],
    )

"""Gives each defect its ref, such as WTG01-007, and finds it again."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from edge.logbook.assessing.records import Record, Records
from edge.logbook.entries import Turbine
from edge.logbook.storing.schema import REFS, DefectRef
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import Database, among, listed, short_id


class Refs:
    """A touched defect keeps its ref wherever it goes. An untouched one keeps it while on its turbine."""

    def __init__(self, store: LogbookStore, records: Mapping[str, Records]) -> None:
        """`records` has those of each turbine that is being worked out again."""
        self._store, self._database, self._records = store, store.database, records
        self._filed = {key for held in records.values() for key in held.by_id}

    def of(self, turbine: Turbine) -> dict[Record, DefectRef]:
        records = self._records[turbine.id]
        by_sighting = {one.id: record for record in records for one in record.sightings}
        # One that was given here stays, unless an earlier one comes with the last of a renamed turbine.
        clause = f"""WHERE {among("record")} OR {among("sighting")}
            ORDER BY turbine != ? AND EXISTS (SELECT 1 FROM drafts WHERE turbine = refs.turbine), issued"""
        rows = REFS.select(self._database, clause, listed(records.by_id), listed(by_sighting), turbine.id)
        claims = [(records.by_id[row.record], row) for row in rows if row.record in records.by_id]
        claims += [
            (by_sighting[row.sighting], row)
            for row in rows
            if row.turbine == turbine.id and row.record not in self._filed
        ]
        refs: dict[Record, DefectRef] = {}
        taken: set[str] = set()
        for record, row in claims:
            if record not in refs and row.ref not in taken and self._may_keep(row, turbine):
                key = record.ids[0] if record.ids and row.record not in record.ids else row.record
                refs[record] = replace(row, record=key, turbine=turbine.id)
                taken.add(row.ref)
                if refs[record] != row:
                    REFS.put(self._database, refs[record])
        for record in sorted(records, key=lambda one: one.seen[0].proposal.faint):
            if record not in refs:
                refs[record] = self._issue(turbine, record)
        return refs

    def _may_keep(self, row: DefectRef, turbine: Turbine) -> bool:
        """Where a defect's sightings have come to lie on two turbines, its ref stays with one."""
        query = "SELECT record, turbine FROM refs WHERE ref = ? AND turbine != ?"
        holders = self._database.execute(query, [row.ref, turbine.id]).fetchall()
        return (row.is_named or not turbine.named) and not any(self._holds(*one) for one in holders)

    def _holds(self, record: str, turbine_id: str) -> bool:
        if turbine_id in self._records:
            return record in self._records[turbine_id].by_id
        query = "SELECT 1 FROM defects WHERE record = ? AND turbine = ?"
        return bool(self._database.execute(query, [record, turbine_id]).fetchone())

    def _issue(self, turbine: Turbine, record: Record) -> DefectRef:
        prefix, sighting = "".join(filter(str.isalnum, turbine.name)), record.seen[0].best.id
        query = "SELECT coalesce(max(number), 0) + 1 FROM refs WHERE turbine = ? OR ref BETWEEN ? AND ?"
        (number,) = self._database.execute(query, [turbine.id, f"{prefix}-", f"{prefix}."]).fetchone()
        ref = f"{prefix}-{number:03}"
        row = DefectRef(
            record=record.ids[0] if record.ids else short_id(sighting, ref),
            ref=ref,
            number=number,
            turbine=turbine.id,
            sighting=sighting,
            issued=_next_issue(self._database),
            is_kept=not self._store.is_temporary,
            is_named=turbine.named,
        )
        REFS.put(self._database, row)
        return row


def take_refs(database: Database, other: Database) -> None:
    """From another logbook. A defect whose ref means something else here gets a new one."""
    theirs = REFS.select(other, "ORDER BY issued")
    held = {row.ref: row.sighting for row in REFS.rows(database)}
    for row in theirs:
        if held.get(row.ref, row.sighting) == row.sighting and not REFS.get(database, row.record, row.ref):
            REFS.put(database, replace(row, issued=_next_issue(database)))


def _next_issue(database: Database) -> int:
    return int(database.execute("SELECT coalesce(max(issued), 0) + 1 FROM refs").fetchone()[0])

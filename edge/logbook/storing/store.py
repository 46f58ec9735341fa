"""The open database, and what has gone stale in it since it was last worked out."""

from __future__ import annotations

from typing import Any, TypeVar

import msgspec

from edge.logbook.entries import HubPicture, Requirements, Turbine
from edge.logbook.locating.farm import Farm
from edge.logbook.storing.schema import EVER_S, INPUTS, JPEGS, PICTURES, SETTINGS, Input, StoredJpeg
from edge.logbook.storing.table import Database, Table

Value = TypeVar("Value")


class LogbookStore:
    def __init__(self, database: Database, is_temporary: bool = True) -> None:
        self.database, self.is_temporary = database, is_temporary
        self.stale_from_s: dict[str, float] = {}
        """By input."""
        self.stale_inspections: set[str] = set()
        self.reviewed: set[str] = set()
        """Turbines on which the inspector's word has changed, but nothing that the machine goes by."""
        self.offered: set[str] = set()
        """The inputs that imports have named, new or not."""
        self.uncut: dict[str, float] = {}
        """Long flights whose stretches are behind, and since when."""
        self.regroup = False
        self.everything = False

    def settled(self) -> None:
        self.stale_from_s, self.stale_inspections, self.reviewed = {}, set(), set()
        self.regroup = self.everything = False

    @property
    def station(self) -> str:
        return str(self.database.execute("SELECT id FROM station").fetchone()[0])

    def touch(self, input_id: str, from_s: float = -EVER_S) -> None:
        self.stale_from_s[input_id] = min(from_s, self.stale_from_s.get(input_id, EVER_S))

    def touch_flights(self) -> None:
        """After a change to the namings."""
        self.regroup = True
        for (input_id,) in self.database.execute("SELECT id FROM inputs WHERE kind = 'flight'"):
            self.touch(input_id)

    def add(self, table: Table[Any], row: Any, from_s: float = -EVER_S) -> None:
        """A fact about an input, which bears on nothing before `from_s`."""
        if table.merge(self.database, row):
            self.touch(row.input, from_s)

    def add_input(self, row: Input) -> None:
        self.offered.add(row.id)
        held = INPUTS.get(self.database, row.id)
        (last,) = self.database.execute("SELECT coalesce(max(given), 0) FROM inputs").fetchone()
        row = msgspec.structs.replace(row, given=held.given if held else last + 1)
        if INPUTS.merge(self.database, row) and (now := INPUTS.get(self.database, row.id)):
            has_only_grown = held and held == msgspec.structs.replace(now, last_s=held.last_s)
            self.touch(row.id, held.last_s if held and has_only_grown else -EVER_S)

    def keep_in_order(self, input_ids: list[str]) -> None:
        """A record gives the order of its flights, though a station heard some of them first."""
        rows = list(filter(None, (INPUTS.get(self.database, one) for one in dict.fromkeys(input_ids))))
        for row, given in zip(rows, sorted(row.given for row in rows), strict=True):
            if row.given != given:
                INPUTS.put(self.database, msgspec.structs.replace(row, given=given))
                self.touch(row.id)

    def add_jpeg(self, owner: str, input_id: str, jpeg: bytes) -> None:
        if jpeg and JPEGS.merge(self.database, StoredJpeg(owner, jpeg)):
            self.touch(input_id)

    def add_picture(self, picture: HubPicture, jpeg: bytes = b"") -> None:
        if PICTURES.merge(self.database, picture):
            self.touch(picture.input, picture.at_s - 10)
            if jpeg:
                JPEGS.put(self.database, StoredJpeg(picture.id, jpeg))

    def jpeg(self, owner: str) -> bytes:
        stored = JPEGS.get(self.database, owner)
        return stored.jpeg if stored else b""

    def setting(self, name: str, layout: type[Value], default: Value) -> Value:
        stored = SETTINGS.get(self.database, name)
        return msgspec.json.decode(stored.value, type=layout) if stored else default

    def requirements(self) -> Requirements:
        return self.setting("requirements", Requirements, Requirements())

    def farm(self) -> Farm:
        return Farm(self.setting("farm", list[Turbine], [])).corrected(self.setting("farm_mistake", str, ""))

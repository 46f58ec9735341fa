"""An SQLite table whose rows are one msgspec Struct: a column for each field, and JSON for nested ones."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

import msgspec

Row = TypeVar("Row", bound=msgspec.Struct)
Database = sqlite3.Connection

_SQL_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bytes: "BLOB"}


def short_id(*facts: object) -> str:
    """The same on every computer, and safe in a URL."""
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:16]


def among(column: str) -> str:
    """A condition that takes any number of values, as `listed` gives them."""
    return f"{column} IN (SELECT value FROM json_each(?))"


def listed(values: Iterable[str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def either(one: Row, other: Row) -> Row:
    """An arbitrary choice that does not depend on which came first."""
    return min(one, other, key=msgspec.json.encode)


def _sql_type(annotation: Any) -> str | None:
    if get_origin(annotation) is Literal:
        return "TEXT"
    if type(None) in get_args(annotation):
        return _sql_type(get_args(annotation)[0])
    return _SQL_TYPES.get(annotation)


class Table(Generic[Row]):
    def __init__(
        self,
        name: str,
        row: type[Row],
        key: str,
        *indexes: str,
        merge: Callable[[Row, Row], Row] = either,
    ) -> None:
        """`merge` settles two rows of one key. Its result must not depend on their order."""
        self.name, self.row, self.settle = name, row, merge
        fields = msgspec.structs.fields(row)
        self._columns = [field.name for field in fields]
        self._key = key.split(", ")
        self._json = {
            index: msgspec.json.Decoder(field.type)
            for index, field in enumerate(fields)
            if not _sql_type(field.type)
        }
        columns = ", ".join(f'"{field.name}" {_sql_type(field.type) or "TEXT"}' for field in fields)
        self._definition = [
            f"CREATE TABLE {name} ({columns}, PRIMARY KEY ({key}))",
            *(f"CREATE INDEX {name}_{index} ON {name} ({index})" for index in indexes),
        ]
        self._by_key = "WHERE " + " AND ".join(f"{column} = ?" for column in self._key)
        # By name, since a migration adds its columns at the end.
        names = [f'"{column}"' for column in self._columns]
        self._select = f"SELECT {', '.join(f'{name}.{column}' for column in names)} FROM {name}"
        self._replace = f"REPLACE INTO {name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"

    def create(self, database: Database) -> None:
        for statement in self._definition:
            database.execute(statement)

    def rows(self, database: Database, clause: str = "", *values: object) -> Iterator[Row]:
        for stored in database.execute(f"{self._select} {clause}", values):
            cells = list(stored)
            for index, decoder in self._json.items():
                if cells[index] is not None:
                    cells[index] = decoder.decode(cells[index])
            yield self.row(**dict(zip(self._columns, cells, strict=True)))

    def select(self, database: Database, clause: str = "", *values: object) -> list[Row]:
        return list(self.rows(database, clause, *values))

    def get(self, database: Database, *key: object) -> Row | None:
        return next(iter(self.select(database, self._by_key, *key)), None)

    def put(self, database: Database, row: Row) -> None:
        cells = list(msgspec.structs.astuple(row))
        for index in self._json:
            if cells[index] is not None:
                cells[index] = msgspec.json.encode(cells[index]).decode()
        database.execute(self._replace, cells)

    def merge(self, database: Database, row: Row) -> bool:
        """Gives whether the table learnt anything."""
        held = self.get(database, *(getattr(row, column) for column in self._key))
        if held is not None and (row == held or (row := self.settle(held, row)) == held):
            return False
        self.put(database, row)
        return True

    def delete(self, database: Database, clause: str, *values: object) -> None:
        database.execute(f"DELETE FROM {self.name} {clause}", values)

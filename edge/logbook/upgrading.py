"""Brings a logbook's stored tables to today's format, and its derived ones to today's rules."""

from __future__ import annotations

import secrets
from contextlib import closing
from functools import cache
from pathlib import Path

import msgspec

from edge.atomic import PARTIAL_SUFFIX
from edge.logbook import assessing, locating, matching
from edge.logbook.importers.format_1 import add_looks
from edge.logbook.importers.format_1_logbook import import_format_1
from edge.logbook.storing.database import format_of, open_to_write
from edge.logbook.storing.migrations import FORMAT, MIGRATIONS, migrate
from edge.logbook.storing.schema import DERIVED, RULES, STORED, RuleVersion
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import Database, short_id


def keep_copy(database: Database, path: Path) -> None:
    """The release that wrote an older logbook cannot open it once it is upgraded."""
    if 0 < (version := format_of(database, path)) < FORMAT:
        names = (f"{path.name}.format-{version}{f'-{count}' if count > 1 else ''}" for count in range(1, 999))
        copy = next(one for one in map(path.with_name, names) if not one.exists())
        partial = copy.with_name(copy.name + PARTIAL_SUFFIX)
        partial.unlink(missing_ok=True)
        with closing(open_to_write(partial)) as target:
            database.backup(target)
        partial.replace(copy)


def upgrade(store: LogbookStore, path: Path | None) -> None:
    """Call it within a transaction, so that a fault leaves the file as it was."""
    database = store.database
    if (version := format_of(database, path)) == FORMAT:
        return
    if version >= 2:
        for number in range(version + 1, FORMAT + 1):
            migrate(database, MIGRATIONS[number])
        for (input_id,) in database.execute("SELECT id FROM inputs WHERE has_no_looks = 'true'").fetchall():
            add_looks(store, input_id)
    else:
        for table in STORED:
            table.create(database)
        station = import_format_1(store) if version else None
        database.execute("CREATE TABLE station (id TEXT)")
        database.execute("INSERT INTO station VALUES (?)", [station or secrets.token_hex(8)])
    database.execute(f"PRAGMA user_version = {FORMAT}")


def is_current(database: Database, path: Path | None) -> bool:
    return format_of(database, path) == FORMAT and RULES.select(database, "ORDER BY rule") == _rule_versions()


def forget_derived(store: LogbookStore) -> None:
    """All of it is then worked out again. The register is stored, so no ref or verdict is touched."""
    for table in DERIVED:
        store.database.execute(f"DROP TABLE IF EXISTS {table.name}")
        table.create(store.database)
    for row in _rule_versions():
        RULES.put(store.database, row)
    store.everything = True


def _rule_versions() -> list[RuleVersion]:
    versions = {
        "assessing": assessing.RULE_VERSION,
        "layout": _derived_layout(),
        "locating": locating.RULE_VERSION,
        "matching": matching.RULE_VERSION,
    }
    return [RuleVersion(rule, str(version)) for rule, version in versions.items()]


@cache
def _derived_layout() -> str:
    return short_id(msgspec.json.schema_components([table.row for table in DERIVED]))

"""Opens a logbook's file. It is kept in WAL mode, so that a report can read while the station writes."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import msgspec

from edge.errors import HubwatchError
from edge.formats import check_format
from edge.logbook.storing.migrations import FORMAT
from edge.logbook.storing.table import Database

FILE_NAME = "logbook.sqlite"
BUSY_S = 2.0


def open_to_write(path: Path | None) -> Database:
    """With no path, SQLite keeps a temporary file of its own."""
    return sqlite3.connect(path or "", timeout=BUSY_S, isolation_level=None, check_same_thread=False)


def open_to_read(path: Path) -> Database:
    """It shows the logbook as it was at this moment, and changes nothing."""
    is_in_use = any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal"))
    is_locked_out = not is_in_use and not os.access(path.parent, os.W_OK)  # WAL needs a file beside it.
    # Not as_uri, which makes a Windows share's server the URI's host, and SQLite refuses any host.
    uri = f"file:{quote(bytes(path.resolve()))}?{'immutable=1' if is_locked_out else 'mode=rw'}"
    database = sqlite3.connect(uri, uri=True, timeout=BUSY_S, isolation_level=None)
    database.execute("PRAGMA query_only = true")
    database.execute("BEGIN")
    return database


@contextmanager
def reading_logbook(path: Path, check: bool = True) -> Iterator[Database]:
    """A review is never passed over, as other bad files are: without it, a damaged turbine may look sound."""
    try:
        with closing(open_to_read(path)) as database:
            if not format_of(database, path):
                raise sqlite3.DatabaseError("it is empty")
            if check and database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged or cut short")
            yield database
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise HubwatchError(
            f"Cannot read the review in {path}: {error}. Put back a whole copy of it, "
            "or move it away to go on without its verdicts."
        ) from error


def format_of(database: Database, path: Path | None) -> int:
    """0 for an empty file."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    check_format(path, version, FORMAT)
    # SQLite reads the lost end of a page as zeros, and says nothing.
    if path and path.exists() and path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
        raise sqlite3.DatabaseError("it is cut short")
    if not version and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is another program's database")
    return version

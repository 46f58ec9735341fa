"""Logbooks that earlier releases themselves wrote."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from edge.errors import HubwatchError
from edge.logbook import matching
from edge.logbook.book import Logbook
from edge.logbook.storing.migrations import FORMAT, MIGRATIONS
from tests.logbook.made import everything

HERE = Path(__file__).parent
RELEASED = {
    1: (HERE / "format-1" / "ground" / "logbook.sqlite").read_bytes(),
    2: gzip.decompress((HERE / "format-2.sqlite.gz").read_bytes()),
}
"""Format 2 holds two made-up years of three turbines and a live visit, reviewed with that release."""


def released(folder, version):
    (path := folder / "logbook.sqlite").write_bytes(RELEASED[version])
    return path


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump()), database.execute("PRAGMA user_version").fetchone()


def layout(path):
    query = """SELECT tbl_name, c.name, c.type, pk FROM sqlite_master m, pragma_table_info(m.name) c
        UNION SELECT tbl_name, name, type, 0 FROM sqlite_master"""
    with closing(sqlite3.connect(path)) as database:
        return {row for row in database.execute(query) if row[0] != "format_1" and "autoindex" not in row[1]}


@pytest.mark.parametrize("version", RELEASED)
def test_an_upgrade_gives_todays_tables_and_keeps_a_copy(tmp_path, version):
    before = dump(path := released(tmp_path, version))
    Logbook(new := tmp_path / "new.sqlite").close()
    with Logbook.of([path]) as read, Logbook() as imported:
        imported.add([path])
        assert dump(path) == before
        with Logbook(path) as upgraded:
            assert everything(upgraded) == everything(read) == everything(imported)
    assert layout(path) == layout(new), "a stored table has changed without a migration"
    assert dump(tmp_path / f"logbook.sqlite.format-{version}") == before


def test_a_failed_upgrade_changes_nothing(tmp_path, monkeypatch):
    before = dump(path := released(tmp_path, 2))
    monkeypatch.setitem(MIGRATIONS, FORMAT, lambda database: database.execute("DROP TABLE verdicts"))
    with pytest.raises(HubwatchError):
        Logbook(path)
    assert dump(path) == before


def test_a_new_rule_works_everything_out_again(tmp_path, monkeypatch):
    with Logbook(path := released(tmp_path, 2)) as logbook:
        before = everything(logbook)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE inspections SET result = 'nothing_found'")
    monkeypatch.setattr(matching, "RULE_VERSION", matching.RULE_VERSION + 1)
    with Logbook.of([path]) as read, Logbook(shutil.copy(path, tmp_path / "copy.sqlite")) as reopened:
        assert everything(read) == everything(reopened) == before

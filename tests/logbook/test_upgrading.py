"""Logbooks that earlier releases themselves wrote."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.made_up.cards import everything
from edge.batch.card import segment_card
from edge.errors import HubwatchError
from edge.logbook import matching
from edge.logbook.book import Logbook
from edge.logbook.storing.migrations import FORMAT, MIGRATIONS
from tests.runtime.fake_gpu import TINY_BUNDLE

HERE = Path(__file__).parent
RELEASED = {
    1: (HERE / "format-1" / "ground" / "logbook.sqlite").read_bytes(),
    2: gzip.decompress((HERE / "format-2.sqlite.gz").read_bytes()),
    4: gzip.decompress((HERE / "format-4.sqlite.gz").read_bytes()),
}
"""Format 2 holds two made-up years of three turbines and a live flight, reviewed with that release.

Format 4 holds both of the others, a flight that 0.1 named by its id, and more of a review.
"""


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
    monkeypatch.setitem(MIGRATIONS, FORMAT, "DROP TABLE verdicts")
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


def test_the_review_of_format_2_becomes_the_register(tmp_path):
    with Logbook(released(tmp_path, 2)) as logbook:
        rows = [
            (
                row.name,
                row.result,
                [(one.ref, one.kind, one.verdict, one.severity) for one in logbook.defects(row.id)],
                [(one.defect.ref, one.defect.note, one.state) for one in logbook.earlier_defects(row.id)],
            )
            for row in logbook.inspections()
        ]
        crack, rust = ("WTG01-001", "crack", "confirmed", 5), ("WTG01-002", "corrosion", "confirmed", 2)
        assert rows == [
            ("WTG01", "findings_confirmed", [crack, rust, ("WTG01-003", "stain", "dismissed", None)], []),
            ("WTG02", "findings_confirmed", [("WTG02-001", "lightning", "confirmed", None)], []),
            ("WTG09", "findings_to_review", [("WTG09-001", "paint_loss", "unreviewed", None)], []),
            # That release called these two "no longer seen", and WTG02 green.
            (
                "WTG01",
                "findings_confirmed",
                [rust],
                [("WTG01-001", "Through the laminate, Ærø", "not_checked")],
            ),
            ("WTG02", "findings_confirmed", [], [("WTG02-001", "", "not_checked")]),
        ]
        assert logbook.inspections()[2].sides_seen == ["front"]
        logbook.edit.undo(logbook.deleted()[0].edit)
        assert "WTG03" in [one.name for one in logbook.inspections()]


def test_the_review_of_format_4_stands_and_so_does_its_flight_of_format_1(tmp_path):
    with Logbook(released(tmp_path, 4)) as logbook:
        latest = {one.name: one for one in logbook.inspections()}
        assert latest["WTG 8"].is_green and "WTG 7" not in latest
        (rust,) = logbook.defects(latest["WTG01"].id)
        assert (rust.ref, rust.severity, rust.action, rust.change) == ("WTG01-002", 2, "Paint it", "grown")
        earlier = [(one.defect.ref, one.state) for one in logbook.earlier_defects(latest["WTG02"].id)]
        assert earlier == [("WTG02-001", "not_checked"), ("WTG02-002", "repaired")]
        assert logbook.open_inspection(latest["WTG09"].started_utc_s + 60) == latest["WTG09"]
        logbook.edit.rename(latest["WTG 8"].id, "WTG 12")
        assert [one.name for one in logbook.inspections() if one.is_green] == ["WTG 12"]


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_reviewed_folder_of_format_1_can_be_inspected_again(tmp_path, is_moved):
    out, card = shutil.copytree(HERE / "format-1" / "WTG07", tmp_path / "WTG07"), tmp_path / "card"
    card.mkdir()
    # Its originals are not kept, so pictures of their sizes stand in, with no view to tell them apart.
    shutil.move(out / "views" / "rust.jpg", card)
    cv2.imwrite(str(card / "sky.jpg"), np.full((120, 160, 3), 200, np.uint8))
    (lines := out / "results.jsonl").write_text(lines.read_text().replace('"views/rust.jpg"', "null"))
    with Logbook(out / "logbook.sqlite") as logbook:
        logbook.add([out])
        (before,) = logbook.defects(logbook.inspections()[0].id)
        logbook.edit.set_verdict(before.id, "confirmed")
        logbook.edit.rename(before.inspection, "North 7")
    out = out.rename(tmp_path / "moved") if is_moved else out
    for _ in range(2):
        segment_card(card, out, model=TINY_BUNDLE, backend="onnxruntime", workers=1)
    with Logbook.of([out]) as read, Logbook(out / "logbook.sqlite") as station:
        station.add([out])
        for logbook in read, station:
            (row,), now = logbook.inspections(), logbook.defect(before.id)
            assert (row.name, row.photos, row.result) == ("North 7", 2, "findings_confirmed")
            assert (now.ref, now.best.picture) == (before.ref, logbook.pictures(row.id)[0].id)
            assert logbook.evidence(now.id)

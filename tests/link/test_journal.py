import errno
import os
import threading
from contextlib import suppress

import pytest

from edge.link import journal as module
from edge.link.finding_files import list_finding_files
from edge.link.journal import DiskBusy, Journal
from tests.link.rig import finding_message, until


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(module, "SAVE_WAIT_S", 60)
    monkeypatch.setattr(module, "RETRY_S", 0.05)


def fill(journal, boot, count, **fields):
    return [journal.add(finding_message(boot, seq, **fields)) for seq in range(1, count + 1)]


def held(journal):
    found = []

    def next_one(boot, seq):
        with suppress(DiskBusy):
            return [journal.after(boot, seq)]

    for boot in journal.index():
        seq = 0
        while finding := until(lambda: next_one(boot, seq))[0]:  # noqa: B023
            found.append(finding)
            seq = finding.seq
    return found


def test_findings_and_their_order_and_delivery_survive_restarts(tmp_path):
    with Journal(tmp_path) as journal:
        made = fill(journal, "zulu", 11)
        journal.confirm({"zulu": 10, "stranger": 3})
    with Journal(tmp_path) as journal:
        made += fill(journal, "alpha", 1)
    with Journal(tmp_path) as journal:
        assert held(journal) == made and all(finding.saved for finding in made)
        assert journal.undelivered == 2
    waiting = {f"{each.boot}-{each.seq}" for each in list_finding_files(tmp_path) if not each.delivered}
    assert waiting == {"zulu-11", "alpha-1"}


def test_only_delivered_findings_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "KEPT_DELIVERED", 2)
    with Journal(tmp_path) as journal:
        fill(journal, "old", 3)
        fill(journal, "new", 6)
        journal.confirm({"new": 5})
    with Journal(tmp_path) as journal:
        assert [f.id for f in held(journal)] == ["old-1", "old-2", "old-3", "new-4", "new-5", "new-6"]


@pytest.mark.parametrize("damage", [b"", b'{"topic":"fin', b'{"topic":"finding","format":2}'])
def test_a_file_that_cannot_be_read_costs_only_itself_and_is_kept(tmp_path, damage, caplog):
    with Journal(tmp_path) as journal:
        fill(journal, "a", 3)
    path = next(tmp_path.glob("*a-2.json"))
    path.write_bytes(damage)
    with Journal(tmp_path) as journal:
        assert [finding.seq for finding in held(journal)] == [1, 3]
    assert path.name in caplog.text and path.exists()


def test_on_a_full_disk_findings_go_out_unsaved_and_are_saved_when_it_mends(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with Journal(tmp_path) as journal:
        with monkeypatch.context() as disk:
            disk.setattr(os, "fsync", full)
            made = fill(journal, "a", 2)
            assert held(journal) == made and not any(finding.saved for finding in made)
            assert "No space" in journal.fault and journal.unsaved == 2
        until(lambda: journal.unsaved == 0)
        assert journal.fault is None and len(list(tmp_path.iterdir())) == 2


def test_a_folder_that_cannot_be_made_stops_nothing(tmp_path):
    (tmp_path / "file").touch()
    with Journal(tmp_path / "file" / "findings") as journal:
        assert fill(journal, "a", 1) == held(journal) and journal.fault


def test_a_hung_disk_holds_up_no_finding(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SAVE_WAIT_S", 0.05)
    mended = threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: mended.wait())
    with Journal(tmp_path) as journal:
        assert fill(journal, "a", 50) == held(journal) and journal.unsaved == 50
        mended.set()
        until(lambda: journal.unsaved == 0)


@pytest.mark.parametrize(("on_disk", "kept"), [(True, list(range(1, 11))), (False, [8, 9, 10])])
def test_memory_is_bounded(tmp_path, monkeypatch, on_disk, kept):
    monkeypatch.setattr(module, "MEMORY_BYTES", 35_000)
    with Journal(tmp_path if on_disk else None) as journal:
        fill(journal, "a", 10, evidence=bytes(10_000))
        assert [finding.seq for finding in held(journal)] == kept

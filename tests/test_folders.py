"""What makes files and folders work on every system. tests/windows tries them under Wine."""

from pathlib import Path

import pytest

from edge import atomic, folders
from edge.batch.results import InputFile
from edge.batch.stems import StemRegistry
from edge.errors import HubwatchError
from edge.link import address
from edge.link.keys import add_station


def test_stems_are_names_that_windows_can_hold_and_stay_apart(tmp_path):
    stems, names = StemRegistry([]), ["aux/CON.jpg", "end./10:31?.jpg", "end./10_31_.jpg", "conø/nul.x.jpg"]
    found = [stems.new(InputFile(number=1, name=name)) for name in names]
    assert found == ["aux_/CON_", "end_/10_31_", "end_/10_31__jpg", "conø/nul_.x"]
    with pytest.raises(HubwatchError, match="cannot name"):
        add_station(tmp_path, "com1")


def test_a_logbook_stays_where_an_earlier_release_put_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    assert folders.ground_folder() == tmp_path / "state/hubwatch/ground"
    (earlier := tmp_path / ".local/state/hubwatch/ground").mkdir(parents=True)
    assert folders.ground_folder() == earlier


def test_a_file_that_is_held_open_is_waited_for_and_then_named(tmp_path, monkeypatch):
    path, refusals, real = tmp_path / "report.xlsx", [], Path.replace

    def replace(new, target):
        if refusals:
            raise refusals.pop()
        real(new, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(atomic, "BUSY_WAITS_S", (0, 0))
    refusals += [PermissionError()] * 2
    atomic.write_atomically(path, b"first")
    refusals += [PermissionError()] * 3
    with pytest.raises(PermissionError, match=r"report\.xlsx cannot be replaced.*close it"):
        atomic.write_atomically(path, b"second")
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"first"]


def test_without_ipc_our_own_processes_meet_on_loopback(tmp_path, monkeypatch):
    monkeypatch.setattr(address, "HAS_IPC", False)
    assert address.parse_address(address.unused_address(tmp_path)).local
    with pytest.raises(HubwatchError, match="Windows cannot use"):
        address.parse_address("ipc://link")

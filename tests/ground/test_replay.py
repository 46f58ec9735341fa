"""A replay, on a clock that the tests turn."""

import pytest

from benchmarks.made_up.cards import NOON, everything, flying
from benchmarks.made_up.messages import finding, record
from edge.flight.record.reader import LONGEST_PAUSE_S
from edge.ground import replay as replay_module
from edge.ground.replay import Replay
from edge.logbook.book import Logbook
from tests.ground.test_station import Clocks


@pytest.fixture
def logbook():
    with Logbook() as logbook:
        yield logbook


def test_pause_speed_and_seek(logbook, tmp_path, monkeypatch):
    monkeypatch.setattr(replay_module, "time", clocks := Clocks())
    record(tmp_path / "0", flying("a", 0, 10))
    record(tmp_path / "1", [*flying("a", 10, 15, ("blurred",)), finding("a", 1, 15), *flying("a", 90, 95)])
    (tmp_path / "2.mcap").write_text("junk")
    replay = Replay(logbook, tmp_path)
    assert replay.playback.duration_s == pytest.approx(19 + LONGEST_PAUSE_S, abs=0.5)
    assert logbook.defect("a-1") and len(logbook.problems()) == 1

    def after(seconds):
        for _ in range(seconds * 4):
            clocks.now_s += 0.25
            state = replay.state()
        assert not state.checks, "a replay is never ready for take-off"
        return round(replay.playback.position_s), state.banner.title, state.findings_heard

    assert after(2) == (2, "Replay: Inspecting the hub", 0)
    replay.control(None, 4, True)
    assert after(60) == (2, "Replay: Inspecting the hub", 0)
    replay.control(None, None, False)
    assert after(3) == (14, "Replay: Picture blurred", 0)
    assert after(3) == (21, "Replay finished", 1)
    replay.control(11, None, None)
    assert after(1) == (11, "Replay: Picture blurred", 0)


def test_an_inspection_starts_at_the_moment_shown_and_outlasts_a_battery_but_not_a_night(logbook, tmp_path):
    for number, (boot, utc_s) in enumerate([("a", NOON), ("b", NOON + 600), ("c", NOON + 86_400)]):
        findings = [finding(boot, seq, at_s) for seq, at_s in enumerate((4, 16), 1)]
        record(tmp_path / str(number), [*flying(boot, 0, 20, utc_s=utc_s), *findings])
    replay = Replay(logbook, tmp_path)
    for position_s, name in (30.1, "T2"), (10.1, "T1"), (10.1, "T1"):
        replay.control(position_s, None, None)
        replay.start_inspection(name)
    visits = [
        logbook.inspection(logbook.defect(key).inspection) for key in ("a-1", "a-2", "b-1", "b-2", "c-1")
    ]
    assert [one.name if one.named else "" for one in visits] == ["", "T1", "T1", "T2", ""]


def test_an_inspection_that_was_started_by_mistake_can_be_undone(logbook, tmp_path):
    record(tmp_path / "0", [*flying("a", 0, 20), finding("a", 1, 16)])
    replay = Replay(logbook, tmp_path)
    replay.control(3, None, None)
    before, edit = everything(logbook), replay.start_inspection("T1")
    assert [one.name for one in logbook.inspections()] == ["T1"]
    logbook.edit.undo(edit.id)
    assert [one.name for one in logbook.inspections()] == [one.name for one, _ in before[1]] == ["Unnamed 1"]
    assert logbook.defect("a-1").inspection == logbook.inspections()[0].id

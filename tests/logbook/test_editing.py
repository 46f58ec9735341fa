"""Every review operation, its undo, and that no import loses it."""

import cv2
import numpy as np
import pytest

from benchmarks.made_up.cards import (
    NOON,
    SITE,
    aimed,
    card,
    everything,
    flying,
    found,
    hear,
    orbit,
    photo,
    results,
    spot,
)
from benchmarks.made_up.messages import finding
from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.logbook.book import Logbook
from edge.logbook.editing import NoteConflict
from edge.logbook.storing.schema import EDITS as EDITS_MADE

RUST, CRACK = found((1.2, 0.5, 0.2)), found((0.6, -0.7, -0.5), "crack", at=(700, 900))


@pytest.fixture
def folder(tmp_path):
    pose = aimed(SITE, utc_s=NOON)
    files = [photo("a1.jpg", 0, RUST, CRACK, pose=pose), photo("a2.jpg", 10, RUST, pose=pose)]
    return card(tmp_path / "farm", [*files, *orbit("a", SITE, NOON + 9), *orbit("b", spot(500), NOON + 900)])


@pytest.fixture
def logbook(folder, tmp_path):
    with Logbook(tmp_path / "logbook.sqlite") as logbook:
        logbook.add([folder])
        yield logbook


class Seen:
    def __init__(self, logbook):
        self.rows = logbook.inspections()
        self.defects = [logbook.defects(one.id) for one in self.rows]
        self.kinds = [sorted(one.kind for one in defects) for defects in self.defects]
        by_kind = {one.kind: one for defects in self.defects for one in defects}
        self.rust, self.crack = by_kind.get("corrosion"), by_kind.get("crack")
        self.pictures = [[one.id for one in logbook.pictures(row.id)] for row in self.rows]


EDITS = {
    "verdict": (
        lambda edit, was: edit.set_verdict(was.rust.id, "confirmed"),
        lambda now: now.rows[0].result == "findings_confirmed",
    ),
    "note": (
        lambda edit, was: edit.set_note(was.rust.id, "deep", was.rust.note_revision),
        lambda now: now.rust.note == "deep",
    ),
    "kind": (
        lambda edit, was: edit.set_kind(was.rust.id, "stain"),
        lambda now: now.kinds[0] == ["crack", "stain"],
    ),
    "grade": (
        lambda edit, was: edit.set_severity(was.crack.id, 5),
        lambda now: (now.crack.severity, now.crack.suggested_severity) == (5, 3),
    ),
    "merge": (
        lambda edit, was: edit.merge_defects([was.rust.id, was.crack.id]),
        lambda now: [len(one.sightings) for one in now.defects[0]] == [3],
    ),
    "split": (
        lambda edit, was: edit.split_defect([was.rust.best.id]),
        lambda now: now.kinds[0] == ["corrosion", "corrosion", "crack"],
    ),
    "draw": (
        lambda edit, was: edit.draw_defect(was.pictures[1][1], Box(980, 400, 60, 30), "crack"),
        lambda now: now.rows[1].result == "findings_confirmed" and "12 o'clock" in now.crack.place_words,
    ),
    "rename": (
        lambda edit, was: edit.rename(was.rows[0].id, "WTG 7"),
        lambda now: now.rows[0].name == "WTG 7",
    ),
    "merge visits": (
        lambda edit, was: edit.merge_inspections(was.rows[0].id, was.rows[1].id),
        lambda now: list(map(len, now.pictures)) == [8],
    ),
    "delete": (lambda edit, was: edit.delete_inspection(was.rows[0].id), lambda now: now.kinds == [[]]),
    "move pictures": (
        lambda edit, was: edit.move_pictures(was.pictures[0][:1], into=was.rows[1].id),
        lambda now: now.kinds == [["corrosion"], ["corrosion", "crack"]],
    ),
    "move to a new turbine": (
        lambda edit, was: edit.move_pictures(was.pictures[0][:2], name="T9"),
        lambda now: (now.rows[0].name, now.rows[0].unreviewed) == ("T9", 2) and len(now.rows) == 3,
    ),
    "move findings": (
        lambda edit, was: edit.move_defects([was.crack.id], into=was.rows[1].id),
        lambda now: now.kinds == [["corrosion"], ["crack"]] and len(now.pictures[0]) == 5,
    ),
}


@pytest.mark.parametrize("make, holds", EDITS.values(), ids=EDITS)
def test_an_edit_outlasts_imports_and_can_be_undone(logbook, folder, tmp_path, make, holds):
    before, revision = everything(logbook), logbook.revision
    edit = make(logbook.edit, Seen(logbook))
    assert holds(Seen(logbook)) and logbook.revision > revision
    after = everything(logbook)
    logbook.add([folder])
    assert everything(logbook) == after
    with Logbook(tmp_path / "other.sqlite") as other:
        other.add([logbook.path])
        assert everything(other) == after
        logbook.edit.undo(edit.id)
        assert everything(logbook) == before
        logbook.add([other.path])
        assert everything(logbook) == before
    logbook.edit.redo(edit.id)
    assert everything(logbook) == after


def test_two_screens_cannot_overwrite_each_others_note(logbook):
    rust = Seen(logbook).rust
    logbook.edit.set_note(rust.id, "from the tablet", rust.note_revision)
    with pytest.raises(NoteConflict) as conflict:
        logbook.edit.set_note(rust.id, "from the laptop", rust.note_revision)
    logbook.edit.set_verdict(rust.id, "confirmed")
    assert conflict.value.defect.note == logbook.defect(rust.id).note == "from the tablet"


def test_a_refused_edit_leaves_no_trace(logbook):
    was, before = Seen(logbook), everything(logbook)
    for refused in (
        lambda edit: edit.set_severity(was.rust.id, 6),
        lambda edit: edit.set_verdict("none", "confirmed"),
        lambda edit: edit.merge_defects([was.rust.id]),
        lambda edit: edit.split_defect([was.crack.id]),
        lambda edit: edit.draw_defect(was.pictures[0][0], Box(-9, -9, 5, 5), "crack"),
        lambda edit: edit.rename(was.rows[0].id, " "),
        lambda edit: edit.match(was.rust.id, was.crack.id),
    ):
        with pytest.raises(HubwatchError):
            refused(logbook.edit)
    assert everything(logbook) == before and not EDITS_MADE.select(logbook._database)


def test_a_model_can_learn_from_verdicts(logbook):
    was = Seen(logbook)
    logbook.edit.set_verdict(was.rust.id, "dismissed")
    logbook.edit.draw_defect(was.pictures[1][0], Box(900, 600, 300, 150), "stain")
    lessons = sorted(logbook.reviewed_sightings(), key=lambda one: one.kind)
    assert [(one.kind, one.verdict) for one in lessons] == [
        *[("corrosion", "dismissed")] * 2,
        ("stain", "confirmed"),
    ]
    assert (lessons[2].turbine, lessons[2].sighting.mark) == (
        was.rows[1].turbine,
        (0.3333, 0.4167, 0.3333, 0.1667),
    )
    assert cv2.imdecode(np.frombuffer(lessons[2].evidence_jpeg, np.uint8), 1).size


def test_an_inspection_that_goes_on_keeps_its_new_name_and_a_deleted_one_swallows_nothing():
    with Logbook() as logbook:
        for _ in range(2):
            logbook.start_inspection("T1", NOON)
        hear(logbook, flying("a", 0, 5))
        logbook.edit.rename(logbook.open_inspection(NOON + 5).id, "T2")
        hear(logbook, [*flying("a", 5, 9), finding("a", 1, 8)])
        assert results(logbook) == {"T2": "findings_to_review"}
        logbook.edit.delete_inspection(logbook.open_inspection(NOON + 9).id)
        hear(logbook, [*flying("a", 9, 12), finding("a", 2, 11)])
        assert [[one.id for one in logbook.defects(row.id)] for row in logbook.inspections()] == [["a-2"]]

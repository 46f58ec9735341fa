"""What an inspector has recorded stays until an inspector changes it: from results folders to the report."""

import json
import shutil

import pytest

from benchmarks.made_up.cards import (
    NOON,
    SITE,
    aimed,
    card,
    everything,
    flying,
    found,
    listed,
    looks_round,
    orbit,
    photo,
    sign_off,
    spot,
)
from benchmarks.made_up.messages import health, mask, preview, record
from edge.errors import HubwatchError
from edge.ground.serving import ground_station
from edge.imaging.box import Box
from edge.logbook.book import Logbook
from edge.logbook.editing import WouldMerge
from edge.logbook.wording import STATUS_WORDS
from edge.report.writing import write_report

DAY_S, YEAR_S = 86_400, 365 * 86_400
FARM = [listed("WTG01", SITE), listed("WTG02", spot(500))]
CRACK = found((1.2, 0.5, 0.2), "crack", pattern=1)
RUST = found((0.6, -0.7, -0.5), at=(700, 900), pattern=2)
STAIN = found((1.0, -0.3, 0.7), "stain", at=(1100, 400), pattern=3)


def shot(after_s, *findings, yaw=0, at=SITE, **fields):
    return photo(f"{after_s}.jpg", yaw, *findings, pose=aimed(at, yaw, utc_s=NOON + after_s), **fields)


def flown(after_s, *findings, at=SITE):
    """The findings show in both pictures of the front."""
    front = [shot(after_s + index, *findings, yaw=5 * index, at=at) for index in (0, 1)]
    return [*front, shot(after_s + 2, yaw=90, at=at), shot(after_s + 3, yaw=-90, at=at)]


class Desk:
    def __init__(self, root):
        self.root, self.out = root / "all", root / "report.html"
        self.root.mkdir()
        self.logbook = Logbook(self.root / "logbook.sqlite")
        self.logbook.set_farm(FARM)
        self.edit = self.logbook.edit

    def add(self, name, files):
        self.logbook.add([card(self.root / name, files)])
        return self.last

    @property
    def last(self):
        return self.logbook.inspections(FARM[0].id)[-1]

    def kinds(self):
        return {one.kind: one for one in self.logbook.defects(self.last.id)}

    def confirm(self, defect, grade):
        self.edit.set_verdict(defect.id, "confirmed")
        self.edit.set_severity(defect.id, grade)
        self.edit.set_note(defect.id, "deep", defect.note_revision)

    def report(self, *inputs):
        write_report(inputs or [self.root], self.out)
        return json.loads(self.out.with_suffix(".json").read_text())["turbines"]


@pytest.fixture
def desk(tmp_path):
    with (desk := Desk(tmp_path)).logbook:
        yield desk


@pytest.mark.parametrize("later_s", [2 * DAY_S, YEAR_S])
def test_a_confirmed_crack_counts_until_an_inspector_closes_it(desk, later_s):
    desk.add("first", [shot(0, CRACK)])
    desk.confirm(crack := desk.kinds()["crack"], 5)
    sign_off(desk.logbook, desk.add("later", orbit("b", SITE, NOON + later_s)))
    assert (desk.last.result, desk.last.worst_grade, desk.last.is_green) == ("findings_confirmed", 5, False)
    assert desk.report()[-1]["result"] == "findings_confirmed"
    desk.edit.set_state(crack.id, desk.last.id, "repaired")
    assert desk.last.is_green and desk.report()[-1]["result"] == "nothing_found"


def test_a_drawn_crack_that_the_model_misses_again_is_not_called_gone(desk):
    first = desk.add("first", flown(0))
    drawn = desk.edit.draw_defect(desk.logbook.pictures(first.id)[0].id, Box(900, 600, 60, 30), "crack")
    second = desk.add("second", flown(YEAR_S))
    (earlier,) = desk.logbook.earlier_defects(second.id)
    assert (earlier.defect.ref, earlier.state, earlier.answered) == ("WTG01-001", "not_checked", False)
    view = desk.logbook.new_views(second)[earlier.defect.id]
    assert view.picture in [one.id for one in desk.logbook.pictures(second.id)[:2]]
    assert [one["state"] for one in desk.report()[-1]["earlier_defects"]] == ["not_checked"]

    desk.edit.set_state(drawn.id, second.id, "not_checked")
    third = desk.add("third", flown(2 * YEAR_S))
    desk.edit.set_state(drawn.id, third.id, "no_longer_seen")
    assert not desk.add("fourth", flown(3 * YEAR_S)).unseen
    assert [one["result"] for one in desk.report()] == [*["findings_confirmed"] * 2, *["nothing_found"] * 2]


def test_a_closed_defect_that_is_seen_again_is_open_again(desk):
    desk.add("first", flown(0, CRACK))
    desk.confirm(crack := desk.kinds()["crack"], 4)
    desk.edit.set_state(crack.id, desk.add("second", flown(YEAR_S)[2:]).id, "repaired")
    assert desk.add("front", flown(YEAR_S, CRACK)[:2]).result == "findings_confirmed"
    assert desk.kinds()["crack"].ref == crack.ref


def test_an_evening_and_the_next_morning_are_one_inspection_unless_split(desk):
    desk.add("evening", [shot(0, CRACK), shot(1, yaw=90)])
    whole = desk.add("morning", [shot(14 * 3600, yaw=-90)])
    (row,) = desk.report()
    assert (len(row["sides_seen"]), [one["kind"] for one in row["findings"]]) == (3, ["crack"])
    desk.edit.split_inspection(whole.id, desk.logbook.pictures(whole.id)[-1].id)
    assert [(one["sides_seen"][-1], one["result"]) for one in desk.report()] == [
        ("left", "findings_to_review"),
        ("right", "findings_to_review"),
    ]


def test_undated_inspections_keep_the_order_given_until_a_date_is_set(desk):
    for name, findings in ("z", [CRACK]), ("a", []):
        desk.add(name, [photo(f"WTG01/{name}.jpg", 0, *findings), *orbit(f"WTG01/{name}")[1:]])
    first, second = desk.logbook.inspections(FARM[0].id)
    assert (first.unreviewed, second.earlier_open, second.is_latest) == (1, 1, True)
    desk.edit.set_date(first.id, NOON + YEAR_S)
    desk.edit.set_date(second.id, NOON)
    assert [one["result"] for one in desk.report()] == ["nothing_found", "findings_to_review"]


def test_the_record_carries_over_and_a_change_is_only_suggested(desk):
    desk.add("first", flown(0, CRACK, RUST))
    desk.confirm(crack := desk.kinds()["crack"], 4)
    desk.edit.set_action(crack.id, "Grind and laminate")
    desk.add("second", flown(YEAR_S, CRACK, RUST))
    now = desk.kinds()["crack"]
    assert (now.ref, now.severity, now.note, now.action) == (crack.ref, 4, "deep", "Grind and laminate")
    assert now.waits and desk.last.result == "findings_confirmed"
    assert (now.change, now.change_suggested) == ("unchanged", True)
    for change in "grown", "new", "unchanged":
        desk.edit.set_change(now.id, change)
        row = desk.report()[-1]["findings"][0]
        assert (row["ref"], row["change"], row["change_suggested"]) == (crack.ref, change, False)
    desk.edit.set_severity(now.id, 5)
    assert [(one.severity, one.change_suggested) for one in desk.logbook.history(now)] == [
        (4, False),
        (5, False),
    ]
    assert [one.severity for one in desk.logbook.log(now) if one.severity] == [4, 5]

    desk.edit.set_verdict(now.id, "dismissed")
    assert [
        one.defect.ref for one in desk.logbook.earlier_defects(desk.last.id) if one.defect.grade == 4
    ] == [crack.ref]
    assert desk.last.result == "findings_confirmed"


def test_verdicts_and_drawn_boxes_regroup_and_renumber_nothing(desk):
    inspection = desk.add("first", flown(0, STAIN, RUST, CRACK))
    before = {one.ref: (one.number, one.sightings) for one in desk.logbook.defects(inspection.id)}
    assert list(desk.kinds()) == ["crack", "corrosion", "stain"]
    desk.edit.set_verdicts([desk.kinds()[kind].id for kind in ("crack", "corrosion")], "dismissed")
    drawn = desk.edit.draw_defect(desk.logbook.pictures(inspection.id)[0].id, RUST.box, "crack")
    first, *rest = desk.logbook.defects(inspection.id)
    assert (first.ref, [one.id for one in first.sightings]) == ("WTG01-004", [drawn.id])
    assert {one.ref: (one.number, one.sightings) for one in rest} == before
    desk.edit.undo(drawn.id)
    again = desk.edit.draw_defect(desk.logbook.pictures(inspection.id)[0].id, RUST.box, "crack")
    assert desk.logbook.defect(again.id).ref == "WTG01-005"


@pytest.mark.parametrize("leaving", [0, 1])
def test_in_a_split_the_review_goes_with_the_sighting_that_was_judged(desk, leaving):
    desk.add("first", flown(0, CRACK))
    desk.confirm(crack := desk.kinds()["crack"], 5)
    desk.edit.split_defect([crack.sightings[leaving].id])
    judged, other = (desk.logbook.defect(one.id) for one in crack.sightings)
    assert (judged.ref, judged.verdict, judged.severity, judged.note) == (crack.ref, "confirmed", 5, "deep")
    assert (other.ref, other.verdict, other.severity, other.note) == ("WTG01-002", "unreviewed", None, "")


@pytest.mark.parametrize("leaving", ["crack", "corrosion"])
def test_a_split_after_a_merge_gives_each_its_own_back(desk, leaving):
    desk.add("first", flown(0, CRACK, RUST))
    desk.confirm(desk.kinds()["crack"], 5)
    desk.edit.set_verdict(desk.kinds()["corrosion"].id, "dismissed")
    before = desk.kinds()
    desk.edit.merge_defects([one.id for one in before.values()])
    (merged,) = desk.kinds().values()
    assert (merged.ref, merged.verdict, merged.severity) == (before["crack"].ref, "confirmed", 5)
    desk.edit.split_defect([one.id for one in before[leaving].sightings])
    assert [(one.ref, one.verdict, one.severity) for one in desk.kinds().values()] == [
        (one.ref, one.verdict, one.severity) for one in before.values()
    ]


@pytest.mark.parametrize("later_s", [60, YEAR_S])
@pytest.mark.parametrize(
    "score, size, finest_px, verdict",
    [
        (0.65, 44, 11.0, "dismissed"),
        (0.85, 40, 12.0, "unreviewed"),
        (0.6, 70, 12.0, "unreviewed"),
        (0.6, 40, 6.0, "unreviewed"),
    ],
)
def test_a_dismissal_covers_like_sightings_and_no_clearer_one(desk, later_s, score, size, finest_px, verdict):
    desk.add("faint", [shot(0, RUST.but(score=0.6))])
    desk.edit.set_verdict(desk.kinds()["corrosion"].id, "dismissed")
    later = RUST.but(score=score, box=Box.around(RUST.box.centre, size, size // 2))
    desk.add("later", [shot(later_s, later, smallest_defect_px=finest_px)])
    assert desk.report()[-1]["findings"][0]["verdict"] == verdict
    assert bool(list(desk.logbook.reviewed_sightings())[1:]) == (later_s == 60 and verdict == "dismissed")


def test_only_a_person_joins_two_reviewed_defects(desk):
    desk.add("second", flown(YEAR_S, CRACK))
    desk.confirm(later := desk.kinds()["crack"], 3)
    desk.add("first", flown(0, CRACK))
    earlier = desk.logbook.history(later)[0]
    assert earlier.id != later.id and earlier.ref == later.ref
    desk.edit.match(later.id, None)
    desk.confirm(earlier := desk.logbook.defect(earlier.id), 5)
    assert (desk.kinds()["crack"].ref, earlier.ref, desk.last.earlier_open) == (later.ref, "WTG01-002", 1)
    desk.edit.match(later.id, earlier.id)
    assert (desk.kinds()["crack"].ref, desk.last.earlier_open) == (earlier.ref, 0)


def test_years_that_were_reviewed_apart_are_matched_and_share_no_ref(desk, tmp_path):
    for name, files in (
        ("june", flown(0, CRACK)),
        ("december", flown(YEAR_S, STAIN, CRACK.but(box=Box(1200, 600, 40, 20)))),
    ):
        with Logbook(card(tmp_path / name, files) / "logbook.sqlite") as logbook:
            logbook.add([tmp_path / name], FARM)
            logbook.edit.set_verdicts(
                [one.id for one in logbook.defects(logbook.inspections()[0].id)], "confirmed"
            )
    with Logbook.of([tmp_path / "june", tmp_path / "december"]) as both:
        crack, stain = both.defects(both.inspections()[-1].id)
        assert (crack.ref, bool(crack.earlier), crack.ref_is_provisional) == ("WTG01-001", True, False)
        assert stain.ref != crack.ref and stain.ref_is_provisional and stain.verdict == "confirmed"


def test_an_edit_that_is_sent_again_is_made_once(desk):
    first = desk.add("later", flown(60, CRACK))
    desk.add("earlier", [shot(0)])
    assert desk.last.id != first.id
    for _ in range(2):
        with desk.edit.once("from-the-outbox-1"):
            desk.edit.draw_defect(desk.logbook.pictures(desk.last.id)[0].id, RUST.box, "stain")
        with desk.edit.once("from-the-outbox-2"):
            desk.edit.tick_side(first.id, "front")
        with desk.edit.once("from-the-outbox-3"):
            desk.edit.set_verdict(desk.kinds()["crack"].id, "dismissed")
        desk.edit.undo("from-the-outbox-3")
    assert (desk.last.confirmed, desk.last.unreviewed) == (1, 1)


def test_a_report_finds_the_review_or_refuses(desk, tmp_path):
    desk.add("june", flown(0))
    desk.edit.draw_defect(desk.logbook.pictures(desk.last.id)[0].id, CRACK.box, "crack")
    desk.add("july", flown(30 * DAY_S, at=spot(500)))
    desk.logbook.close()
    copy = shutil.copytree(desk.root / "june", tmp_path / "copy")
    for folder in desk.root / "june", copy:
        assert [(one["turbine"], one["result"]) for one in desk.report(folder)] == [
            ("WTG01", "findings_confirmed")
        ]

    file = desk.root.rename(tmp_path / "moved") / "logbook.sqlite"
    assert desk.report(file.parent / "june")[0]["result"] == "findings_confirmed"
    with pytest.raises(HubwatchError, match="was reviewed in"):
        desk.report(copy)
    whole = file.read_bytes()
    for length in 0, 50, len(whole) // 2, len(whole) - 4096, len(whole) - 100:
        file.write_bytes(whole[:length])
        for folder in file.parent, file.parent / "june":
            with pytest.raises(HubwatchError, match="Cannot read the review"):
                desk.report(folder)


def test_a_deleted_inspection_is_restored_with_its_refs(desk):
    desk.add("first", flown(0, CRACK, RUST))
    desk.confirm(crack := desk.kinds()["crack"], 5)
    desk.edit.set_state(crack.id, desk.last.id, "repaired")
    before = everything(desk.logbook, with_refs=True)
    desk.edit.delete_inspection(desk.last.id)
    (deleted,) = desk.logbook.deleted()
    assert (deleted.name, deleted.utc_s, desk.logbook.inspections()) == ("WTG01", NOON, [])
    desk.edit.undo(deleted.edit)
    assert everything(desk.logbook, with_refs=True) == before and not desk.logbook.deleted()


def test_a_rename_that_would_merge_asks_and_a_reviewed_defect_keeps_its_ref(desk):
    first = desk.add("first", [*flown(0, CRACK, RUST), *flown(600, at=spot(500))])
    desk.confirm(desk.kinds()["crack"], 5)
    reviewed = desk.kinds()["crack"].ref
    with pytest.raises(WouldMerge):
        desk.edit.rename(first.id, "wtg 2")
    desk.edit.rename(first.id, "wtg 2", may_merge=True)
    (merged,) = desk.logbook.inspections()
    assert [one.ref for one in desk.logbook.defects(merged.id)] == [
        reviewed,
        f"WTG02-00{int(reviewed[-1]) + 1}",
    ]


def test_green_needs_a_sign_for_each_side_and_a_clearly_better_picture_asks_again(desk):
    inspection = desk.add("first", flown(0))
    assert (inspection.result, STATUS_WORDS[inspection.status]) == (
        "nothing_found",
        "Nothing flagged, not yet checked",
    )
    front, *_ = inspection.side_pictures
    for side in inspection.side_pictures:
        desk.edit.check_side(inspection.id, side.side, front.picture)
    assert not desk.last.is_green
    sign_off(desk.logbook, inspection)
    assert desk.report()[0]["checked_by_inspector"]
    assert desk.add("alike", [shot(60, yaw=90, smallest_defect_px=11.0)]).is_green
    finer = desk.add("finer", [shot(70, yaw=90, smallest_defect_px=6.0)])
    assert [one.side for one in finer.side_pictures if not one.checked] == ["left"] and not finer.is_green
    assert not desk.add("next year", flown(YEAR_S)).checked_by_inspector


def test_a_faint_mark_counts_once_it_is_promoted(desk):
    desk.add(
        "first", [shot(0, RUST.but(score=0.4)), *(shot(1 + step, yaw=4 * step - 20) for step in range(10))]
    )
    (faint,) = desk.logbook.faint(desk.last.id)
    assert (desk.kinds(), desk.last.worst_grade) == ({}, None)
    desk.edit.set_verdict(faint.id, "unreviewed")
    assert desk.kinds()["corrosion"].ref == faint.ref and desk.last.result == "findings_to_review"


def test_a_box_off_the_hub_has_its_typed_place_and_no_size_without_a_scale(desk):
    entry, (line,) = shot(9, flags=("no_hub",))
    line.view = "view.jpg"
    desk.add("first", [*flown(0), (entry, [line])])
    picture = desk.logbook.pictures(desk.last.id)[-1]
    desk.edit.draw_defect(picture.id, Box(900, 600, 600, 30), "crack", "blade", "Blade B, 12 m from the root")
    crack = desk.kinds()["crack"]
    assert (crack.component, crack.place_words, crack.grade) == ("blade", "Blade B, 12 m from the root", 3)
    assert (crack.size_mm, crack.size_share, desk.report()[0]["findings"][0]["size_mm"]) == (None, None, None)


def test_grave_kinds_lead_the_queue_unless_a_grade_says_otherwise(desk):
    kinds = "stain", "missing_bolt", "broken_shell"
    desk.add(
        "first", [shot(0, *(found(kind=kind, at=(700 + 200 * at, 600)) for at, kind in enumerate(kinds)))]
    )
    assert [(kind, one.grade) for kind, one in desk.kinds().items()] == [
        ("broken_shell", 5),
        ("missing_bolt", 3),
        ("stain", 1),
    ]
    desk.edit.set_severity(desk.kinds()["stain"].id, 4)
    assert list(desk.kinds()) == ["broken_shell", "stain", "missing_bolt"]


def test_an_unreadable_photo_counts_against_its_own_turbine(desk):
    files = [*orbit("WTG01/a"), photo("WTG01/z.jpg", state="failed"), *orbit("WTG02/b"), *orbit("WTG03/c")]
    desk.add("card", files)
    assert [one["result"] for one in desk.report()] == ["nothing_found", "partly_inspected", "nothing_found"]


def test_a_turbine_that_was_skipped_this_year_is_not_flown(desk):
    desk.add("first", [*flown(0), *flown(20 * DAY_S, at=spot(500))])
    assert desk.logbook.not_flown(desk.logbook.inspections()) == []
    desk.add("second", flown(YEAR_S))
    assert [one.name for one in desk.logbook.not_flown(desk.logbook.inspections())] == ["WTG02"]


def test_without_a_list_a_skipped_turbine_is_not_flown_where_that_is_sure(tmp_path):
    def results(*names):
        return write_report([tmp_path / name for name in names], tmp_path / "r.html").results

    card(tmp_path / "first", [*flown(0), *flown(600, CRACK, at=spot(500))])
    card(tmp_path / "other farm", flown(30 * DAY_S, at=spot(90_000)))
    card(tmp_path / "second", flown(YEAR_S))
    card(tmp_path / "100MEDIA", orbit("no position", utc_s=NOON + YEAR_S + 600))
    assert results("first", "second", "other farm") == {"not_flown": 1, "not_signed_off": 2}
    assert "It has not been checked since" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "not_flown" not in results("first", "other farm")
    assert "not_flown" not in results("first", "second", "100MEDIA")


@pytest.mark.parametrize("later_s", [60, YEAR_S])
@pytest.mark.parametrize("grade", [1, 4])
def test_a_grade_lapses_when_the_defect_turns_out_graver(desk, later_s, grade):
    desk.add("first", flown(0, CRACK.but(kind="paint_loss", score=0.7)))
    desk.confirm(first := desk.kinds()["paint_loss"], grade)
    desk.edit.set_kind(first.id, "stain")
    desk.add("later", flown(later_s, graver := CRACK.but(kind="corrosion")))
    desk.edit.set_verdict(desk.kinds()["corrosion"].id, "confirmed")
    (rust,) = desk.kinds().values()
    assert (rust.ref, rust.note, rust.severity, rust.lapsed_severity) == (first.ref, "deep", None, grade)
    assert (rust.waits, desk.last.unreviewed, desk.last.worst_grade) == (True, 1, max(2, grade))
    assert desk.report()[-1]["findings"][0]["severity_suggested"]
    assert f"The inspector graded it {grade} while" in desk.out.read_text(encoding="utf-8")

    again = desk.edit.set_severity(rust.id, 3)
    assert (desk.last.unreviewed, desk.last.worst_grade) == (0, 3)
    desk.add("next", flown(2 * YEAR_S, graver))
    assert desk.kinds()["corrosion"].severity == 3
    desk.edit.undo(again.id)
    desk.edit.set_kind(rust.id, "stain")
    assert desk.kinds()["stain"].severity == grade


def test_a_drawn_defect_that_was_moved_comes_back_when_redone(desk):
    desk.add("first", [*flown(0), *flown(600, at=spot(500))])
    drawn = desk.edit.draw_defect(desk.last.views[0].id, Box(900, 600, 60, 30), "crack")
    desk.edit.move_defects([drawn.id], name="WTG02")
    desk.edit.undo(drawn.id)
    desk.edit.redo(drawn.id)
    assert [one.result for one in desk.logbook.inspections()] == ["nothing_found", "findings_confirmed"]


def test_a_turbine_that_is_renamed_year_by_year_ends_with_its_refs(desk):
    years = [desk.add(str(year), flown(year * YEAR_S, CRACK)) for year in range(2)]
    desk.confirm(crack := desk.kinds()["crack"], 5)
    for inspection in years:
        desk.edit.rename(inspection.id, "North 1")
    assert [one.ref for one in desk.logbook.history(desk.logbook.defect(crack.id))] == [crack.ref] * 2


def test_a_date_that_puts_a_year_last_compares_the_others_afresh(desk):
    first, second = (desk.add(str(year), flown(year * YEAR_S, CRACK)) for year in range(2))
    desk.edit.set_date(first.id, NOON + 2 * YEAR_S)
    history = desk.logbook.history(desk.kinds()["crack"])
    assert [(one.inspection, bool(one.earlier)) for one in history] == [(second.id, False), (first.id, True)]


def test_the_station_carries_on_with_the_review_above_its_folder(desk):
    desk.add("june", flown(0, CRACK))
    desk.confirm(desk.kinds()["crack"], 5)
    desk.logbook.close()
    with ground_station(desk.root / "june") as station:
        assert station.folder == desk.root.resolve()
    assert desk.report(desk.root / "june")[0]["findings"][0]["severity"] == 5


@pytest.mark.parametrize("kind", ["crack", "broken_shell"])
def test_a_grave_mark_waits_for_a_verdict_however_many_looks_contradict_it(desk, kind):
    mark = found((0.6, -0.7, -0.5), kind, at=(700, 900), pattern=2, score=0.4)
    front = [shot(0, mark), *(shot(1 + step, yaw=4 * step - 20) for step in range(10))]
    sign_off(desk.logbook, desk.add("first", [*front, *flown(20)[2:]]))
    (row,) = desk.report()
    assert (row["result"], [one["kind"] for one in row["findings"]]) == ("findings_to_review", [kind])
    assert row["findings"][0]["defect_score"] < 0.4


def test_an_inspection_is_not_deleted_from_under_an_open_confirmed_defect(desk):
    first = desk.add("first", flown(0, CRACK))
    deleting = desk.edit.delete_inspection(first.id)
    desk.edit.undo(deleting.id)
    desk.confirm(crack := desk.kinds()["crack"], 5)
    sign_off(desk.logbook, second := desk.add("second", flown(YEAR_S)))
    for delete in lambda: desk.edit.delete_inspection(first.id), lambda: desk.edit.redo(deleting.id):
        with pytest.raises(HubwatchError, match=crack.ref):
            delete()
        assert desk.report()[-1]["result"] == "findings_confirmed"
    desk.edit.set_state(crack.id, second.id, "repaired")
    desk.edit.delete_inspection(first.id)
    assert desk.last.is_green and len(desk.report()) == 1


def test_a_repair_that_the_next_flight_of_the_job_contradicts_is_open_again(desk):
    sign_off(desk.logbook, desk.add("monday", flown(0, CRACK)))
    desk.confirm(crack := desk.kinds()["crack"], 5)
    desk.edit.set_state(crack.id, desk.last.id, "repaired")
    assert desk.last.is_green
    desk.add("thursday", flown(3 * DAY_S, CRACK))
    desk.edit.set_action(crack.id, "Repair it again")
    assert (desk.kinds()["crack"].ref, desk.report()[-1]["result"]) == (crack.ref, "findings_confirmed")
    desk.edit.set_state(crack.id, desk.last.id, "repaired")
    assert desk.last.is_green


@pytest.mark.parametrize("is_earlier", [False, True])
def test_a_merge_with_a_repaired_defect_closes_no_crack(desk, is_earlier):
    desk.add("first", flown(0, CRACK, RUST, STAIN)[:1] + flown(0, RUST, STAIN)[1:])
    crack, rust = desk.kinds()["crack"], desk.kinds()["corrosion"]
    desk.edit.set_verdicts([crack.id, rust.id], "confirmed")
    desk.edit.set_verdict(desk.kinds()["stain"].id, "dismissed")
    last = desk.add("second", flown(YEAR_S)) if is_earlier else desk.last
    desk.edit.set_state(rust.id, last.id, "repaired")
    desk.edit.merge_defects([crack.id, rust.id])
    assert (desk.report()[-1]["result"], desk.logbook.defect(rust.id).kind) == ("findings_confirmed", "crack")


def test_a_repair_stays_when_an_older_year_is_imported(desk):
    desk.add("first", flown(0, CRACK))
    desk.confirm(crack := desk.kinds()["crack"], 5)
    desk.edit.set_state(crack.id, desk.add("third", flown(2 * YEAR_S)).id, "repaired")
    desk.add("second", flown(YEAR_S, CRACK))
    assert [one["result"] for one in desk.report()] == [*["findings_confirmed"] * 2, "nothing_found"]


def test_an_open_defect_gets_no_milder_kind_but_from_an_inspector(desk):
    desk.add("first", flown(0, found((1.2, 0.5, 0.2), "broken_shell", pattern=1)))
    desk.edit.set_verdict(desk.kinds()["broken_shell"].id, "confirmed")
    desk.add("second", flown(YEAR_S, found((1.2, 0.5, 0.2), "stain", pattern=1)))
    (row,) = desk.report()[-1]["findings"]
    assert (row["ref"], row["kind"], row["severity"]) == ("WTG01-001", "broken_shell", 5)
    desk.edit.set_kind(row["id"], "stain")
    assert desk.last.worst_grade == 1


@pytest.mark.parametrize(
    "then, now, verdict",
    [
        ("stain", "corrosion", "unreviewed"),
        ("corrosion", "stain", "dismissed"),
        ("missing_bolt", "crack", "unreviewed"),
        ("crack", "missing_bolt", "unreviewed"),
    ],
)
def test_a_dismissal_covers_no_graver_kind(desk, then, now, verdict):
    desk.add("first", flown(0, found((1.2, 0.5, 0.2), then, pattern=1)))
    desk.edit.set_verdict(desk.kinds()[then].id, "dismissed")
    desk.add("second", flown(YEAR_S, found((1.2, 0.5, 0.2), now, pattern=1)))
    assert desk.kinds()[now].verdict == verdict


def test_a_dismissed_mark_that_grows_a_little_each_year_comes_back(desk):
    verdicts = []
    for year, size in enumerate([40, 46, 53, 61]):
        desk.add(str(year), flown(year * YEAR_S, RUST.but(box=Box.around(RUST.box.centre, size, size // 2))))
        if not year:
            desk.edit.set_verdict(desk.kinds()["corrosion"].id, "dismissed")
        verdicts.append(desk.kinds()["corrosion"].verdict)
    assert (verdicts[1], verdicts[-1], desk.kinds()["corrosion"].ref) == (
        "dismissed",
        "unreviewed",
        "WTG01-001",
    )


def test_undated_results_leave_an_unflown_turbine_its_open_defects(desk):
    desk.add("first", flown(0, CRACK))
    desk.add("later", orbit("WTG02/a"))
    report = write_report([desk.root / "later"], desk.out)
    assert [one.ref for one in report.defects] == ["WTG01-001"]


def test_a_graded_sighting_is_not_covered_by_an_older_dismissal(desk):
    first = desk.add("first", flown(0, RUST))
    desk.add("second", flown(YEAR_S, RUST))
    desk.edit.set_severity(desk.kinds()["corrosion"].id, 4)
    desk.edit.set_verdict(desk.logbook.defects(first.id)[0].id, "dismissed")
    assert (desk.last.result, desk.last.worst_grade) == ("findings_to_review", 4)


def test_a_report_of_a_flight_record_finds_the_review_above_it(desk):
    (flights := desk.root / "flights" / "000001_2027-01-01_1200").mkdir(parents=True)
    messages = [*flying("a", 0, 8), *looks_round("a", 2), preview(mask("a", 3)), health("a", 9, "stopped")]
    record(flights / "000000", messages)
    desk.logbook.add([flights])
    (inspection,) = desk.logbook.inspections()
    desk.edit.draw_defect(desk.logbook.pictures(inspection.id)[0].id, Box(10, 10, 20, 10), "crack")
    assert [one["result"] for one in desk.report(flights)] == ["findings_confirmed"]


def test_a_repair_stays_when_a_picture_is_moved_away(desk):
    desk.add("first", flown(0, CRACK))
    crack, second = desk.kinds()["crack"], desk.add("second", flown(YEAR_S))
    desk.edit.set_state(crack.id, second.id, "repaired")
    desk.edit.move_pictures([desk.logbook.pictures(second.id)[0].id], name="WTG02")
    assert [one.state for one in desk.last.unseen] == ["repaired"]


def test_a_listed_turbine_is_not_green_while_an_earlier_year_has_another_name(desk):
    desk.logbook.set_farm([])
    desk.logbook.add([card(desk.root / "first", flown(0, CRACK))])
    desk.edit.rename((first := desk.logbook.inspections()[0]).id, "North 7")
    desk.logbook.set_farm(FARM)
    sign_off(desk.logbook, desk.add("second", flown(YEAR_S)))
    assert not desk.last.is_green and "North 7" in desk.last.doubts[0]
    desk.edit.rename(first.id, "WTG01")
    assert (desk.last.result, desk.last.doubts) == ("findings_to_review", ())

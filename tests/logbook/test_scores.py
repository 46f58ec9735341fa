"""One score for a defect from all its looks, and its rank among the farm's others."""

import pytest

from benchmarks.made_up.cards import NOON, SITE, aimed, card, found, listed, photo, spot, video
from edge.logbook.book import Logbook
from tests.logbook.drawn import Blot, drawn_card

TOP = 1.2, 0.0, 0.65
POSE = aimed(SITE, utc_s=NOON)


def seen(name="seen.jpg", score=0.6, **fields):
    return photo(name, 0, found(TOP, score=score), pose=POSE, **fields)


def empty(count, yaw=0, **fields):
    return [photo(f"empty{index}.jpg", yaw + index, pose=POSE, **fields) for index in range(count)]


def only(folder):
    with Logbook.of([folder]) as logbook:
        (inspection,) = logbook.inspections()
        (defect,) = logbook.defects(inspection.id) + logbook.faint(inspection.id)
        return defect


def test_each_sighting_adds_and_each_empty_look_takes_away(tmp_path):
    cards = [seen(), *empty(5)], [seen(), *empty(2)], [seen()], [seen(), seen("again.jpg")]
    marks = [only(card(tmp_path / str(index), files)) for index, files in enumerate(cards)]
    assert [one.faint for one in marks] == [True, False, False, False]
    assert marks[0].score < marks[1].score < marks[2].score == 0.6 < marks[3].score


def test_a_sure_mark_outlasts_several_misses(tmp_path):
    assert not only(card(tmp_path, [seen(score=0.95), *empty(5)])).faint


@pytest.mark.parametrize(
    "poorly",
    [{"yaw": 80}, {"smallest_defect_px": 40.0}, {"conclusive": False}, {"rotor": 60.0}],
    ids=["another side", "coarser", "unfinished", "the rotor has turned"],
)
def test_only_a_good_look_at_the_same_place_counts_against_it(tmp_path, poorly):
    assert only(card(tmp_path, [seen(), *empty(5, **poorly)])).score == 0.6


def test_a_video_raises_a_defect_once_so_its_later_looks_say_nothing(tmp_path):
    followed = [seen(track_id=1), *empty(8, track_id=1)]
    assert only(card(tmp_path / "once", [video("a.mp4", followed)])).score == 0.6
    # Another pass that raises nothing is one miss, however long it lasts.
    again = only(card(tmp_path / "again", [video("a.mp4", followed + empty(8, track_id=2))]))
    assert again.score == only(card(tmp_path / "photo", [seen(), *empty(1)])).score < 0.6


@pytest.mark.parametrize("makes, is_faint", [([0] * 5, True), (range(1, 6), False)])
def test_photos_of_other_hubs_in_one_folder_do_not_make_a_mark_faint(tmp_path, makes, is_faint):
    shots = [{"blots": [Blot(0, score=0.6)]}, *({"make": make} for make in makes)]
    assert only(drawn_card(tmp_path, shots)).faint == is_faint


def blots_scores(tmp_path, *blots):
    with Logbook.of([drawn_card(tmp_path, [{"blots": blots}])]) as logbook:
        return [one.score for one in logbook.defects(logbook.inspections()[0].id)]


def test_what_repeats_round_the_hub_ranks_lower_and_stays(tmp_path):
    fittings = blots_scores(tmp_path / "a", Blot(10), Blot(130), Blot(250))
    assert len(fittings) == 3 and max(fittings) < 0.8
    assert min(blots_scores(tmp_path / "b", Blot(10), Blot(70))) > 0.88


def farm_logbook(tmp_path, blots_of):
    farm = [listed(f"T{index}", spot(400 * index)) for index in range(len(blots_of))]
    shots = [
        {"blots": blots, "turn": 37 * index, "pose": aimed(turbine.position, utc_s=NOON + 600 * index)}
        for index, (turbine, blots) in enumerate(zip(farm, blots_of, strict=True))
    ]
    return Logbook.of([drawn_card(tmp_path, shots)], farm)


def queue(logbook, name="T0"):
    return logbook.defects(next(one.id for one in logbook.inspections() if one.name == name))


def test_what_the_farms_other_turbines_have_there_ranks_lower_and_stays(tmp_path):
    with farm_logbook(tmp_path, [[Blot(10), Blot(190, score=0.8)], *[[Blot(10)]] * 4]) as logbook:
        assert [one.best.score for one in queue(logbook)] == [0.8, 0.9]


def test_a_verdict_reranks_its_look_alikes_alone_until_it_is_undone(tmp_path):
    rust = Blot(190, score=0.7, colour=(30, 80, 170), pattern=5)
    with farm_logbook(tmp_path, [[Blot(10, score=0.95), rust], [Blot(10)]]) as logbook:

        def scores():
            return {one.best.score: one.score for one in queue(logbook)}

        before, (other,) = scores(), queue(logbook, "T1")
        edit = logbook.edit.set_verdict(other.id, "dismissed")
        assert list(scores()) == [0.7, 0.95] and scores()[0.7] == pytest.approx(before[0.7], abs=0.02)
        logbook.edit.undo(edit.id)
        assert scores() == before and list(before) == [0.95, 0.7]
        logbook.edit.set_verdict(other.id, "confirmed")
        assert scores()[0.95] > before[0.95]

"""Green is earned."""

import random

import pytest
from msgspec.structs import replace

from benchmarks.made_up.cards import (
    NOON,
    SITE,
    aimed,
    card,
    everything,
    flying,
    found,
    hear,
    looks_round,
    orbit,
    photo,
    results,
    spot,
)
from benchmarks.made_up.messages import finding, health, record
from edge.link.messages import FindingMessage
from edge.logbook.book import Logbook
from edge.logbook.entries import Requirements

SOUND = [*flying("a", 0, 10), *looks_round("a", 2)]


def stopped(boot, at_s, findings=0):
    return [health(boot, at_s, "stopped", findings=findings)]


def causes(inspection):
    return [shortfall.cause for shortfall in inspection.shortfalls]


@pytest.fixture
def logbook(tmp_path_factory):
    with Logbook(tmp_path_factory.mktemp("station") / "logbook.sqlite") as logbook:
        yield logbook


@pytest.mark.parametrize(
    "messages, result, cause",
    [
        (SOUND, "nothing_found", None),
        (flying("a", 0, 10), "could_not_inspect", "view"),
        ([*flying("a", 0, 10), *looks_round("a", 2, conclusive=False)], "could_not_inspect", "view"),
        ([*flying("a", 0, 10), *looks_round("a", 2, (0, 90))], "partly_inspected", "side"),
        ([*flying("a", 0, 10), *looks_round("a", 2, (45, -45, 180))], "partly_inspected", "side"),
        ([*flying("a", 0, 10), *looks_round("a", 2, flags=("cut_off",))], "partly_inspected", "side"),
        ([*flying("a", 0, 10), *looks_round("a", 2, findings=1)], "findings_missing", "findings"),
        ([*SOUND, *flying("a", 10, 20, ("blurred",), track_id=2)], "partly_inspected", "other_hub"),
        ([health("a", at_s, "no_video") for at_s in range(5)], "could_not_inspect", "view"),
    ],
)
def test_a_flights_result(logbook, messages, result, cause):
    hear(logbook, messages + stopped("a", 20))
    (inspection,) = logbook.inspections()
    assert (inspection.result, next(iter(causes(inspection)), None)) == (result, cause)


@pytest.mark.parametrize(
    "ending",
    [
        lambda logbook, _: hear(logbook, flying("a", 10, 75, ("no_hub",))),
        lambda logbook, _: (logbook.start_inspection("", NOON + 10), hear(logbook, flying("a", 10, 12))),
        lambda logbook, _: hear(logbook, [health("b", 1)], NOON + 500),
        lambda logbook, folder: (
            (folder / "findings").mkdir(),
            logbook.add([record(folder / "flights" / "0", SOUND).parents[1]]),
        ),
    ],
    ids=["flies home", "visit ended", "next battery", "own record"],
)
def test_a_link_that_drops_for_good_is_not_green_until_the_end_is_known(logbook, tmp_path, ending):
    logbook.start_inspection("T1", NOON)
    hear(logbook, SOUND)
    assert causes(logbook.inspections()[0]) == ["unheard_end"]
    ending(logbook, tmp_path)
    assert results(logbook)["T1"] == "nothing_found"


def test_one_hubs_looks_do_not_answer_for_anothers(logbook):
    messages = [*flying("a", 0, 10), *looks_round("a", 2, [0]), *flying("a", 10, 30, ("no_hub",))]
    hear(logbook, [*messages, *flying("a", 30, 40), *looks_round("a", 32), *stopped("a", 40)])
    assert results(logbook) == {"Unnamed 1": "partly_inspected", "Unnamed 2": "nothing_found"}
    logbook.start_inspection_at("T1", "a", 0)
    (inspection,) = logbook.inspections()
    assert causes(inspection) == ["other_hub"]
    logbook.edit.confirm_one_hub(inspection.id)
    assert results(logbook) == {"T1": "nothing_found"}


@pytest.mark.parametrize("is_delivered", [True, False])
@pytest.mark.parametrize("named_s, earlier", [(34, None), (34, "T0"), (80, "T0")])
def test_a_defect_raised_before_the_inspection_was_named_keeps_it_from_green(
    logbook, named_s, earlier, is_delivered
):
    if earlier:
        logbook.start_inspection(earlier, NOON)
    hear(
        logbook,
        [
            *flying("a", 0, 10, track_id=7),
            *flying("a", 10, 30, ("no_hub",), track_id=None),
            *flying("a", 30, 32),
        ],
    )
    hear(logbook, [finding("a", 1, 31)] * is_delivered + flying("a", 32, named_s, findings=1))
    logbook.start_inspection("T1", NOON + named_s)
    hear(
        logbook,
        [*flying("a", named_s, 90, findings=1), *looks_round("a", 85, findings=1), *stopped("a", 90, 1)],
    )
    assert results(logbook)["T1"] == ("findings_to_review" if is_delivered else "findings_missing")


def test_the_last_turbine_still_in_view_neither_helps_nor_hinders(logbook):
    logbook.start_inspection("T1", NOON)
    hear(logbook, [*SOUND, finding("a", 1, 5)])
    logbook.start_inspection("T2", NOON + 10)
    hear(logbook, [*flying("a", 10, 18, findings=1), *flying("a", 18, 40, ("no_hub",), 1, track_id=None)])
    hear(
        logbook, [*flying("a", 40, 50, findings=1, track_id=2), *looks_round("a", 42, findings=1, track_id=2)]
    )
    hear(logbook, stopped("a", 50, 1))
    assert results(logbook) == {"T1": "findings_to_review", "T2": "nothing_found"}


def test_a_smaller_hub_in_a_photo_does_not_count(tmp_path):
    with Logbook.of([card(tmp_path / "T1", orbit("a", track_id=1))]) as logbook:
        assert results(logbook) == {"T1": "could_not_inspect"}


def test_dark_far_and_hub_free_turbines_each_get_a_row_that_says_why(tmp_path):
    flags = (), ("underexposed",), ("too_small",), ("no_hub",)
    files = [one for at, flag in enumerate(flags) for one in orbit(f"{at}_", spot(400 * at), flags=flag)]
    with Logbook.of([card(tmp_path / "farm", files)]) as logbook:
        reasons = [[one.text.partition(".")[0] for one in row.shortfalls] for row in logbook.inspections()]
    assert reasons == [[], ["Too dark"], ["Hub too small"], ["No hub in view"]]


def test_an_unfinished_file_keeps_only_its_own_turbine_from_green(tmp_path):
    files = [one for at in range(4) for one in orbit(f"{at}_", spot(400 * at))]
    files += [photo("0_late.jpg", pose=aimed(SITE), state="waiting"), photo("3_torn.jpg", state="failed")]
    with Logbook.of([card(tmp_path / "farm", files)]) as logbook:
        assert list(map(causes, logbook.inspections())) == [["input"], [], [], ["input"]]
        assert [one.path for one in logbook.problems()] == ["0_late.jpg", "3_torn.jpg"]

        files[-2] = photo("0_late.jpg", pose=aimed(SITE))
        logbook.add([card(tmp_path / "farm", files)])
        logbook.edit.set_aside(logbook.inspections()[3].shortfalls[0].input)
        assert set(results(logbook).values()) == {"nothing_found"}


def test_the_pilot_is_told_what_to_do_next(tmp_path):
    files = [photo("a.jpg", 5, mm_per_px=5.0), photo("b.jpg", -80, flags=("cut_off",))]
    with Logbook.of([card(tmp_path / "T1", files)]) as logbook:
        (inspection,) = logbook.inspections()
        assert (inspection.sides_seen, inspection.smallest_defect_mm) == (["front"], 60)
        assert inspection.advice == ["Left side not seen", "Zoom out on the right side"]
        logbook.set_requirements(Requirements(more_sides=("top",), smallest_defect_mm=20))
        assert logbook.inspections()[0].advice[::3] == ["Zoom in on the front", "Top not seen"]


@pytest.mark.parametrize("yaw, result", [(None, "nothing_found"), (0, "partly_inspected")])
def test_ticks_count_only_where_there_is_no_viewpoint(tmp_path, yaw, result):
    with Logbook.of([card(tmp_path / "T1", [photo("a.jpg", yaw)])]) as logbook:
        (inspection,) = logbook.inspections()
        assert (inspection.result, inspection.can_tick) == ("partly_inspected", yaw is None)
        for side in "front", "left", "right":
            logbook.edit.tick_side(inspection.id, side)
        assert results(logbook) == {"T1": result}


def test_dismissing_a_finding_does_not_make_up_for_a_side(tmp_path):
    with Logbook.of([card(tmp_path / "T1", [photo("a.jpg", 0, found())])]) as logbook:
        logbook.edit.set_verdict(logbook.defects(logbook.inspections()[0].id)[0].id, "dismissed")
        assert results(logbook) == {"T1": "partly_inspected"}


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_link_loses_a_damaged_hub_is_never_green(logbook, tmp_path, seed):
    """Each hub has its defect, if any, on one side, or finds it only on a last, closer look."""
    chance, raised, sent, truth = random.Random(seed), 0, [], {}
    for index in range(3):
        at_s, name, defect_at = 40 * index, f"T{index}", chance.choice([None, None, 0, 1, 2, 3])
        sent += [
            (at_s, name),
            *((one.sent_s, one) for one in flying("a", at_s, at_s + 20, ("no_hub",), raised, None)),
        ]
        is_well_seen = True
        for step, yaw in enumerate((0, 90, -90, 0)):
            from_s, is_blurred = at_s + 20 + 5 * step, step < 3 and chance.random() < 0.1
            messages = flying("a", from_s, from_s + 2, ("blurred",) * is_blurred, raised, index + 1)
            if step == defect_at and not is_blurred:
                raised += 1
                messages.append(replace(finding("a", raised, from_s + 2), track_id=index + 1))
            if not is_blurred and (step < 3 or is_well_seen):
                messages += looks_round("a", from_s + 2, [yaw], raised, track_id=index + 1)
            messages += flying("a", from_s + 2, from_s + 5, (), raised, index + 1)
            sent += [(one.sent_s, one) for one in messages]
            is_well_seen &= not is_blurred
        truth[name] = defect_at is not None, is_well_seen
    sent.append((120, stopped("a", 120, raised)[0]))

    outage_s = chance.uniform(1, 200)
    back_s, has_fetch = outage_s + chance.choice([3, 30, 999]), chance.random() < 0.7
    for at_s, event in sent:
        if isinstance(event, str):
            logbook.start_inspection(event, NOON + at_s)
        elif not outage_s <= at_s < back_s and (has_fetch or not isinstance(event, FindingMessage)):
            logbook.hear(event, NOON + at_s)
    logbook.save()
    with Logbook(tmp_path / "afresh.sqlite") as afresh:
        afresh.add([logbook.path])
        assert everything(afresh) == everything(logbook)
    for name, (is_damaged, is_well_seen) in truth.items():
        is_green = results(logbook)[name] == "nothing_found"
        assert not (is_damaged and is_green)
        assert is_green or is_damaged or not is_well_seen or outage_s < 121

"""No edit is lost, whatever happens to the station or the page. In Chromium."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.made_up.cards import card, found, listed, spot
from edge.ground.serving import ground_station
from edge.logbook.book import Logbook
from tests.ground.test_desk import click, shot


@pytest.fixture
def results(tmp_path):
    marks = [found(at=(620 + 62 * index, 320 + 62 * index), size=20) for index in range(12)]
    return card(tmp_path / "results", [shot("a.jpg", 1, *marks), shot("b.jpg", 2)])


@pytest.fixture
def station(results):
    """Each start is at the first one's address."""
    port = 0

    @contextmanager
    def start(folder=results):
        nonlocal port
        with ground_station(
            folder, port=port, farm=[listed(f"T{one}", spot(500 * one)) for one in (1, 2)]
        ) as started:
            port = urlsplit(started.url).port
            yield started

    return start


def begin_review(page, url):
    page.goto(url)
    click(page, "12 to review")
    expect(page.locator("#position")).to_contain_text("1 of")


def verdicts(results):
    with Logbook.of([results]) as logbook:
        found = [one.verdict for each in logbook.inspections() for one in logbook.defects(each.id)]
    return found.count("confirmed"), found.count("dismissed")


@pytest.mark.parametrize("reloads", [False, True])
def test_ten_verdicts_given_while_the_station_is_stopped_are_all_saved(
    page, station, results, tmp_path, reloads
):
    with station() as first:
        begin_review(page, first.url)
    page.keyboard.type("ccdddcdddd")
    expect(page.locator("#waiting")).to_contain_text("10 changes waiting")
    expect(page.locator("#position")).to_contain_text("11 of")
    expect(page.locator(".entry[data-verdict=dismissed]")).to_have_count(7)
    page.keyboard.type("cz")
    expect(page.locator(".entry[data-verdict=confirmed]")).to_have_count(3)
    if reloads:
        page.goto("data:,")
        with station(card(tmp_path / "another farm", [shot("c.jpg", 1)])):
            page.goto(first.url)
            expect(page.locator("#elsewhere")).to_contain_text(
                f"12 changes waiting for the logbook in {results}"
            )
            page.goto("data:,")
    with station():
        if reloads:
            page.goto(first.url)
        expect(page.locator("#news")).to_have_text("2 to review")
        expect(page.locator("#messages")).to_be_empty()
    assert verdicts(results) == (3, 7)


def test_an_edit_whose_answer_is_lost_is_made_once(page, station):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    with station() as started:
        logbook = started.api.logbook
        begin_review(page, started.url)
        page.route("**/verdict?*", lose_the_answer)
        page.keyboard.press("c")
        expect(page.locator("#waiting")).to_contain_text("1 change waiting")
        (defect,) = (
            one for one in logbook.defects(logbook.inspections()[0].id) if one.verdict == "confirmed"
        )
        logbook.edit.set_verdict(defect.id, "dismissed")  # On another screen, meanwhile.
        page.unroute_all(behavior="wait")
        expect(page.locator("#messages")).to_be_empty()
        assert [one.verdict for one in logbook.log(defect)] == ["confirmed", "dismissed"]


def test_a_refused_edit_is_told_until_it_goes_through_and_holds_no_other_up(page, station, results):
    with station() as started:
        begin_review(page, started.url)
        page.route("**/verdict?*", lambda route: route.fulfill(status=409, body="No such finding."), times=1)
        page.keyboard.type("cd")
        expect(page.locator("#news")).to_have_text("11 to review")
        page.reload()
        expect(page.locator(".refused")).to_contain_text("Not saved: a change to T1-0")
        click(page, "Try again")
        expect(page.locator("#news")).to_have_text("10 to review")
        expect(page.locator("#messages")).to_be_empty()
    assert verdicts(results) == (1, 1)


def test_not_saved_goes_once_the_pilots_save_is_through(page, url):
    page.goto(url)
    page.route("**/visit", lambda route: route.abort(), times=1)
    page.locator("#next-visit input").fill("T1")
    page.keyboard.press("Enter")
    expect(page.locator("#messages")).to_contain_text("Not saved")
    page.keyboard.press("Enter")
    expect(page.locator("#current")).to_have_text("T1")
    expect(page.locator("#messages")).to_be_empty()

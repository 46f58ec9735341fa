"""The whole station, on the real link."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from benchmarks.made_up.aircraft import Aircraft, crack
from benchmarks.made_up.cards import SITE, card, orbit
from benchmarks.made_up.messages import finding, health, mask, preview, record
from edge.errors import HubwatchError
from edge.ground.serving import ground_station
from edge.link.keys import add_station
from edge.logbook.book import Logbook
from edge.vision.finding import View, ViewFlag
from tests.ground.asking import act, findings_by_inspection, listed_inspections, page_state, until
from tests.link.rig import free_address
from tests.link.tunnel import REQUESTS, Tunnel
from tests.needs import need

EDGE = [sys.executable, "-m", "edge"]


@contextmanager
def edge_ground(*arguments):
    with subprocess.Popen(
        [*EDGE, "ground", *arguments, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


def wait_for_video(url):
    until(lambda: page_state(url)["banner"]["level"] == "good")


def test_a_killed_station_keeps_its_verdicts_and_gets_each_finding_once(address, journal, tmp_path):
    arguments = address, "--logbook", tmp_path / "ground"
    with Aircraft(address, journal) as aircraft:
        with edge_ground(*arguments) as (process, url):
            wait_for_video(url)
            act(url, "visit", name="T1")
            wait_for_video(url)
            ids = [aircraft.publisher.finding(crack()).id]
            until(lambda: findings_by_inspection(url))
            act(url, "verdict", defect_id=ids[0], verdict="confirmed")
            ids += [aircraft.publisher.finding(crack()).id for _ in range(20)]
        ids += [aircraft.publisher.finding(crack()).id for _ in range(5)]

    with edge_ground(*arguments) as (process, url):
        act(url, "visit", name="T2")
        with Aircraft(address, journal) as aircraft:  # after a change of battery
            wait_for_video(url)
            later = aircraft.publisher.finding(crack())
            until(lambda: not journal.undelivered)
        assert findings_by_inspection(url) == {"T2": [later.id], "T1": ids[::-1]}
        assert listed_inspections(url)[1]["findings"][-1]["verdict"] == "confirmed"
        process.terminate()
        assert process.wait(30) == 0

    command = [*EDGE, "report", tmp_path / "ground", tmp_path / "aircraft", "--out", tmp_path / "day.html"]
    printed = subprocess.check_output(command, text=True)
    assert "T1: findings confirmed" in printed and "T2: findings to review" in printed


def test_a_record_replays_and_adds_its_findings_once(tmp_path):
    frame = mask("a", 5.0)
    record(tmp_path / "run" / "000000", [health("a", 5), frame, preview(frame), finding("a", 1, 5.2)])
    for _ in range(2):
        with ground_station(tmp_path / "run", tmp_path / "ground") as (url, *_):
            until(lambda: page_state(url)["banner"]["title"] == "Replay finished")
            assert findings_by_inspection(url) == {"Unnamed 1": ["a-1"]}
            assert page_state(url)["picture"]["outline"] == "M0 0 59 0 59 59 0 59Z"


def test_a_wrong_key_is_told_on_the_page(address, journal, tmp_path):
    aircraft_keys, _ = add_station(tmp_path / "ours", "ground")
    _, ground_keys = add_station(tmp_path / "theirs", "ground")
    with (
        Aircraft(address, journal, keys=aircraft_keys),
        ground_station(address, tmp_path / "ground", keys=ground_keys) as (url, *_),
    ):
        until(lambda: "Wrong key" in page_state(url)["banner"]["detail"])
        assert page_state(url)["banner"]["level"] == "alarm"


def test_a_closed_second_port_is_named_before_take_off(journal, tmp_path):
    near, far = free_address(), free_address()
    with Aircraft(far, journal) as aircraft, Tunnel(near, far) as tunnel:
        tunnel.hung, aircraft.view = {REQUESTS}, View((ViewFlag.NO_HUB,), None)
        with ground_station(near, tmp_path / "ground") as (url, *_):
            until(lambda: page_state(url)["banner"]["title"] == "FINDINGS CANNOT ARRIVE")
            state = page_state(url)
    assert f":{int(near.rpartition(':')[2]) + 100} too" in state["banner"]["detail"]
    assert [check["name"] for check in state["checks"] if not check["ok"]] == ["Findings", "Turbine"]


def test_the_desk_keeps_its_list_and_limits_for_the_report(tmp_path):
    results = card(tmp_path / "results", orbit("a", SITE))
    (farm := tmp_path / "farm.csv").write_text("name,lat,lon\nT1,55.5,8.25\nT2,55.6,8.25\n")
    options = "--turbines", farm, "--more-sides", "Top", "--smallest-defect-percent", "1"
    with edge_ground(results, *options) as (_, url):
        content = page_state(url, "turbines")["content"]
    (visit,) = content["visits"]
    assert (visit["name"], visit["fly_again"], content["not_flown"]) == ("T1", True, ["T2"])
    assert {"Top not seen.", "Zoom in on the front."} < {one["text"] for one in visit["shortfalls"]}
    with Logbook.of([results]) as logbook:
        assert [one.result for one in logbook.inspections()] == ["partly_inspected"]


def test_mistakes_at_start_say_what_to_do(url, address, tmp_path):
    port = int(url.rstrip("/").rpartition(":")[2])
    for source, folder, words in [
        (address, "ground", "another edge ground"),
        (address, "other", "--port"),
        (tmp_path / "nothing", "other", "no flight record"),
    ]:
        with pytest.raises(HubwatchError, match=words), ground_station(source, tmp_path / folder, port=port):
            pass


TABLET = """
import http.client, pathlib, sys, urllib.parse
from edge.ground.serving import ground_station
address, folder, mode = sys.argv[1:]
with ground_station(address, pathlib.Path(folder), tablet=mode == "tablet", port=8080) as station:
    urls = [station.url, *station.tablet_urls]
    for target in "/", "/?" + urllib.parse.urlsplit(urls[-1]).query:
        connection = http.client.HTTPConnection("192.0.2.1", 8080)
        try:
            connection.request("GET", target)
            print(connection.getresponse().status)
        except ConnectionRefusedError:
            print("closed")
    print(urllib.parse.urlsplit(urls[-1]).hostname)
"""


@pytest.mark.parametrize(
    "mode, expected", [("tablet", "403 303 192.0.2.1"), ("laptop", "closed closed 127.0.0.1")]
)
def test_only_the_tablet_option_reaches_the_network(address, tmp_path, mode, expected):
    isolated = ["unshare", "--map-root-user", "--net"]
    need(shutil.which("ip") and not subprocess.run([*isolated, "true"]).returncode, "network namespaces")
    set_up = 'ip link set lo up && ip address add 192.0.2.1/32 dev lo && exec "$@"'
    command = [*isolated, "sh", "-c", set_up, "sh", sys.executable, "-c", TABLET, address, tmp_path, mode]
    assert subprocess.check_output(command, text=True, timeout=120).split() == expected.split()

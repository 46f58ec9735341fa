"""The live page in Chromium, fed over the real link."""

import functools
import http.server
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.made_up.aircraft import crack
from benchmarks.made_up.cards import card, found, photo
from edge.ground.serving import ground_station
from edge.imaging.pose import Pose
from edge.link.messages import State
from edge.vision.finding import View, ViewFlag
from tests.ground.asking import listed_inspections, until

NOSE = 1.6, 0, 0
LISTEN_TO_TONES = """
    window.tones = [];
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function () { tones.push(this.type); start.call(this); };
"""
BRIGHTNESS_UNDER_OUTLINE = """() => {
    const image = document.querySelector("#preview"), box = document.querySelector("#outline").getBBox();
    if (image.hidden) return {};
    const canvas = new OffscreenCanvas(320, 180).getContext("2d");
    canvas.drawImage(image, 0, 0, 320, 180);
    return {[box.x]: canvas.getImageData(box.x + box.width / 2, box.y + box.height / 2, 1, 1).data[0]};
}"""


def start_inspection(page, name):
    page.get_by_label("Turbine's name").fill(name)
    page.get_by_role("button", name="Start inspection").click()
    expect(page.locator("#current")).to_have_text(name)


def fits_every_screen(page):
    for width, height in (768, 1024), (1024, 768), (390, 844), (1280, 720):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def tones(page, wave):
    return page.evaluate("tones").count(wave)


def test_a_pilot_from_not_ready_to_each_loss(page, address, aircraft, tmp_path):
    page.add_init_script(LISTEN_TO_TONES)
    with ground_station(address, tmp_path / "ground") as (url, _, _, api):
        api.logbook.add([card(tmp_path / "june", [photo("a.jpg", 0, found(NOSE), pose=Pose(utc_s=1.7e9))])])
        api.logbook.edit.rename(api.logbook.inspections()[0].id, "WTG 7")
        page.goto(url)
        expect(page.locator("#title")).to_have_text("Inspecting the hub")
        expect(page.locator("#ready")).to_contain_text("Not ready: turbine")
        start_inspection(page, "WTG 7")
        expect(page.locator("#ready")).to_have_text("All ready")
        expect(page.locator("#known")).to_contain_text("Spinner, at the tip of the nose")
        expect(page.locator("#next-step b")).to_have_text("Front not seen")
        aircraft.looks_at(0)
        expect(page.locator("#next-step b")).to_have_text("Left side not seen")
        page.set_viewport_size({"width": 375, "height": 600})
        for first in "#ready", "#next-step":
            expect(page.locator(first)).to_be_in_viewport(ratio=1)
        page.set_viewport_size({"width": 1280, "height": 720})
        expect(page.locator("#coverage [data-side=front]")).to_contain_text("✓ seen")

        seen = {}
        until(lambda: seen.update(page.evaluate(BRIGHTNESS_UNDER_OUTLINE)) or len(seen) >= 5)
        assert min(seen.values()) > 200, "an outline was drawn on another frame's picture"
        expect(page.locator("#roots")).to_be_visible()

        aircraft.publisher.finding(crack())
        until(lambda: tones(page, "sine") == 1)
        aircraft.view = View((ViewFlag.CUT_OFF, ViewFlag.TOO_SMALL), None)
        aircraft.health |= {"warnings": ("No GPU.",)}
        aircraft.sends_previews = False
        expect(page.locator("#title")).to_have_text("Hub cut off · Hub too small")
        expect(page.locator("#detail")).to_contain_text("Could not inspect. Centre it or zoom out. Move")
        expect(page.locator("#checks li:not(.ok)")).to_have_text("ComputerNo GPU.")
        expect(page.locator("#caption")).to_have_text("No preview: outline only")
        expect(page.locator("#preview")).to_be_hidden()
        fits_every_screen(page)

        alarms = tones(page, "square")
        page.get_by_label("Enlarge the evidence").first.click()
        aircraft.sends_video = False
        aircraft.health |= {"state": State.FROZEN_VIDEO, "detail": "The picture is frozen."}
        expect(page.locator("#detail")).to_have_text("The picture is frozen.")
        expect(page.locator("#viewer")).to_be_visible()
        assert tones(page, "square") > alarms
        page.get_by_role("button", name="Silence").click()  # It could not be clicked if it were covered.
        page.keyboard.press("Escape")
        expect(page.locator("#cover")).to_have_text("VIDEO LOST")

        alarms = tones(page, "square")
        aircraft.__exit__()
        expect(page.locator("#cover")).to_have_text("LINK LOST")
        expect(page.locator("#ready")).to_contain_text("Not ready: link, findings, video")
        expect(page.locator(".visit").first).to_contain_text("it may hold findings that are missing here")
        assert tones(page, "square") > alarms
    expect(page.locator("#cover")).to_have_text("GROUND STATION LOST")


def test_notes_and_evidence_outlast_another_screen_and_an_outage(page, address, aircraft, tmp_path):
    name, note = "<img src=x onerror=fail()> Ærø", "</p><script>fail()</script>"
    first, field = page.locator(".finding").last, page.locator(".finding").last.get_by_label("Note")

    def write_on_the_tablet(text):
        api.logbook.edit.set_note(key, text, api.logbook.defect(key).note_revision)

    with ground_station(address, tmp_path / "ground") as (url, _, _, api):
        page.goto(url)
        expect(page.locator("#title")).to_have_text("Inspecting the hub")
        page.get_by_label("Turbine's name").fill("WTG 1")
        page.get_by_role("button", name="Start inspection").dblclick()
        expect(page.locator("#current")).to_have_text("WTG 1")
        key = aircraft.publisher.finding(crack()).id
        field.click()
        write_on_the_tablet("deep")
        expect(field).to_have_value("deep")
        first.get_by_role("button", name="Confirm").click()
        expect(first.locator(".verdict")).to_have_text("confirmed")

        page.route("**/note", lambda route: route.abort())  # The laptop's Wi-Fi drops for a moment.
        page.route("**/evidence?*", lambda route: route.abort())
        field.fill(note)
        aircraft.publisher.finding(crack())
        write_on_the_tablet("very deep")
        page.unroute("**/note")
        expect(page.locator(".finding")).to_have_count(2)
        expect(field).to_be_focused()
        field.press("Enter")
        page.get_by_role("button", name="Keep both").click()
        expect(page.locator(".note[data-saved=no]")).to_have_count(0)
        assert api.logbook.defect(key).note == f"very deep\n{note}"
        page.get_by_label("New name").first.fill(name)
        page.get_by_role("button", name="Rename").first.click()
        expect(page.locator("#current")).to_have_text(name)
        expect(page.locator(".visit", has_text="WTG 1")).to_have_count(0)

    field.fill("typed in the outage")
    field.press("Enter")
    expect(page.locator("#messages")).to_contain_text("is not saved yet")
    page.unroute("**/evidence?*")
    with ground_station(address, tmp_path / "ground", port=urlsplit(url).port) as (_, _, _, api):
        expect(page.locator("#messages")).to_be_empty()
        assert api.logbook.defect(key).note == "typed in the outage"
        expect(page.locator(".finding img").first).to_have_js_property("naturalWidth", 64)
        page.reload()
        expect(page.locator("#current")).to_have_text(name)
        expect(page.locator(".verdict")).to_have_text(["to review", "confirmed"])


@pytest.fixture
def other_site(tmp_path):
    (tmp_path / "site").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_another_page_can_neither_act_nor_look(page, url, aircraft, other_site):
    finding = aircraft.publisher.finding(crack())
    until(lambda: any(visit["findings"] for visit in listed_inspections(url)))
    page.goto(other_site)
    reached = page.evaluate(
        """async ([url, id]) => {
            const body = JSON.stringify({defect_id: id, verdict: "dismissed"});
            await fetch(url + "verdict", {method: "POST", mode: "no-cors", body}).catch(() => {});
            const image = Object.assign(new Image(), {src: `${url}evidence?id=${id}`});
            const frame = Object.assign(document.createElement("iframe"), {src: url});
            document.body.append(frame);
            await new Promise((resolve) => (frame.onload = resolve));
            const looks = await Promise.allSettled([fetch(url + "state"), image.decode()]);
            return looks.map((one) => one.status);
        }""",
        [url, finding.id],
    )
    assert reached == ["rejected", "rejected"]
    assert page.frames[1].url != url
    assert listed_inspections(url)[0]["findings"][0]["verdict"] == "unreviewed"

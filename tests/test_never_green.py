"""Random flights through the real pipeline, publisher and logbook, on a made-up clock with drawn hubs.

A turbine with a plain defect is never green, and a sound one that was well seen is. With telemetry, no
finding lands on another turbine without a stated doubt.
"""

import math
import random
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace

import cv2
import msgspec
import numpy as np
import pytest

from benchmarks.made_up.cards import aimed, listed, spot
from edge.flight import path
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.imaging.pose import FILM_DIAGONAL_MM
from edge.link import publisher
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.messages import FindingMessage, HealthMessage, LookMessage
from edge.logbook.book import Logbook
from edge.logbook.entries import Requirements
from edge.version import __version__
from edge.vision.follower import Follower
from edge.vision.geometry import Viewpoint
from edge.vision.pipeline import Pipeline
from tests.vision.inspection.hubs import SKY, drawn_hub, drawn_pipeline

SEEDS = *range(10), 23, 50, 86, 116
"""The last four have a finding just before an inspection starts, or a second turbine in one visit."""
NOON = 1_800_000_000
SIZE, YAWS = (320, 180), (-90, 0, 90)
SIDE_S, BETWEEN_TURBINES_S = 2.5, 25
SPOILERS = {
    "good": lambda pixels: pixels,
    "smeared": lambda pixels: cv2.blur(pixels, (25, 1)),
    "hazy": lambda pixels: cv2.convertScaleAbs(pixels, alpha=0.25, beta=96),
    "washed out": lambda pixels: np.where(pixels[..., 2:] > 100, np.uint8(255), pixels),
    "dark": lambda pixels: pixels // 6,
    "thermal": lambda pixels: cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
    "no hub": lambda pixels: np.full_like(pixels, SKY),
}
TROUBLES = "view", "flicker", "glimpse", "overload", "heat", "outage", "kill", "no video"


@cache
def picture_of(view, is_damaged=False):
    pixels = drawn_hub(130, size=SIZE, spots=[(0.15, 0.1, 0.09)] * is_damaged)[0].pixels
    return PackedPicture(SPOILERS[view](pixels))


@dataclass
class Side:
    yaw: int
    is_damaged: bool
    trouble: str | None
    bad_view: str

    def view_at(self, elapsed_s, number):
        is_bad = {"view": True, "flicker": number % 4 > 0, "glimpse": elapsed_s > 0}.get(self.trouble)
        return picture_of(self.bad_view if is_bad else "good", self.is_damaged)


class Mission(ExitStack):
    """An aircraft, a station, and between them a link that drops all but findings, which wait."""

    def __init__(self, folder, monkeypatch, fps):
        super().__init__()
        self.folder, self.fps, self.now_s, self.frames = folder, fps, 100.0, 0
        self.is_linked, self.yaw, self._waiting, self._boots = True, 0, [], 0
        self.pose_at, self.fetched = lambda: None, (FindingMessage,)
        self.turbine, self.raised = None, {}
        """The one in view, and that of each finding."""
        self.logbook = self.enter_context(Logbook())
        self.logbook.set_requirements(Requirements(smallest_defect_share=0.15))  # Small pictures are quick.
        step = Follower.step

        def step_with_viewpoint(*arguments):
            hub = step(*arguments)
            return hub and replace(hub, viewpoint=Viewpoint(self.yaw, 0.0, 0.95))

        monkeypatch.setattr(Follower, "step", step_with_viewpoint)
        monkeypatch.setattr(Pipeline, "of", lambda _: drawn_pipeline())
        monkeypatch.setattr(path, "monotonic", lambda: self.now_s)
        monkeypatch.setattr(publisher, "time", SimpleNamespace(monotonic=lambda: self.now_s))
        monkeypatch.setattr(publisher, "TURN_S", 0.01)
        self.boot()

    def boot(self):
        """Whatever the last run had not published is gone."""
        self._boots += 1
        link = LinkConfig(publish=f"ipc://{self.folder}/{self._boots}")
        self.publisher = self.enter_context(publisher.Publisher(link, self.enter_context(Journal(None))))
        self._path = path.FlightPath(SimpleNamespace(runners={}), self.publisher, self._send)
        self._inspected_s = self._reported_s = 0.0
        self._restart = True

    def _send(self, message):
        if isinstance(message, FindingMessage):
            self.raised[message.id] = self.turbine
        if self.is_linked or isinstance(message, self.fetched):
            self._waiting.append(message)
        while self.is_linked and self._waiting:
            heard = self._waiting.pop(0)
            self.logbook.hear(heard, NOON + getattr(heard, "captured_s", heard.sent_s))

    def fly(self, seconds, view_at, trouble=None, fps=None):
        fps, started_s = fps or self.fps, self.now_s
        for number in range(round(seconds * fps)):
            if trouble != "no video":
                picture = view_at(self.now_s - started_s, number)
                self._path.mask(
                    Frame(self.frames, picture, self.now_s, restart=self._restart, pose=self.pose_at()),
                    trouble != "heat",
                )
            self._restart, self.frames = trouble == "no video", self.frames + 1
            if trouble == "kill" and number == 1:
                self.boot()
            if trouble != "heat" and self.now_s - self._inspected_s > (3 if trouble == "overload" else 0.19):
                self._inspected_s = self.now_s
                self._path.inspect()
            if self.now_s - self._reported_s >= 1:
                self._reported_s, state = self.now_s, "no_video" if trouble == "no video" else "running"
                self._send(self.publisher.health(HealthMessage(state=state, release=__version__)))
            self.now_s += 1 / fps

    def circle(self, sides, link_returns):
        for side in sides:
            self.yaw = side.yaw
            self.is_linked = side.trouble != "outage" and (self.is_linked or link_returns)
            self.fly(SIDE_S, side.view_at, side.trouble)
        self.is_linked |= link_returns
        self.fly(BETWEEN_TURBINES_S, lambda *_: picture_of("no hub"), fps=1)


def random_sides(rng):
    damaged_yaw, troubled_share = rng.choice([*YAWS, None, None]), rng.choice([0, 0.3, 0.9])
    return [
        Side(
            yaw,
            yaw == damaged_yaw,
            rng.choice(TROUBLES) if rng.random() < troubled_share * (1 + (yaw == damaged_yaw)) else None,
            rng.choice(list(SPOILERS)[1:]),
        )
        for yaw in YAWS
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_green_is_earned(seed, tmp_path, monkeypatch):
    rng, visits, well_seen = random.Random(seed), {}, set()
    link_returns = rng.random() < 0.7
    with Mission(tmp_path, monkeypatch, fps=rng.choice([1, 2, 5, 10])) as mission:
        for number in range(3):
            if not visits or rng.random() < 0.7:  # Otherwise the pilot forgets to name the next turbine.
                name = f"T{number}"
                mission.logbook.start_inspection(name, NOON + mission.now_s)
            sides = visits.setdefault(name, [])
            sides += (flown := random_sides(rng))
            mission.circle(flown, link_returns)
            well_seen.discard(name)
            if sides == flown and mission.is_linked and not any(side.trouble for side in sides):
                well_seen.add(name)
        if mission.is_linked:
            mission.logbook.start_inspection("", NOON + mission.now_s)
            mission.fly(2, lambda *_: picture_of("no hub"), fps=1)
        mission.logbook.save()
        inspections = {one.name: one for one in mission.logbook.inspections()}

    for name, sides in visits.items():
        result, why = inspections[name].result, (name, sides, inspections[name].shortfalls)
        if any(side.is_damaged for side in sides):
            assert result != "nothing_found", why
            assert result == "findings_to_review" or name not in well_seen, why
        elif name in well_seen and mission.is_linked:
            assert result == "nothing_found", why


@cache
def lit_from_above(is_damaged, roll):
    pixels = picture_of("good", is_damaged).pixels * np.linspace(1.1, 0.7, SIZE[1])[:, None, None]
    return PackedPicture(np.rot90(pixels, round(roll / 90)).astype(np.uint8, order="C"))


class Telemetry:
    """An aircraft's, with the faults of one day: a gimbal that is out, and a beam that misses."""

    def __init__(self, rng):
        self._rng, self._hub_m, self._wind = rng, rng.uniform(2.5, 6), rng.uniform(0, 360)
        self._yaw_error = rng.choice([0, 0, 40, -40, None])
        self._stray_share, self._has_heading = (
            rng.choice([0, 0.3]),
            self._yaw_error is None or rng.random() < 0.5,
        )

    def pose(self, place, yaw, range_m, roll):
        bearing, rng = math.remainder(self._wind + yaw, 360), self._rng
        gimbal = (0.0, 0.0, 0.0)
        if self._yaw_error is not None:
            gimbal = math.remainder(bearing + self._yaw_error + 180 * (roll == 180), 360), -5.0, roll
        return msgspec.structs.replace(
            aimed(place, bearing, range_m),
            **dict(zip(("gimbal_yaw", "gimbal_pitch", "gimbal_roll"), gimbal, strict=True)),
            aircraft_yaw=rng.gauss(bearing, 15) if self._has_heading else None,
            focal_35mm=FILM_DIAGONAL_MM * range_m / self._hub_m * 130 / math.hypot(*SIZE),
            range_m=range_m + (rng.random() < self._stray_share) * rng.uniform(60, 300),
        )


@pytest.mark.parametrize("seed", [*range(6), 16, 17, 20, 49, 60, 78])
def test_along_a_row_no_finding_lands_on_another_turbine_unsaid(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    apart_m, telemetry, has_list = 100 * 5 ** rng.random(), Telemetry(rng), rng.random() < 0.6
    row = {f"T{number}": spot(number * apart_m) for number in range(3)}
    damaged, well_seen, heard = set(), set(row), []
    with Mission(tmp_path, monkeypatch, fps=2) as mission:
        logbook, mission.fetched = (
            mission.logbook,
            rng.choice([(FindingMessage,), (FindingMessage, LookMessage)]),
        )
        logbook.set_farm([listed(name, place) for name, place in row.items() if has_list])
        for name, place in row.items():
            if rng.random() < 0.4:
                mission.now_s += 120
                mission.boot()
                mission.fly(2, lambda *_: picture_of("no hub"), fps=1)
            named_at = rng.choice([None, None, *YAWS])
            damaged_yaw, range_m = rng.choice([*YAWS, None, None]), rng.uniform(25, 60)
            mission.turbine, mission.is_linked = name, rng.random() < 0.7
            damaged |= {name} if damaged_yaw is not None else set()
            for yaw in YAWS:
                if yaw == named_at:
                    logbook.start_inspection(name, NOON + mission.now_s)
                # Upside down, the network takes one side for the other. The pilot has not gone round.
                roll = 180.0 if rng.random() < 0.1 + 0.3 * (yaw == damaged_yaw) else 0.0
                true_yaw = -yaw if roll else yaw
                picture = lit_from_above(true_yaw == damaged_yaw, roll)
                pose = telemetry.pose(place, true_yaw, range_m, roll)
                mission.yaw, mission.pose_at = yaw, lambda pose=pose: pose
                mission.fly(SIDE_S, lambda *_, picture=picture: picture)
                well_seen -= {name} if roll or not mission.is_linked else set()
                if mission.is_linked or LookMessage in mission.fetched:
                    heard.append((name, (mission.publisher.boot, mission.now_s - 1)))
            mission.pose_at, mission.is_linked = lambda: None, True
            mission.fly(apart_m / 15, lambda *_: picture_of("no hub"), fps=1)
        logbook.start_inspection("", NOON + mission.now_s)
        mission.fly(2, lambda *_: picture_of("no hub"), fps=1)
        logbook.save()
        inspections = [(name, logbook.inspection_at(*moment)) for name, moment in heard]
        inspections += [
            (name, logbook.inspection(logbook.defect(one).inspection)) for one, name in mission.raised.items()
        ]

    for name, inspection in inspections:
        shown = {other for other, one in inspections if one.id == inspection.id} | (
            {inspection.name} & row.keys()
        )
        if inspection.unreviewed:
            assert shown == {name} or inspection.doubts, (name, shown, inspection.name)
        if inspection.result == "nothing_found":
            assert shown == {name} and name not in damaged, (name, shown, inspection.name)
        elif name in well_seen - damaged:
            assert inspection.doubts, (name, inspection.shortfalls)

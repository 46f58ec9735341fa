"""The pilot's status line. tests/test_fly_round.py follows it to the controller."""

import pytest

from edge.errors import HubwatchError
from edge.flight.controller import Controller
from edge.flight.guidance import Guidance
from edge.imaging.aims import moved
from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.link.messages import FindingMessage, HealthMessage, LookMessage, MaskMessage
from edge.vision.finding import FindingKind, Look
from edge.vision.geometry import Viewpoint
from edge.vision.wording import KINDS_WORST_FIRST

HUB, SITE = Box(700, 300, 500, 500), Position(55.5, 8.25)
RUNNING = HealthMessage(state="running")


def aiming(east_m=0, bearing=0):
    return Pose(position=moved(SITE, east_m, 0), gimbal_yaw=bearing, range_m=40, focal_35mm=150)


class Pilot:
    def __init__(self):
        self.guidance, self.now_s = Guidance(), 100.0

    def see(self, yaw=0, pitch=0, after_s=0.5, **fields):
        self.now_s += after_s
        self.viewpoint = Viewpoint(yaw, pitch, 1)
        usual = {"hub_box": HUB, "track_id": 1, "smallest_defect_px": 10, "viewpoint": self.viewpoint}
        mask = MaskMessage(frame=1, width=1920, height=1080, sent_s=self.now_s, **usual | fields)
        self.guidance.hear(mask)
        return self.line()

    def look(self, ago_s=0, **fields):
        usual = {"smallest_defect_px": 10, "conclusive": True, "viewpoint": self.viewpoint}
        look = Look(track_id=1, hub_box=HUB, **usual | fields)
        self.guidance.hear(LookMessage(look=look, captured_s=self.now_s - ago_s))
        return self.line()

    def find(self, kind, ago_s=0):
        fields = {"score": 1, "box": HUB, "relative_size": 1, "frame": 1, "track_id": 1}
        self.guidance.hear(FindingMessage(kind=kind, captured_s=self.now_s - ago_s, **fields))
        return self.line()

    def line(self, health=RUNNING, faults=()):
        return self.guidance.line(health, list(faults), self.now_s)


def test_it_leads_round_the_hub_and_names_the_worst_kind():
    pilot = Pilot()
    assert pilot.see(0) == "View OK | no side done | hold on the front | 0 findings"
    assert pilot.look().startswith("View OK | front done | fly ")
    assert pilot.find("stain").endswith("| 1 finding (stain)")
    assert "| fly right to the left |" in pilot.see(170)
    assert "| fly lower |" in pilot.see(90, pitch=70)
    pilot.see(90), pilot.find("crack")
    assert pilot.look() == "View OK | front, left done | fly right | 2 findings (crack)"
    assert "| next: right |" in pilot.see(viewpoint=None)
    pilot.see(-90), pilot.find("broken_shell")
    assert pilot.look() == "View OK | sides done | 3 findings (broken shell)"
    assert set(KINDS_WORST_FIRST) == set(FindingKind)


def test_only_a_whole_finished_fine_and_level_look_earns_a_side():
    pilot = Pilot()
    assert pilot.see(flags=("cut_off",)).startswith("Hub cut off: centre it or zoom out |")
    rolled = Viewpoint(0, 0, 1, roll=90)
    assert pilot.see(viewpoint=rolled).startswith("Picture rolled")
    assert pilot.see(smallest_defect_px=None).startswith("INSPECTION PAUSED")
    for fault in {"flags": ("cut_off",)}, {"conclusive": False}, {"viewpoint": rolled}:
        assert "no side done" in pilot.look(**fault)
    assert "no side done | zoom in on the front" in pilot.look(smallest_defect_px=40)


@pytest.mark.parametrize(
    ("first", "then", "is_same"),
    [
        (aiming(), {"pose": aiming(), "track_id": 2, "after_s": 300}, True),
        (aiming(), {"pose": aiming(10, bearing=150)}, True),  # The gimbal's reading errs.
        (aiming(), {"pose": aiming(300), "track_id": 2, "after_s": 5}, False),
        (aiming(), {"pose": aiming(300)}, False),
        (aiming(), {"pose": aiming(bearing=180), "track_id": 2}, False),
        (aiming(), {"after_s": 20}, False),
        (None, {"track_id": 2, "after_s": 5}, True),
        (None, {"after_s": 20}, False),
    ],
)
def test_the_line_starts_afresh_at_another_turbine(first, then, is_same):
    pilot = Pilot()
    pilot.see(pose=first), pilot.look(), pilot.find("crack")
    line = pilot.see(**then)
    assert ("front done" in line, "crack" in line) == (is_same, is_same)


def test_late_results_stay_with_their_turbine_and_a_far_hub_is_not_called_done():
    pilot = Pilot()
    pilot.see(pose=aiming())
    pilot.see(pose=aiming(300), track_id=2)
    pilot.look(ago_s=0.5)
    assert pilot.find("crack", ago_s=0.5) == "View OK | no side done | hold on the front | 0 findings"
    assert "front done" in pilot.see(pose=aiming(), track_id=3, after_s=60)
    far = pilot.see(flags=("too_small",), track_id=4)
    assert far == "Hub too small: move closer or zoom in | last hub: front done | 1 finding (crack)"


def test_a_failure_comes_first_and_the_line_always_fits_the_window():
    pilot = Pilot()
    assert pilot.line(HealthMessage(state="starting")) == "STARTING | not inspecting"
    pilot.see()
    assert pilot.line(faults=["NOT RECORDING"]).startswith("NOT RECORDING | View OK")
    assert pilot.line(HealthMessage(state="frozen_video")).startswith("FROZEN VIDEO | not inspecting | last")
    line = pilot.line(HealthMessage(state="stopped", detail="ø\n" * 500), ["NOT RECORDING"] * 12)
    assert line.isascii() and line.isprintable() and len(line) < 255
    pilot.now_s += 3
    assert pilot.line().startswith("NO PICTURE | not inspecting")


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:5602", "udp://aircraft:5602", "udp://127.0.0.1:70000"])
def test_the_line_goes_to_this_computer_alone(address):
    with pytest.raises(HubwatchError, match="not the controller's address"):
        Controller(address)

"""Looks over a real link."""

from dataclasses import replace

import msgspec

from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.link.messages import FindingMessage, LookMessage, MaskMessage
from edge.link.subscriber import Subscriber
from edge.vision.finding import Look
from edge.vision.geometry import Place, Viewpoint
from tests.link.rig import HUB, PATIENCE_S, VIEW, collect, finding, finding_message, frame

POSE = Pose(position=Position(55.5, 8.25), range_m=20.0)


def look(yaw=0.0, conclusive=True):
    viewpoint = Viewpoint(yaw, 0.0, 0.9)
    return Look(
        track_id=7, hub_box=HUB.box, smallest_defect_px=9.0, conclusive=conclusive, viewpoint=viewpoint
    )


def test_a_look_counts_the_findings_before_it_and_all_carry_their_geometry(aircraft, address):
    posed, roots = replace(frame(), pose=POSE), replace(HUB, box=Box(130, 30, 81, 81))
    with Subscriber(address) as ground, aircraft() as air:
        assert air.wait_for_subscriber(PATIENCE_S)
        air.finding(finding().but(part="root", place=Place(0, 1, 0), look=look(), pose=POSE))
        air.look(look(), posed.captured_s, POSE)
        air.mask(posed, replace(HUB, roots=roots, viewpoint=look().viewpoint), VIEW)
        got = collect(ground, LookMessage | MaskMessage | FindingMessage, 3)
    found, looked, mask = sorted((one.message for one in got), key=lambda one: type(one).__name__)
    assert (found.part, found.place, found.look, found.pose) == ("root", Place(0, 1, 0), look(), POSE)
    assert (looked.look, looked.pose, looked.findings) == (look(), POSE, 1)
    assert (mask.viewpoint, mask.pose, mask.findings) == (look().viewpoint, POSE, 1)
    assert mask.pixels(mask.roots)[70, 170] and not mask.pixels(mask.roots)[70, 80]


def test_a_station_that_was_away_gets_each_side_once(aircraft, address):
    yaws = [float(yaw) for yaw in range(-150, 150, 15)]
    with aircraft() as air:
        for yaw in yaws:
            for one in look(yaw, conclusive=False), look(yaw), look(yaw + 1):
                air.look(one, 1.0)
        with Subscriber(address) as ground:
            fetched = collect(ground, LookMessage, len(yaws))
            assert air.wait_for_subscriber(PATIENCE_S)
            air.look(look(170.0), 1.0)
            fetched += collect(ground, LookMessage)
    assert [one.message.look.viewpoint.yaw for one in fetched] == [*yaws, 170.0]


def test_a_replayed_look_still_waits_for_a_finding_that_the_record_lost(aircraft):
    recorded = LookMessage(boot="old", look=look(), captured_s=1.0, sent_s=1.5, findings=2)
    with aircraft() as air:
        air.resend(finding_message("earlier", 1))
        air.resend(finding_message("old", 2))
        assert air.resend(recorded).findings == 3
        resent = air.resend(msgspec.structs.replace(recorded, findings=1))
    assert resent.findings == 2 and 0.49 < resent.sent_s - resent.captured_s < 0.51

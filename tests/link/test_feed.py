"""A real Publisher and Subscriber, on loopback."""

import json
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import zmq

from edge.errors import HubwatchError
from edge.link import address as addressing
from edge.link import inbox
from edge.link import publisher as publishing
from edge.link import subscriber as subscribing
from edge.link.address import parse_address
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, PreviewMessage, encode
from edge.link.requests import Status
from edge.link.subscriber import Subscriber
from edge.vision.mask import union
from tests.link.rig import HUB, PATIENCE_S, PICTURE, VIEW, collect, finding, frame, until


def test_a_mask_arrives_with_all_that_describes_it(aircraft, address):
    with Subscriber(address) as ground, aircraft(aircraft="m300-a") as air:
        assert air.wait_for_subscriber(PATIENCE_S)
        until(lambda: (air.mask(frame(), None, VIEW), collect(ground, MaskMessage)[0].fresh)[1])
        sent = air.mask(frame(12, age_s=5), HUB, VIEW)
        [received] = collect(ground, MaskMessage)
    mask = received.message
    assert mask == sent and (mask.aircraft, mask.boot) == ("m300-a", air.boot)
    assert (mask.frame, mask.track_id, mask.hub_box, mask.flags) == (12, 7, HUB.box, ("cut_off",))
    assert np.mean(mask.pixels() != union([HUB], PICTURE)) < 0.002
    assert received.age_s >= 4.999 and not received.fresh


def test_a_burst_and_the_last_messages_before_exit_all_arrive(aircraft, address, monkeypatch):
    monkeypatch.setattr(publishing, "CLOSE_S", PATIENCE_S)

    def fly():
        with aircraft() as air:
            assert air.wait_for_subscriber(PATIENCE_S)
            for index in range(3000):
                air.mask(frame(index), None, VIEW)
            air.finding(finding(1))

    with Subscriber(address) as ground, ThreadPoolExecutor() as pool:
        flight = pool.submit(fly)
        got = [received.message for received in collect(ground, MaskMessage | FindingMessage, 3001)]
        flight.result()
    assert [message.frame for message in got if isinstance(message, MaskMessage)] == list(range(3000))


def test_the_one_mask_of_an_aircraft_that_has_gone_is_not_held_back(aircraft, address, monkeypatch):
    monkeypatch.setattr(inbox, "CLOCK_WAIT_S", 10 * PATIENCE_S)
    with Subscriber(address) as ground:
        with aircraft() as air:
            assert air.wait_for_subscriber(PATIENCE_S)
            air.mask(frame(7), None, VIEW)
        [received] = collect(ground, MaskMessage)
    assert (received.message.frame, received.fresh) == (7, False)


def test_a_preview_carries_the_mask_of_its_own_frame(aircraft, address):
    with aircraft(preview_side=160) as air, Subscriber(address) as ground:
        air.preview(frame(3), air.mask(frame(3), HUB, VIEW))
        [received] = collect(ground, PreviewMessage, meanwhile=lambda: air.mask(frame(4), None, VIEW))
    assert (received.message.mask.frame, received.message.mask.hub_box) == (3, HUB.box)
    assert cv2.imdecode(np.frombuffer(received.message.jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (
        90,
        160,
        3,
    )


def test_findings_come_once_through_restarts_of_both_ends_and_a_late_join(aircraft, address, tmp_path):
    with aircraft(tmp_path) as air:
        made = [air.finding(finding(number)) for number in range(5)]
        with Subscriber(address) as ground:
            shown = [received.message for received in collect(ground, FindingMessage, 2)]
    with Subscriber(address, cursors={air.boot: 2}) as ground:
        for number in 5, 6:
            with aircraft(tmp_path) as air:
                made.append(air.finding(finding(number)))
                for received in collect(ground, FindingMessage, len(made) - len(shown)):
                    shown.append(received.message)
                    ground.confirm(received.message)
                health = HealthMessage(state="running")
                until(lambda: not air.health(health).undelivered_findings, lambda: ground.receive(0.05))  # noqa: B023
    assert [(f.id, f.evidence_jpeg) for f in sorted(shown, key=lambda f: f.frame)] == [
        (f.id, f"evidence {number}".encode()) for number, f in enumerate(made)
    ]


def test_without_a_disk_a_restart_reuses_no_id(aircraft, address):
    with Subscriber(address) as ground:
        ids = set()
        for _ in range(2):
            with aircraft() as air:
                assert not air.finding(finding()).saved
                ids.add(collect(ground, FindingMessage)[0].message.id)
    assert len(ids) == 2


def test_a_finding_that_was_only_seen_is_not_delivered(aircraft, address):
    with aircraft() as air, Subscriber(address) as ground:
        air.finding(finding(1))
        air.finding(finding(2))
        collect(ground, FindingMessage, 2)
        assert air.health(HealthMessage(state="running")).undelivered_findings == 2


def test_huge_evidence_is_reduced_until_it_can_be_fetched(aircraft, address):
    noise = np.random.default_rng(0).integers(0, 256, (1000, 1000, 3), np.uint8)
    with aircraft() as air, Subscriber(address) as ground:
        air.finding(finding(evidence=cv2.imencode(".jpg", noise)[1].tobytes()))
        evidence = collect(ground, FindingMessage)[0].message.evidence_jpeg
    assert cv2.imdecode(np.frombuffer(evidence, np.uint8), cv2.IMREAD_COLOR).shape == (500, 500, 3)


def test_a_replayed_message_belongs_to_the_new_boot_and_keeps_its_age(aircraft):
    with aircraft() as air:
        mask = air.mask(frame(age_s=2), HUB, VIEW)
        recorded = [mask, air.preview(frame(), mask), air.finding(finding())]
    with aircraft() as air:
        for old, new in zip(recorded, map(air.resend, recorded), strict=True):
            assert new.boot == air.boot != old.boot and new.captured_s > old.captured_s
            assert new.sent_s - new.captured_s >= old.sent_s - old.captured_s - 0.1


def test_a_stalled_subscriber_costs_the_other_nothing(aircraft, address, plain_socket, monkeypatch):
    monkeypatch.setitem(publishing.LOCAL_FEED, zmq.SNDHWM, 100)
    stalled = plain_socket(zmq.SUB)
    stalled.rcvhwm, stalled.rcvbuf = 1, 1024
    stalled.subscribe(b"")
    stalled.connect(address)
    with aircraft() as air, Subscriber(address) as ground:
        assert air.wait_for_subscriber(PATIENCE_S)
        collect(ground, MaskMessage, meanwhile=lambda: air.mask(frame(), None, VIEW))
        until(lambda: (air.mask(frame(), None, VIEW), stalled.poll(10))[1])
        for _ in range(20):  # More than the stalled one's queue and buffers hold.
            for _ in range(20):
                last = air.health(HealthMessage(state="running", detail="x" * 50_000))
            assert collect(ground, HealthMessage, 20)[-1].message.seq == last.seq


def test_beyond_loopback_a_backlog_is_dropped_rather_than_queued(
    aircraft, address, plain_socket, monkeypatch
):
    monkeypatch.setattr(addressing, "_is_loopback", lambda host: False)
    slow = plain_socket(zmq.SUB)
    slow.rcvhwm, slow.rcvbuf = 1, 1024
    slow.subscribe(b"")
    slow.connect(address)
    with aircraft(open=True) as air, Subscriber(address, open=True) as ground:
        until(lambda: (air.mask(frame(0), HUB, VIEW), slow.poll(50))[1])
        for _ in range(300):
            air.mask(frame(0), HUB, VIEW)
            ground.receive(0.001)
        backlog = 0
        while (
            until(lambda: (air.mask(frame(1), HUB, VIEW), slow.poll(50))[1]) and not slow.recv_json()["frame"]
        ):
            backlog += 1
        assert backlog < 150
        air.finding(finding())
        collect(ground, FindingMessage)


def test_evidence_that_is_slow_to_come_is_asked_for_once(address, plain_socket, monkeypatch):
    monkeypatch.setattr(subscribing, "PATIENCE_S", 0.05)
    router, asks = plain_socket(zmq.ROUTER), []
    router.bind(parse_address(address).requests)

    def turn():
        ground.receive(0.05)
        while router.poll(0):
            *envelope, data = router.recv_multipart()
            asks.append(json.loads(data)["ask"])
            if asks[-1] != "finding":
                router.send_multipart([*envelope, encode(Status(boot="a", findings={"a": 1}))])

    with Subscriber(address) as ground:
        until(lambda: "finding" in asks, turn)
        for _ in range(8):
            turn()
    assert asks.count("finding") == 1


def test_bad_requests_harm_nothing(aircraft, address, plain_socket):
    with aircraft() as air:
        asker, shouter = plain_socket(zmq.REQ), plain_socket(zmq.DEALER)
        for socket in asker, shouter:
            socket.connect(parse_address(address).requests)
        shouter.send(bytes(5_000_000))
        for data in b"", b"\xff", b'{"ask":"finding","after":-1}', b'{"ask":"dance"}', b"[" * 9000:
            asker.send(data)
            assert asker.recv_json()["topic"] == "status"
        air.finding(finding())
        with Subscriber(address) as ground:
            collect(ground, FindingMessage)


def test_the_subscriber_outlives_malformed_and_oversized_messages(address, plain_socket, monkeypatch):
    feed = plain_socket(zmq.XPUB)
    feed.xpub_verbose = True
    feed.bind(address)
    good = encode(MaskMessage(frame=1, width=9, height=9))
    with Subscriber(address) as ground:
        feed.recv()
        for data in b"\xff", good.replace(b":9", b":900000"), b'{"topic":"gimbal"}', good:
            feed.send(data)
        [received] = collect(ground, MaskMessage)
        assert ground.rejected == 2 and received.age_s is None and not received.fresh
        feed.send(bytes(5_000_000))
        collect(ground, MaskMessage, meanwhile=lambda: feed.send(good))

        monkeypatch.setattr(subscribing, "PATIENCE_S", 0.2)
        assert "Findings cannot be fetched" in until(
            lambda: ground.problem, lambda: (feed.send(good), ground.receive(0.05))
        )
        feed.send_json(json.loads(good) | {"format": 2})
        until(lambda: "upgrade" in (ground.problem or ""), lambda: ground.receive(0.05))


def test_a_port_in_use_is_one_clear_line(aircraft):
    with aircraft(), pytest.raises(HubwatchError, match="Address already in use"), aircraft():
        pass

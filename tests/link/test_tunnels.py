"""Connections that stay open and pass nothing."""

import socket
from contextlib import suppress

import pytest

from edge.link import channel, responder
from edge.link import subscriber as subscribing
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage
from edge.link.subscriber import Subscriber
from tests.link.rig import VIEW, collect, finding, frame, free_address, until
from tests.link.tunnel import FEED, REQUESTS, Tunnel


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(subscribing, "PATIENCE_S", 0.4)
    monkeypatch.setattr(subscribing, "PICTURE_PATIENCE_S", 0.4)
    monkeypatch.setattr(channel, "HANDSHAKE_S", 0.5)
    monkeypatch.setattr(responder, "LOST_S", 1.5)


def fly(air):
    air.health(HealthMessage(state="running"))
    air.mask(frame(), None, VIEW)


@pytest.mark.parametrize(
    ("ports", "connect"), [({FEED, REQUESTS}, False), ({FEED}, False), ({FEED, REQUESTS}, True)]
)
def test_the_end_that_dialled_dials_again(aircraft, address, ports, connect):
    station = free_address()

    def step():
        fly(air)
        while ground.receive(0.05):
            assert "key" not in (ground.problem or "")

    with (
        Tunnel(*((address, station) if connect else (station, address))) as tunnel,
        aircraft(connect=connect) as air,
        Subscriber(station, bind=connect) as ground,
    ):
        collect(ground, MaskMessage, meanwhile=lambda: fly(air))
        until(lambda: ground.can_fetch, step)
        tunnel.hung = ports
        until(lambda: tunnel.hung_connections >= 2 * len(ports), step)
        air.finding(finding())
        tunnel.hung = set()
        collect(ground, FindingMessage, meanwhile=lambda: fly(air))
        collect(ground, MaskMessage, meanwhile=lambda: air.mask(frame(), None, VIEW))


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_second_port_that_does_not_answer_is_named_while_masks_still_come(
    aircraft, address, from_the_start
):
    station = free_address()

    def step():
        collect(ground, MaskMessage, meanwhile=lambda: air.mask(frame(), None, VIEW))

    with Tunnel(station, address) as tunnel, aircraft() as air:
        tunnel.hung = {REQUESTS} if from_the_start else set()
        with Subscriber(station) as ground:
            assert not ground.can_fetch
            until(lambda: from_the_start or ground.can_fetch, step)
            tunnel.hung = {REQUESTS}
            assert "Findings cannot be fetched" in until(lambda: ground.problem, step)
            assert not ground.can_fetch
            tunnel.hung = set()
            until(lambda: ground.can_fetch and not ground.problem, step)


def test_a_relay_that_hangs_up_is_not_blamed_on_the_keys():
    address = free_address()

    def hang_up():
        with suppress(TimeoutError):
            relay.accept()[0].close()
        ground.receive(0.02)

    with (
        socket.create_server(("127.0.0.1", int(address.rpartition(":")[2]))) as relay,
        Subscriber(address) as ground,
    ):
        relay.settimeout(0.02)
        until(lambda: ground.problem, hang_up)
        assert "relay" in ground.problem and "key" not in ground.problem

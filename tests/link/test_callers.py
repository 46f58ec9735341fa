"""Two aircraft that call one station."""

import pytest

from edge.link.callers import HANDOVER_S, RESTART_S, Callers
from edge.link.messages import FindingMessage, Header, HealthMessage, MaskMessage
from edge.link.subscriber import Subscriber
from tests.link.rig import HUB, VIEW, collect, finding, frame, until


@pytest.mark.parametrize("second_name", ["bravo", "alpha"])
def test_the_first_is_served_in_full_and_the_second_is_named(aircraft, address, second_name):
    heard = []

    def step():
        for air in first, second:
            air.preview(frame(), air.mask(frame(), HUB, VIEW))
        while received := ground.receive(0.02):
            heard.append(received.message)
            if isinstance(received.message, FindingMessage):
                ground.confirm(received.message)

    def undelivered(air):
        return air.health(HealthMessage(state="running")).undelivered_findings

    with Subscriber(address, bind=True) as ground, aircraft(connect=True, aircraft="alpha") as first:
        collect(ground, MaskMessage, meanwhile=lambda: first.mask(frame(), None, VIEW))
        with aircraft(connect=True, aircraft=second_name) as second:
            until(lambda: ground.other_aircraft == (second_name,), step)
            made = [(first.finding(finding(n)).id, second.finding(finding(n)))[0] for n in range(10)]
            until(lambda: not undelivered(first) and ground.other_aircraft, step)
            assert f"second aircraft ({second_name})" in ground.problem and "another port" in ground.problem
            assert ground.can_fetch and undelivered(second) == 10
    assert [message.id for message in heard if isinstance(message, FindingMessage)] == made
    assert {message.boot for message in heard} == {first.boot}


def test_a_restart_is_not_a_second_aircraft_even_while_the_old_connection_lingers():
    callers = Callers()
    assert callers.admit(Header(aircraft="alpha", boot="a"), 1, 0)
    assert callers.admit(Header(aircraft="alpha", boot="b"), 1, 0.1)
    assert not callers.admit(Header(aircraft="alpha", boot="c"), 2, 0.2) and not callers.problem(0.2)
    assert callers.admit(Header(aircraft="alpha", boot="c"), 2, 0.2 + RESTART_S)


def test_a_fade_does_not_hand_the_station_over_but_a_long_silence_does():
    callers, alpha, bravo = Callers(), Header(aircraft="alpha", boot="a"), Header(aircraft="bravo", boot="b")
    assert callers.admit(alpha, 1, 0)
    assert not callers.admit(bravo, 1, 10) and callers.unserved(10) == ("bravo",)
    assert callers.admit(alpha, 2, 11)
    assert callers.admit(bravo, 1, 11 + HANDOVER_S) and not callers.unserved(11 + HANDOVER_S)

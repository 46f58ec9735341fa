import random
from types import SimpleNamespace

import pytest

from edge.link import stamper
from edge.link.clock import AircraftClock
from edge.link.messages import Header, MaskMessage


@pytest.mark.parametrize("lead_s", [-90_000.0, 0.0, 1e7])
@pytest.mark.parametrize("rate", [1 - 1e-4, 1 + 1e-4])
def test_age_is_never_understated_and_stays_close_whatever_the_clocks_read(lead_s, rate):
    chance, clock = random.Random(0), AircraftClock()
    for second in range(2000):
        up_s, down_s = 0.03 + chance.expovariate(5), 0.03 + chance.expovariate(1)
        clock.replied(second, lead_s + rate * (second + up_s), second + up_s + down_s)
        now_s = second + up_s + down_s
        error_s = clock.age_s(lead_s + rate * (now_s - 2), now_s) - 2
        assert error_s > 0 and (second < 30 or error_s < 0.1)


def test_age_is_unknown_at_first_and_after_the_laptop_slept():
    clock = AircraftClock()
    assert clock.age_s(500, 10) is None
    clock.replied(10, 500, 10.1)
    assert not clock.disproved_by(501, 11.1)
    assert clock.disproved_by(900, 12)
    assert clock.age_s(899, 12) is None
    clock.replied(12, 901, 12.1)
    assert clock.age_s(899, 12) == pytest.approx(2)


@pytest.mark.parametrize("trusted", [True, False])
def test_utc_is_given_only_when_trusted(monkeypatch, trusted):
    monkeypatch.setattr(stamper, "utc_is_trusted", lambda: trusted)
    assert (stamper.Stamper("m300").header(MaskMessage, 5.0)["utc_s"] is not None) == trusted


@pytest.mark.parametrize("trusted", [False, True])
def test_gps_dates_messages_only_where_the_system_clock_cannot(monkeypatch, trusted):
    monkeypatch.setattr(stamper, "utc_is_trusted", lambda: trusted)
    gps = SimpleNamespace(utc_lead_s=None)
    stamps = stamper.Stamper("one", gps)
    assert (stamps.header(Header, 5.0)["utc_s"] is not None) == trusted
    gps.utc_lead_s = 4e9
    stamps.check_clock()
    assert (stamps.header(Header, 5.0)["utc_s"] == 4e9 + 5) != trusted

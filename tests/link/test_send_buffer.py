import pytest

from edge.link.send_buffer import LEAST_BYTES, SendBuffer


@pytest.mark.parametrize(
    ("kbit", "round_trip_s", "size"), [(2000, 0.06, LEAST_BYTES), (2000, 0.25, 16_000), (100, 0.25, 4375)]
)
def test_it_grows_for_a_long_round_trip_but_not_into_a_slow_radios_queue(kbit, round_trip_s, size):
    buffer = SendBuffer(-1)
    buffer.fit(round_trip_s)
    for _ in range(10):
        buffer.fit(max(round_trip_s, buffer.size / (kbit * 125)))
    assert buffer.size == size

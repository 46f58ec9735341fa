import pytest

from edge.imaging.pose import Position


def test_distance_crosses_the_date_line():
    assert Position(60, 179.999).distance_m(Position(60, -179.999)) == pytest.approx(111.2, abs=0.1)

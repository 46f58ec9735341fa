import tempfile

import pytest

from benchmarks.made_up.aircraft import Aircraft
from edge.ground.serving import ground_station
from edge.link.journal import Journal


@pytest.fixture
def address():
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        yield f"ipc://{folder}/link"


@pytest.fixture
def journal(tmp_path):
    with Journal(tmp_path / "aircraft" / "findings") as journal:
        yield journal


@pytest.fixture
def aircraft(address, journal):
    with Aircraft(address, journal) as aircraft:
        yield aircraft


@pytest.fixture
def url(address, tmp_path):
    with ground_station(address, tmp_path / "ground") as station:
        yield station.url

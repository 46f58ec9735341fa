import subprocess
import sys
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec

import pytest
import zmq

from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.keys import add_station
from edge.link.publisher import Publisher
from tests.link.rig import free_address
from tests.needs import need


@pytest.fixture
def address():
    return free_address()


@pytest.fixture
def aircraft(address):
    """Makes a Publisher at `address`, as a context manager."""

    @contextmanager
    def start(folder=None, **settings):
        with Journal(folder) as journal, Publisher(LinkConfig(publish=address, **settings), journal) as it:
            yield it

    return start


@pytest.fixture
def key_files(tmp_path):
    return add_station(tmp_path / "keys", "ground")


@pytest.fixture
def plain_socket():
    context, sockets = zmq.Context(), []

    def make(kind):
        sockets.append(context.socket(kind))
        sockets[-1].rcvtimeo = 60_000
        return sockets[-1]

    yield make
    context.destroy(0)


@pytest.fixture
def python():
    """Starts Python with these arguments, and ends it with the test."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            command = [sys.executable, "-u", *map(str, arguments)]
            process = stack.enter_context(subprocess.Popen(command, **{"stdout": subprocess.PIPE} | options))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture(scope="module")
def coco():
    need(find_spec("pycocotools"), "pycocotools")
    return import_module("pycocotools.mask")

"""Starts and stops a whole ground station: the logbook, the feed and the page."""

from __future__ import annotations

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from edge.errors import HubwatchError
from edge.flight.record.reader import read_record
from edge.flight.record.recorder import Recorder
from edge.ground.access import Access, network_addresses, stored_token
from edge.ground.feeds import follow_link, replay_record
from edge.ground.live import Banner
from edge.ground.server import PageServer
from edge.ground.station import Station
from edge.link.subscriber import Subscriber
from edge.logbook.book import Logbook
from edge.logbook.database import FILE_NAME

log = logging.getLogger(__name__)


@contextmanager
def ground_station(
    source: str | Path, folder: Path, *, port: int = 0, tablet: bool = False, turbine: str = "", **link: Any
) -> Iterator[list[str]]:
    """Serve the page for an endpoint, or a flight record's Path. `link` goes to the Subscriber.

    Gives the page's addresses: this computer's, then any for a tablet. Port 0 is a free one.
    `turbine` starts a visit of that name.
    """
    if isinstance(source, Path):
        next(read_record(source), None)  # What is not a record is refused before the page is up.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(closing(_claim(folder)))
        logbook = stack.enter_context(closing(Logbook(folder / FILE_NAME)))
        station = Station(logbook, replay=isinstance(source, Path))
        if turbine:
            station.start_visit(turbine)
        token = stored_token(folder) if tablet else None
        address = "0.0.0.0" if tablet else "127.0.0.1", port
        server = stack.enter_context(PageServer(address, station, Access(token)))

        if isinstance(source, Path):
            feed = partial(replay_record, source)
        else:
            subscriber = stack.enter_context(Subscriber(source, cursors=logbook.cursors(), **link))
            feed = partial(follow_link, subscriber, stack.enter_context(Recorder(folder / "flights")))
        stop = threading.Event()
        feeder = threading.Thread(target=_run_feed, args=(feed, station, stop), name="ground feed")
        feeder.start()
        stack.callback(feeder.join)
        stack.callback(stop.set)
        threading.Thread(target=server.serve_forever, args=(0.1,), name="ground page").start()
        stack.callback(server.shutdown)

        hosts, query = (
            ["127.0.0.1", *(network_addresses() if tablet else [])],
            f"?token={token}" if token else "",
        )
        yield [f"http://{host}:{server.server_address[1]}/{query}" for host in hosts]


def _claim(folder: Path) -> sqlite3.Connection:
    """SQLite's lock works on every system, and ends with its process."""
    try:
        lock = sqlite3.connect(folder / "lock", timeout=0)
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        cause = "another edge ground is using it" if "locked" in str(error) else error
        raise HubwatchError(
            f"Cannot keep a logbook in {folder}: {cause}. Choose a folder with --logbook."
        ) from error
    return lock


def _run_feed(
    feed: Callable[[Station, threading.Event], None], station: Station, stop: threading.Event
) -> None:
    try:
        feed(station, stop)
    except Exception as error:
        log.error("error: %s", error, exc_info=not isinstance(error, HubwatchError | OSError))
        station.ending = Banner("alarm", "GROUND STATION FAILED", f"Restart edge ground. {error}")

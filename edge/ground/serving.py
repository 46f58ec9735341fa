"""Starts and stops a whole ground station: the logbook, the feed and the page."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from edge.errors import HubwatchError
from edge.flight.record.recorder import Recorder
from edge.ground import DEFAULT_FOLDER
from edge.ground.access import Access, network_addresses, stored_token
from edge.ground.link_feed import follow_link
from edge.ground.page_api import PageApi
from edge.ground.replay import Replay
from edge.ground.server import PageServer
from edge.ground.station import Station
from edge.link.subscriber import Subscriber
from edge.locks import only_one
from edge.logbook.book import Logbook
from edge.logbook.entries import Turbine
from edge.logbook.importers.files import find_importables
from edge.logbook.importers.reviews import logbooks_above
from edge.logbook.storing.database import FILE_NAME


class GroundStation(NamedTuple):
    url: str
    tablet_urls: list[str]
    folder: Path
    api: PageApi


@contextmanager
def ground_station(
    source: str | Path,
    folder: Path | None = None,
    *,
    port: int = 0,
    tablet: bool = False,
    farm: Sequence[Turbine] | None = None,
    requirements: Mapping[str, Any] | None = None,
    **link: Any,
) -> Iterator[GroundStation]:
    """Serve the page for an endpoint, or for the Path of a flight record, of results or of a logbook.

    `folder` holds the logbook. Port 0 is a free one. `requirements` has the fields of Requirements that
    are to change, and `link` goes to the Subscriber.
    """
    desk = source if isinstance(source, Path) and _is_for_the_desk(source) else None
    if desk and desk.is_dir() and not folder:  # Or the review would split in two.
        folder = next((file.parent for file in logbooks_above(desk / FILE_NAME)), None)
    folder = folder or ((desk if desk.is_dir() else desk.parent) if desk else DEFAULT_FOLDER.expanduser())
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        refusal = f"another edge ground is using {folder}. Choose a folder with --logbook."
        stack.enter_context(only_one(folder, refusal))
        logbook = stack.enter_context(Logbook(folder / FILE_NAME))
        api, token = PageApi(logbook), stored_token(folder) if tablet else None
        address = "0.0.0.0" if tablet else "127.0.0.1", port
        server = stack.enter_context(PageServer(address, api, Access(token)))
        if farm is not None:
            logbook.set_farm(farm)
        if requirements:
            logbook.set_requirements(replace(logbook.requirements(), **requirements))

        if desk:
            logbook.add([desk])
        elif isinstance(source, Path):
            api.flight = Replay(logbook, source)
        else:
            api.flight, stop = Station(logbook), threading.Event()
            subscriber = stack.enter_context(Subscriber(source, cursors=logbook.cursors(), **link))
            feed = subscriber, stack.enter_context(Recorder(folder / "flights")), api.flight, stop
            feeder = threading.Thread(target=follow_link, args=feed, name="ground feed")
            feeder.start()
            stack.callback(feeder.join)
            stack.callback(stop.set)
        threading.Thread(target=server.serve_forever, args=(0.1,), name="ground page").start()
        stack.callback(server.shutdown)

        hosts = ["127.0.0.1", *(network_addresses() if tablet else [])]
        query = f"?token={token}" if token else ""
        own, *others = (f"http://{host}:{server.server_address[1]}/{query}" for host in hosts)
        yield GroundStation(own, others, folder, api)


def _is_for_the_desk(path: Path) -> bool:
    """Flight records alone are replayed."""
    found = find_importables(path) if path.exists() else None
    if not found:
        raise HubwatchError(
            f"There is no flight record, logbook or result of edge segment at {path}. "
            "For a card, run `edge segment CARD --out DIR` first, and give DIR."
        )
    return bool(found.results or found.logbooks or not found.segments)

"""Carries the link's messages to the station and its flight record."""

from __future__ import annotations

import logging
import threading

from edge.errors import HubwatchError
from edge.flight.record.recorder import Recorder
from edge.ground.live import Banner
from edge.ground.station import LinkStatus, Station
from edge.link.messages import FindingMessage
from edge.link.subscriber import Subscriber

log = logging.getLogger(__name__)

TURN_S = 0.1


def follow_link(subscriber: Subscriber, recorder: Recorder, station: Station, stop: threading.Event) -> None:
    unconfirmed: list[FindingMessage] = []
    try:
        while not stop.is_set():
            if received := subscriber.receive(TURN_S):
                station.hear(received.message, received.age_s)
                recorder.add(received.message)
                if isinstance(received.message, FindingMessage):
                    unconfirmed.append(received.message)
            # The aircraft may forget what is confirmed.
            while unconfirmed and station.all_saved:
                subscriber.confirm(unconfirmed.pop(0))
            station.link = LinkStatus(subscriber.problem, subscriber.can_fetch, subscriber.other_aircraft)
            station.record_problem = recorder.problem
    except Exception as error:
        log.error("error: %s", error, exc_info=not isinstance(error, HubwatchError | OSError))
        station.ending = Banner("alarm", "GROUND STATION FAILED", f"Restart edge ground. {error}")

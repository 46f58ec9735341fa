"""Listening for as long as the caller likes, with a word in the log whenever nothing can be heard."""

import logging
import time
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from edge.link.config import DEFAULT_ADDRESS
from edge.link.inbox import Received
from edge.link.messages import Message
from edge.link.subscriber import Subscriber

log = logging.getLogger(__name__)

SILENCE_NOTICE_S = 3.0


def listen(
    address: str = DEFAULT_ADDRESS,
    *,
    keys: str | PathLike[str] | None = None,
    bind: bool = False,
    open: bool = False,
    previews: bool = False,
) -> Iterator[Message]:
    """The aircraft's messages, through outages and restarts, until you stop taking them."""
    key_file = Path(keys).expanduser() if keys else None
    with Subscriber(address, bind=bind, keys=key_file, open=open, previews=previews) as link:
        for received in keep_receiving(link, address):
            yield received.message


def keep_receiving(link: Subscriber, address: str) -> Iterator[Received]:
    started_s, told = time.monotonic(), None
    while True:
        if received := link.receive(0.25):
            yield received
        silent = min(link.silence_s, time.monotonic() - started_s) > SILENCE_NOTICE_S
        notice = link.problem or (f"Waiting for the aircraft at {address}" if silent else None)
        if notice and notice != told:
            log.warning(notice)
        told = notice

"""Publishes a flight record's messages again, at their recorded pace."""

import logging
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty

from msgspec.structs import replace

from edge.errors import HubwatchError
from edge.flight.record.reader import find_segments, read_record, replay_times
from edge.flight.record.store import VIDEO
from edge.flight.stages import Endings, await_subscribers
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.messages import HealthMessage
from edge.link.publisher import Publisher
from edge.video.photo import list_photos

log = logging.getLogger(__name__)

NOT_LIVE = "This is the replay of a flight record."


def holds_only_messages(path: Path) -> bool:
    """A run that kept its H.264 is a video source like any other."""
    with suppress(OSError):  # A URL or a pipeline may be too long for a file's name.
        has_pictures = path.is_dir() and (any(path.glob(f"*{VIDEO}")) or list_photos(path))
        return path.exists() and not has_pictures and bool(find_segments(path))
    return False


def replay(record: Path, link: LinkConfig, endings: Endings) -> None:
    if not next(read_record(record), None):
        raise HubwatchError(f"{record} holds no message: it was cut off as it began.")
    with Journal(None) as journal, Publisher(link, journal) as publisher:
        log.info("Replaying the messages in %s on %s", record, link.publish)
        await_subscribers(publisher)
        started_s = time.monotonic()
        for position_s, message in replay_times(read_record(record)):
            with suppress(Empty):
                endings.get(timeout=max(0.0, started_s + position_s - time.monotonic()))
                return
            if isinstance(message, HealthMessage):
                message = replace(message, warnings=(NOT_LIVE, *message.warnings))
            publisher.resend(message)

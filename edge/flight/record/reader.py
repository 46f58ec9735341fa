"""Reads flight records back."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edge.errors import HubwatchError
from edge.flight.record.mcap_file import Entry, Hole, read_entries
from edge.flight.record.store import MESSAGES
from edge.link.messages import Message, UnknownTopic, decode

log = logging.getLogger(__name__)

LONGEST_PAUSE_S = 2.0


def find_segments(path: Path) -> list[Path]:
    """The MCAP files at or under `path`, in recorded order. Copies made by macOS come with ._ files."""
    candidates = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [one for one in candidates if one.suffix.lower() == MESSAGES and not one.name.startswith("._")]


@dataclass(frozen=True)
class RecordLoss:
    """A damaged stretch of a segment. It may have held findings."""

    segment: Path
    size_bytes: int
    before: Message | None
    after: Message | None
    """The whole messages on each side of it in that segment, if there are any."""

    def __str__(self) -> str:
        lost = f"{self.size_bytes:,} bytes"
        if self.before and self.after and self.before.boot == self.after.boot:
            lost += f", or {self.after.sent_s - self.before.sent_s:.1f} s of the flight,"
        return f"{self.segment} is damaged: {lost} could not be read. Copy it from the aircraft again."


def read_record(path: Path, on_loss: Callable[[RecordLoss], object] = log.warning) -> Iterator[Message]:
    """The messages of a segment, a run, or a folder of runs. A cut-off tail is passed over in silence."""
    segments = find_segments(path)
    if not segments:
        raise HubwatchError(f"There is no flight record at {path}. Give a folder that holds .mcap files.")
    for segment in segments:
        last, lost_bytes = None, 0
        for entry in read_entries(segment):
            if isinstance(entry, Hole):
                lost_bytes += entry.size_bytes
            elif message := _message_in(entry):
                if lost_bytes:
                    on_loss(RecordLoss(segment, lost_bytes, last, message))
                last, lost_bytes = message, 0
                yield message
        if lost_bytes:
            on_loss(RecordLoss(segment, lost_bytes, last, None))


def _message_in(entry: Entry) -> Message | None:
    if entry.schema_name.startswith("hubwatch.") or (not entry.topic and entry.data.startswith(b'{"topic":')):
        with suppress(UnknownTopic):
            return decode(entry.data)
    return None


def delays(messages: Iterable[Message]) -> Iterator[tuple[float, Message]]:
    """Each message, and how long to wait before showing it to keep the recorded pace."""
    due_s, boot, latest_s = time.monotonic(), None, 0.0
    for message in messages:
        if message.boot != boot:
            boot, latest_s = message.boot, message.sent_s
        due_s += min(max(0.0, message.sent_s - latest_s), LONGEST_PAUSE_S)
        latest_s = max(latest_s, message.sent_s)
        yield max(0.0, due_s - time.monotonic()), message

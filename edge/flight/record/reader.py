"""Reads flight records back."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from edge.errors import HubwatchError
from edge.flight.record.mcap_file import Entry, Hole, read_entries
from edge.flight.record.store import MESSAGES
from edge.link.messages import Message, Seconds, UnknownTopic, decode

log = logging.getLogger(__name__)

LONGEST_PAUSE_S = 2.0
CLOCK_TOPICS = "mask", "health"
"""They keep a replay's time. The others may have been fetched long after they were made."""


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


def read_record(
    path: Path, on_loss: Callable[[RecordLoss], object] = log.warning, topic: str = ""
) -> Iterator[Message]:
    """The messages of a segment, a run, or a folder of runs. A cut-off tail is passed over in silence."""
    segments = find_segments(path)
    if not segments:
        raise HubwatchError(f"There is no flight record at {path}. Give a folder that holds .mcap files.")
    for segment in segments:
        last, lost_bytes = None, 0
        for entry in read_entries(segment):
            if isinstance(entry, Hole):
                lost_bytes += entry.size_bytes
            elif message := _message_in(entry, topic):
                if lost_bytes:
                    on_loss(RecordLoss(segment, lost_bytes, last, message))
                last, lost_bytes = message, 0
                yield message
        if lost_bytes:
            on_loss(RecordLoss(segment, lost_bytes, last, None))


def _message_in(entry: Entry, topic: str) -> Message | None:
    if _holds_message(entry, topic):
        with suppress(UnknownTopic):
            return decode(entry.data)
    return None


def _holds_message(entry: Entry, topic: str = "") -> bool:
    """By its content, since a hole may have taken its channel's definition."""
    return entry.data.startswith(f'{{"topic":"{topic}'.encode())


class Stamp(msgspec.Struct):
    """As much of a message as places it in time."""

    topic: str
    boot: str
    sent_s: Seconds
    utc_s: Seconds | None = None


_STAMPS = msgspec.json.Decoder(Stamp)
Timed = TypeVar("Timed", bound=Message | Stamp)


def read_stamps(segment: Path) -> Iterator[Stamp]:
    """It takes under half the time of `read_record`, which checks every outline."""
    entries = (entry for entry in read_entries(segment) if isinstance(entry, Entry))
    return (decode(entry.data, _STAMPS) for entry in entries if _holds_message(entry))


def replay_times(messages: Iterable[Timed], position_s: float = 0.0) -> Iterator[tuple[float, Timed]]:
    """Each message with its time in a replay, in which a long silence is cut short."""
    boot, latest_s = None, 0.0
    for message in messages:
        if message.topic in CLOCK_TOPICS:
            if message.boot == boot:
                position_s += min(max(0.0, message.sent_s - latest_s), LONGEST_PAUSE_S)
                latest_s = max(latest_s, message.sent_s)
            else:
                position_s += 0.001
                boot, latest_s = message.boot, message.sent_s
        yield position_s, message

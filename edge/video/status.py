"""How a source is doing."""

from dataclasses import dataclass
from enum import Enum


class VideoState(str, Enum):
    CONNECTING = "connecting"
    PLAYING = "playing"
    DAMAGED = "damaged"
    """Video arrives, but the picture isn't whole yet after a join, a loss or a change of size."""
    ABSENT = "absent"
    CLOSED = "closed"
    STALLED = "stalled"
    RUBBISH = "rubbish"
    FROZEN = "frozen"
    ENDED = "ended"


@dataclass(frozen=True)
class VideoStatus:
    state: VideoState = VideoState.CONNECTING
    detail: str = ""
    """The state in words, without passwords."""
    decoder: str = ""
    width: int = 0
    height: int = 0
    decoded: int = 0
    dropped: int = 0
    """Good frames that a newer one replaced before they were taken, and those that were shed."""
    shed: int = 0
    """Frames that were never decoded, because the decoder had fallen behind."""
    warning: str | None = None
    """For a few seconds after that has happened."""
    damaged: int = 0
    reconnects: int = 0

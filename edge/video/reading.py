"""What every kind of source gives while it is being read."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import Enum, auto

from edge.errors import HubwatchError
from edge.imaging.picture import Picture
from edge.imaging.pose import Pose
from edge.video.passwords import redact

POLL_S = 0.1
"""How long a reader that can time out waits before it reports `NoPicture`."""
MAX_LIBRARY_LAG_S = 2.0


class Disconnected(HubwatchError):
    """The source can't be reached, or has broken off. A live one is tried again."""


class FellBehind(Disconnected):
    """A library that does its own decoding has a backlog, which only opening the source anew can shed."""

    @classmethod
    def check(cls, lag_s: float) -> None:
        if lag_s > MAX_LIBRARY_LAG_S:
            raise cls("this computer cannot decode the video as fast as it comes")


def reason_for(error: Disconnected | OSError) -> str:
    return redact(getattr(error, "strerror", None) or str(error))


@dataclass(frozen=True)
class Decoded:
    picture: Picture
    arrived_s: float
    decoder: str
    decode_ms: float = 0.0
    position_s: float = 0.0
    damaged: bool = False
    stands_alone: bool = False
    """A photo: it continues nothing."""
    pose: Pose | None = None
    """From the file's own tags."""
    shed_before: int = 0
    """Frames that came, but were skipped because the decoder had fallen behind."""
    quantiser: float | None = None


class NoPicture(Enum):
    """Why there is no picture yet."""

    SILENCE = auto()
    NOISE = auto()
    """Bytes came, which complete no frame."""
    JOINING = auto()
    """A frame came, which can't be decoded yet."""


Readings = Generator[Decoded | NoPicture, None, None]
Tap = Callable[[bytes], object]


@dataclass(frozen=True)
class Chunk:
    """Annex-B H.264, cut anywhere."""

    data: bytes
    ends_frame: bool = False
    after_loss: bool = False


Feed = Generator[Chunk | Decoded | NoPicture, None, None]
"""A source's output before H.264 is decoded; sources that do their own decoding give `Decoded`."""


@dataclass(frozen=True)
class Origin:
    """A source that has been understood, and can be opened any number of times."""

    name: str
    """Without passwords."""
    open: Callable[[], Feed]
    live: bool
    """It keeps its own time; otherwise it is a recording, played at its rate."""
    reopens: bool = False
    lossless: bool = False
    """Each picture waits to be taken."""
    first_frame_s: float = 0.0
    """How much longer than usual it may take to start."""

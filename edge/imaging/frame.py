"""A decoded picture and its place in the stream."""

from dataclasses import dataclass

from edge.imaging.picture import Picture
from edge.imaging.pose import Pose


@dataclass(frozen=True)
class Frame:
    index: int
    """Counts the source's frames from 0, dropped and damaged ones included."""
    picture: Picture
    captured_s: float
    """When it reached us, on the monotonic clock."""
    decode_ms: float = 0.0
    restart: bool = False
    """It doesn't continue the frame handed over before it (a cut, a new size, a gap): forget the hub."""
    position_s: float = 0.0
    """Its time in a file."""
    pose: Pose | None = None
    is_photo: bool = False
    """From a folder of photos, so it is inspected on its own."""
    quantiser: float | None = None
    """H.264's, from 0 to 51, over the last few frames. The higher it is, the less detail was kept."""

    @property
    def is_thermal(self) -> bool:
        """By its tags or telemetry. Its colours may tell too."""
        return bool(self.pose and self.pose.lens == "thermal")

"""What a checkpoint must say for its network to be built again."""

from typing import Literal

import msgspec


class Design(msgspec.Struct, frozen=True):
    size: Literal["edge", "paper"] = "edge"
    classes: tuple[str, ...] = ("background", "hub")
    find_size: tuple[int, int] = (512, 288)
    """(width, height) of the reduced frame that is searched."""
    follow_size: tuple[int, int] = (192, 192)
    """(width, height) of the window cut round a hub."""
    attention: bool = True
    """False leaves the hybrid attention module out."""
    guided: bool = True
    """False puts BiSeNet V2's own aggregation in place of the enhanced one."""
    geometry: bool = False
    """True also gives the blade roots and the hub's geometry, and reads the last mask. It takes renders."""
    track_size: tuple[int, int] = (128, 128)
    """(width, height) of the window in video, with `geometry`."""

    @property
    def input_shapes(self) -> dict[str, tuple[int, int, int]]:
        """Height, width and channels, by pass."""
        shapes = {"find": (*self.find_size[::-1], 3), "follow": (*self.follow_size[::-1], 3)}
        return shapes | ({"track": (*self.track_size[::-1], 4)} if self.geometry else {})

"""Where in a picture the networks look. Training cuts its windows by the same rules."""

from edge.imaging.box import Box

WINDOW_PER_HUB = 1.9
TRACK_WINDOW_PER_HUB = 1.6
MAX_WINDOW_PER_PICTURE = 1.25
MIN_WINDOW_PX = 24


def follow_window(hub: Box, picture: Box) -> Box:
    """A square round the hub, so that the network always sees a hub at about one size."""
    side = min(hub.long_side * WINDOW_PER_HUB, picture.long_side * MAX_WINDOW_PER_PICTURE)
    side = max(side, MIN_WINDOW_PX)
    return Box.around(hub.centre, side, side)


def track_window(hub: Box, picture: Box) -> Box:
    """A tighter square, for a hub whose last mask is known. It spends no pixels outside the picture."""
    side = max(min(round(hub.long_side * TRACK_WINDOW_PER_HUB), picture.long_side), MIN_WINDOW_PX)
    x, y, _, _ = Box.around(hub.centre, side, side)
    return Box(
        _within(x, side, picture.x, picture.width), _within(y, side, picture.y, picture.height), side, side
    )


def _within(start: int, side: int, first: int, length: int) -> int:
    return min(max(start, first), first + length - side) if side < length else first + (length - side) // 2


def whole_window(picture: Box, input_size: tuple[int, int]) -> Box:
    """The smallest window of the input's shape that holds the whole picture."""
    scale = max(picture.width / input_size[0], picture.height / input_size[1])
    return Box.around(picture.centre, max(1, input_size[0] * scale), max(1, input_size[1] * scale))


def tile_windows(picture: Box, input_size: tuple[int, int]) -> list[Box]:
    """Overlapping windows in which the picture's long side is as many pixels as the input's."""
    scale = picture.long_side / max(input_size)
    width, height = max(1, round(input_size[0] * scale)), max(1, round(input_size[1] * scale))
    return [
        Box(x, y, width, height)
        for y in _starts(picture.height, height)
        for x in _starts(picture.width, width)
    ]


def _starts(length: int, tile: int) -> list[int]:
    spare = length - tile
    if spare <= 0:
        return [spare // 2]
    steps = -(-spare * 4 // (tile * 3))
    return [spare * step // steps for step in range(steps + 1)]

"""What a rendered pixel shows."""

from enum import IntEnum


class Component(IntEnum):
    NONE = 0
    HUB = 1
    ROOT = 2
    """A blade, from its seam to half a diameter out."""
    BLADE = 3
    NACELLE = 4
    TOWER = 5
    INSIDE = 6
    """Machinery and frames, which no cut takes away. A survey calls it hub."""
    DEBRIS = 7
    """What hangs from a break. A survey calls it blade."""


SURVEYED = tuple(Component)[: Component.INSIDE]
"""Those that a survey can name."""
PLACE_LEVELS = 50
"""A place is stored in bytes, as 128 + PLACE_LEVELS for each hub radius."""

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


PLACE_LEVELS = 50
"""A place is stored in bytes, as 128 + PLACE_LEVELS for each hub radius."""

"""A rectangle of whole pixels."""

from __future__ import annotations

from typing import NamedTuple


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, centre: tuple[float, float], width: float, height: float) -> Box:
        return cls(round(centre[0] - width / 2), round(centre[1] - height / 2), round(width), round(height))

    @classmethod
    def enclosing(cls, boxes: list[Box]) -> Box:
        x, y = min(box.x for box in boxes), min(box.y for box in boxes)
        return cls(x, y, max(box.right for box in boxes) - x, max(box.bottom for box in boxes) - y)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def long_side(self) -> int:
        return max(self.width, self.height)

    @property
    def slices(self) -> tuple[slice, slice]:
        x, y, width, height = self
        return slice(y, y + height), slice(x, x + width)

    def grown(self, margin: int) -> Box:
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def intersect(self, other: Box) -> Box:
        """The common part; its area is 0 where there is none."""
        # It runs twenty times a frame, so it makes no calls.
        (x, y, width, height), (left, top, across, down) = self, other
        right = x + width if x + width < left + across else left + across
        bottom = y + height if y + height < top + down else top + down
        x, y = x if x > left else left, y if y > top else top
        return Box(x, y, right - x if right > x else 0, bottom - y if bottom > y else 0)

    def lies_in(self, other: Box) -> bool:
        return self.intersect(other) == self

    def iou(self, other: Box) -> float:
        common = self.intersect(other).area
        return common / (self.area + other.area - common) if common else 0.0

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that lies in the larger."""
        common = self.intersect(other).area
        return common / min(self.area, other.area) if common else 0.0

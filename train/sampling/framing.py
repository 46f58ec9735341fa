"""Where in a still a training window lies: where flight would put it, give or take."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from train.sampling.stills import Still, hub_points
from train.scenes.chance import Chance

WindowRule = Callable[[Box, Box], Box]
"""A window from the hub's box and the frame's."""


class Framing(NamedTuple):
    centre: tuple[float, float]
    side: float
    frame: Box
    """The part of the still that the camera saw. The rest is grey, as it is in flight."""


def round_hub(still: Still, rule: WindowRule, chance: Chance) -> Framing:
    frame = still.box
    # With no hub, the middle shows what may be taken for one: a nacelle's back, or a tower's foot.
    hub = still.hubs[0] if still.hubs else Box.around(frame.centre, frame.width / 3, frame.height / 3)
    if chance.odds(0.25):
        frame = _tight_frame(hub, chance).intersect(frame)
        hub = hub.intersect(frame)
    if chance.odds(0.15):
        hub = _part_of(hub, chance)
    # Most windows come from the last mask and fit well; the search's are rougher.
    return _roughly(rule(hub, frame), frame, 0.1 if chance.odds(0.7) else 0.28, chance)


def zoomed_in(still: Still, rule: WindowRule, chance: Chance) -> Framing:
    """A frame that the hub overfills, or that shows a sliver of it, or none."""
    box = still.box
    width = box.long_side * (chance.uniform(0.75, 1) if still.is_rendered else chance.log_uniform(0.22, 0.8))
    size = [width, width * chance.choice((0.56, 0.56, 0.67, 0.75, 1))][:: -1 if chance.odds(0.1) else 1]
    x, y = (chance.uniform(side / 2, length - side / 2) for side, length in zip(size, box[2:], strict=True))
    frame = Box.around((x, y), max(1, size[0]), max(1, size[1])).intersect(box)
    hub = Box(*cv2.boundingRect((still.coverage[frame.slices] > 127).view(np.uint8)))
    if hub.long_side < frame.long_side / 4 or chance.odds(0.25):
        return Framing(frame.centre, frame.long_side, frame)
    return _roughly(rule(hub._replace(x=hub.x + frame.x, y=hub.y + frame.y), frame), frame, 0.05, chance)


def on_bare_paint(still: Still, chance: Chance) -> Framing:
    """A frame so far zoomed in on the hub that often only the last mask can tell what it shows."""
    points = hub_points(still.coverage)
    if not len(points):
        return whole(still, chance)
    x, y = points[chance.randrange(len(points))]
    width = still.box.long_side * chance.log_uniform(0.12, 0.6)
    frame = Box.around((x, y), max(2, width), max(2, width * 0.56))
    return Framing(frame.centre, frame.long_side, frame)


def anywhere(still: Still, chance: Chance) -> Framing:
    """Mostly on the turbine or on something else bright, where false candidates come from."""
    box = still.box
    count, reach = chance.choice([2, 40, 40]), box.long_side // 25
    xs = np.array([chance.randrange(box.width) for _ in range(count)])
    ys = np.array([chance.randrange(box.height) for _ in range(count)])
    whiteness = still.pixels[ys, xs].min(1).astype(int)
    best = (whiteness - still.pixels[ys, (xs + reach) % box.width].min(1)).argmax()
    return Framing((float(xs[best]), float(ys[best])), box.long_side * chance.log_uniform(0.06, 0.7), box)


def whole(still: Still, chance: Chance) -> Framing:
    return Framing(still.box.centre, still.box.long_side * chance.uniform(0.7, 1.1), still.box)


def searched(still: Still, share: float, chance: Chance) -> Framing:
    """About `share` of the frame's width, mostly with a hub in it."""
    box = still.box
    side = box.long_side * share * chance.log_uniform(0.6, 1.5)
    x, y = (chance.uniform(side * 0.4, length - side * 0.4) for length in (box.width, box.height))
    if still.hubs and chance.odds(0.8):
        hub_x, hub_y = chance.choice(still.hubs).centre
        x, y = (
            min(max(value, hub - side * 0.45), hub + side * 0.45) for value, hub in ((x, hub_x), (y, hub_y))
        )
    return Framing((x, y), side, box)


def _roughly(window: Box, frame: Box, error: float, chance: Chance) -> Framing:
    x, y = (value + chance.gauss(0, error * 0.32) * window.width for value in window.centre)
    return Framing((x, y), window.width * math.exp(chance.gauss(0, error * 1.2)), frame)


def _part_of(hub: Box, chance: Chance) -> Box:
    """A window placed by half a hub must still show all of it, or the next look would never recover."""
    width, height = (max(1, round(length * chance.uniform(0.45, 1))) for length in hub[2:])
    x, y = chance.randint(0, max(0, hub.width - width)), chance.randint(0, max(0, hub.height - height))
    return Box(hub.x + x, hub.y + y, width, height)


def _tight_frame(hub: Box, chance: Chance) -> Box:
    """A frame whose edges come close to the hub or cut it off, as when the camera zooms in."""
    close = chance.choice([0.3, 0.9])
    left, top, right, bottom = (
        round(length * chance.uniform(-0.42, 0.5)) if chance.odds(close) else 4 * hub.long_side
        for length in (hub.width, hub.height) * 2
    )
    return Box(hub.x - left, hub.y - top, max(1, hub.width + left + right), max(1, hub.height + top + bottom))

"""Where in a still a training window lies: where flight would put it, give or take."""

import math
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from train.sampling.camera import log_uniform
from train.sampling.stills import Still, hub_points

WindowRule = Callable[[Box, Box], Box]
"""A window from the hub's box and the frame's."""


class Framing(NamedTuple):
    centre: tuple[float, float]
    side: float
    frame: Box
    """The part of the still that the camera saw. The rest is grey, as it is in flight."""


def round_hub(still: Still, rule: WindowRule, random: Random) -> Framing:
    frame = still.box
    # With no hub, the middle shows what may be taken for one: a nacelle's back, or a tower's foot.
    hub = still.hubs[0] if still.hubs else Box.around(frame.centre, frame.width / 3, frame.height / 3)
    if random.random() < 0.25:
        frame = _tight_frame(hub, random).intersect(frame)
        hub = hub.intersect(frame)
    if random.random() < 0.15:
        hub = _part_of(hub, random)
    # Most windows come from the last mask and fit well; the search's are rougher.
    return _roughly(rule(hub, frame), frame, 0.1 if random.random() < 0.7 else 0.28, random)


def zoomed_in(still: Still, rule: WindowRule, random: Random) -> Framing:
    """A frame that the hub overfills, or that shows a sliver of it, or none."""
    box = still.box
    width = box.long_side * (random.uniform(0.75, 1) if still.is_rendered else log_uniform(random, 0.22, 0.8))
    size = [width, width * random.choice((0.56, 0.56, 0.67, 0.75, 1))][:: -1 if random.random() < 0.1 else 1]
    x, y = (random.uniform(side / 2, length - side / 2) for side, length in zip(size, box[2:], strict=True))
    frame = Box.around((x, y), max(1, size[0]), max(1, size[1])).intersect(box)
    hub = Box(*cv2.boundingRect((still.coverage[frame.slices] > 127).view(np.uint8)))
    if hub.long_side < frame.long_side / 4 or random.random() < 0.25:
        return Framing(frame.centre, frame.long_side, frame)
    return _roughly(rule(hub._replace(x=hub.x + frame.x, y=hub.y + frame.y), frame), frame, 0.05, random)


def on_bare_paint(still: Still, random: Random) -> Framing:
    """A frame so far zoomed in on the hub that often only the last mask can tell what it shows."""
    points = hub_points(still.coverage)
    if not len(points):
        return whole(still, random)
    x, y = points[random.randrange(len(points))]
    width = still.box.long_side * log_uniform(random, 0.12, 0.6)
    frame = Box.around((x, y), max(2, width), max(2, width * 0.56))
    return Framing(frame.centre, frame.long_side, frame)


def anywhere(still: Still, random: Random) -> Framing:
    """Mostly on the turbine or on something else bright, where false candidates come from."""
    box = still.box
    count, reach = random.choice([2, 40, 40]), box.long_side // 25
    xs = np.array([random.randrange(box.width) for _ in range(count)])
    ys = np.array([random.randrange(box.height) for _ in range(count)])
    whiteness = still.pixels[ys, xs].min(1).astype(int)
    best = (whiteness - still.pixels[ys, (xs + reach) % box.width].min(1)).argmax()
    return Framing((float(xs[best]), float(ys[best])), box.long_side * log_uniform(random, 0.06, 0.7), box)


def whole(still: Still, random: Random) -> Framing:
    return Framing(still.box.centre, still.box.long_side * random.uniform(0.7, 1.1), still.box)


def searched(still: Still, share: float, random: Random) -> Framing:
    """About `share` of the frame's width, mostly with a hub in it."""
    box = still.box
    side = box.long_side * share * log_uniform(random, 0.6, 1.5)
    x, y = (random.uniform(side * 0.4, length - side * 0.4) for length in (box.width, box.height))
    if still.hubs and random.random() < 0.8:
        hub_x, hub_y = random.choice(still.hubs).centre
        x, y = (
            min(max(value, hub - side * 0.45), hub + side * 0.45) for value, hub in ((x, hub_x), (y, hub_y))
        )
    return Framing((x, y), side, box)


def _roughly(window: Box, frame: Box, error: float, random: Random) -> Framing:
    x, y = (value + random.gauss(0, error * 0.32) * window.width for value in window.centre)
    return Framing((x, y), window.width * math.exp(random.gauss(0, error * 1.2)), frame)


def _part_of(hub: Box, random: Random) -> Box:
    """A window placed by half a hub must still show all of it, or the next look would never recover."""
    width, height = (max(1, round(length * random.uniform(0.45, 1))) for length in hub[2:])
    x, y = random.randint(0, max(0, hub.width - width)), random.randint(0, max(0, hub.height - height))
    return Box(hub.x + x, hub.y + y, width, height)


def _tight_frame(hub: Box, random: Random) -> Box:
    """A frame whose edges come close to the hub or cut it off, as when the camera zooms in."""
    close = random.choice([0.3, 0.9])
    left, top, right, bottom = (
        round(length * random.uniform(-0.42, 0.5)) if random.random() < close else 4 * hub.long_side
        for length in (hub.width, hub.height) * 2
    )
    return Box(hub.x - left, hub.y - top, max(1, hub.width + left + right), max(1, hub.height + top + bottom))

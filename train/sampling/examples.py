"""One training example: a window like those that flight cuts, and the hub's share of each of its pixels."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import OUTSIDE_GREY, Pixels, resample
from edge.vision.windows import follow_window
from train.sampling.camera import degrade, log_uniform, recolour
from train.sampling.library import Library
from train.sampling.stills import Still


class Example(NamedTuple):
    pixels: Pixels
    coverage: Pixels
    parts: Pixels | None


class Framing(NamedTuple):
    centre: tuple[float, float]
    side: float
    frame: Box
    """The part of the still that the camera saw. The rest is grey, as it is in flight."""


def follow_example(library: Library, random: Random, side_px: int) -> Example:
    kind = random.random()
    if kind < 0.76:
        still = library.near(random)
        framing = _round_hub(still, random)
    elif kind < 0.84:  # Domes, silos and boats.
        still = library.background(random)
        framing = _anywhere(still, random)
    else:
        # The close look must also turn down false candidates, and take in a whole frame.
        still = library.wide(random)
        framing = _anywhere(still, random) if kind < 0.95 else _whole(still, random)
    return _photograph(still, framing, library, random, side_px, most_enlargement=6)


def find_example(library: Library, random: Random, side_px: int, frame_width_px: int) -> Example:
    still = library.wide(random)
    box = still.box
    side = box.long_side * side_px / frame_width_px * log_uniform(random, 0.6, 1.5)
    x, y = (random.uniform(side * 0.4, length - side * 0.4) for length in (box.width, box.height))
    if still.hubs and random.random() < 0.75:
        hub_x, hub_y = random.choice(still.hubs).centre
        x, y = (
            min(max(value, hub - side * 0.45), hub + side * 0.45) for value, hub in ((x, hub_x), (y, hub_y))
        )
    return _photograph(still, Framing((x, y), side, box), library, random, side_px, most_enlargement=1.6)


def _round_hub(still: Still, random: Random) -> Framing:
    if not still.hubs:
        return _anywhere(still, random)
    hub, frame = still.hubs[0], still.box
    if random.random() < 0.25:
        frame = _tight_frame(hub, random).intersect(frame)
        hub = hub.intersect(frame)
    if random.random() < 0.2:
        hub = _part_of(hub, random)
    window = follow_window(hub, frame)
    # Most windows come from the last mask and fit well; the search's are rougher.
    error = 0.1 if random.random() < 0.65 else 0.3
    x, y = (value + random.gauss(0, error * 0.6) * hub.long_side for value in window.centre)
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


def _anywhere(still: Still, random: Random) -> Framing:
    """Mostly on the turbine or on something else bright, where false candidates come from."""
    box = still.box
    count, reach = random.choice([2, 40, 40]), box.long_side // 25
    xs = np.array([random.randrange(box.width) for _ in range(count)])
    ys = np.array([random.randrange(box.height) for _ in range(count)])
    whiteness = still.pixels[ys, xs].min(1).astype(int)
    best = (whiteness - still.pixels[ys, (xs + reach) % box.width].min(1)).argmax()
    return Framing((float(xs[best]), float(ys[best])), box.long_side * log_uniform(random, 0.06, 0.6), box)


def _whole(still: Still, random: Random) -> Framing:
    return Framing(still.box.centre, still.box.long_side * random.uniform(0.7, 1.1), still.box)


def _photograph(
    still: Still, framing: Framing, library: Library, random: Random, side_px: int, most_enlargement: float
) -> Example:
    degrees = random.gauss(0, 6) if random.random() < 0.8 else random.uniform(-180, 180)
    matrix = np.asarray(cv2.getRotationMatrix2D(framing.centre, degrees, side_px / framing.side), float)
    matrix[:, 2] -= framing.centre
    # Stretching gives one real turbine the proportions of others.
    matrix[0] *= random.choice([-1, 1]) * math.exp(random.gauss(0, 0.12))
    matrix[:, 2] += side_px / 2
    size = side_px, side_px
    pixels = _warp_smoothly(still.pixels, matrix, size, framing.side / side_px)
    coverage = cv2.warpAffine(still.coverage, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    if pixels.shape[2] == 4:
        pixels = _composite(pixels, _backdrop(library, random, size), random)
    pixels = degrade(recolour(pixels, random), random, most_enlargement)

    frame = framing.frame
    corners = [
        [frame.x, frame.y],
        [frame.right, frame.y],
        [frame.right, frame.bottom],
        [frame.x, frame.bottom],
    ]
    seen = np.zeros(size, np.uint8)
    cv2.fillConvexPoly(seen, cv2.transform(np.array([corners]) - 0.5, matrix).round().astype(np.int32), 255)
    parts = still.parts
    if parts is not None:
        parts = cv2.bitwise_and(cv2.warpAffine(parts, matrix, size, flags=cv2.INTER_NEAREST), seen)
    return Example(
        cv2.copyTo(pixels, seen, np.full_like(pixels, OUTSIDE_GREY)), cv2.bitwise_and(coverage, seen), parts
    )


def _warp_smoothly(pixels: Pixels, matrix: Pixels, size: tuple[int, int], reduction: float) -> Pixels:
    if reduction < 2:
        return cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    doubled = matrix * 2 + [0, 0, 0.5]
    return cv2.resize(_warp_smoothly(pixels, doubled, (size[0] * 2, size[1] * 2), 1), size)


def _backdrop(library: Library, random: Random, size: tuple[int, int]) -> Pixels:
    while True:
        still = library.background(random)
        box = still.box
        side = max(1, round(min(box.width, box.height) * log_uniform(random, 0.15, 1)))
        region = Box(random.randint(0, box.width - side), random.randint(0, box.height - side), side, side)
        if not any(hub.overlap(region) for hub in still.hubs):
            return recolour(resample(still.pixels[region.slices], size), random)


def _composite(cutout: Pixels, backdrop: Pixels, random: Random) -> Pixels:
    alpha = cutout[..., 3].astype(np.float32) / 255
    turbine = cv2.cvtColor(cutout, cv2.COLOR_BGRA2BGR)
    return cv2.blendLinear(
        cv2.convertScaleAbs(turbine, alpha=random.uniform(0.8, 1.1)), backdrop, alpha, 1 - alpha
    )

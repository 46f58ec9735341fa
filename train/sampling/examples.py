"""One training example: a window like those that flight cuts, and all that is known of what it shows."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import OUTSIDE_GREY, Pixels, resample
from edge.vision.windows import follow_window, track_window
from train.sampling import framing
from train.sampling.camera import degrade, recolour
from train.sampling.clouds import with_cloud
from train.sampling.damage import damage
from train.sampling.framing import Framing, WindowRule
from train.sampling.last_mask import last_mask
from train.sampling.stills import Still
from train.sampling.training_set import TrainingSet
from train.sampling.truth import Truth, truth_of
from train.scenes.chance import Chance

UNKNOWN_MASK = 128
DAMAGED_SHARE = 0.25
CLOUDED_SHARE = 0.15
WITH_LAST_MASK = 0.55
"""The other small windows teach what the large ones do, at under half the cost."""


class Example(NamedTuple):
    pixels: Pixels
    coverage: Pixels
    parts: Pixels | None
    truth: Truth


def follow_example(stills: TrainingSet, chance: Chance, side_px: int) -> Example:
    still, window = _subject(stills, follow_window, 0.2, chance)
    return _photograph(still, window, stills, chance, side_px, most_enlargement=6)


def track_example(stills: TrainingSet, chance: Chance, side_px: int) -> Example:
    """Its pixels have a fourth channel: the last frame's mask."""
    remembers = chance.odds(WITH_LAST_MASK)
    if remembers and chance.odds(0.22):
        still = stills.close(chance)
        window = framing.on_bare_paint(still, chance)
    else:
        still, window = _subject(stills, track_window, 0.35 if remembers else 0.2, chance)
    example = _photograph(still, window, stills, chance, side_px, 4, remembers)
    if remembers:
        return example
    return example._replace(pixels=cv2.merge([example.pixels, np.full_like(example.coverage, UNKNOWN_MASK)]))


def find_example(stills: TrainingSet, chance: Chance, side_px: int, frame_width_px: int) -> Example:
    still = stills.wide(chance) if chance.odds(0.9) else stills.background(chance)
    window = framing.searched(still, side_px / frame_width_px, chance)
    return _photograph(still, window, stills, chance, side_px, most_enlargement=1.6)


def _subject(
    stills: TrainingSet, rule: WindowRule, close_share: float, chance: Chance
) -> tuple[Still, Framing]:
    if chance.odds(close_share):
        still = stills.close(chance)
        return still, framing.zoomed_in(still, rule, chance)
    kind = chance.random()
    if kind < 0.79:
        still = stills.near(chance)
        return still, framing.round_hub(still, rule, chance)
    # The close look must also turn down domes, silos and bare blades, and take in a whole frame.
    still = stills.background(chance) if kind < 0.88 else stills.wide(chance)
    return still, (framing.anywhere if chance.odds(0.7) else framing.whole)(still, chance)


def _photograph(
    still: Still,
    window: Framing,
    stills: TrainingSet,
    chance: Chance,
    side_px: int,
    most_enlargement: float,
    remembers: bool = False,
) -> Example:
    upright = chance.odds(0.92 if still.is_rendered else 0.75)
    degrees = chance.gauss(0, 4 if still.is_rendered else 7) if upright else chance.uniform(-180, 180)
    matrix = np.asarray(cv2.getRotationMatrix2D(window.centre, degrees, side_px / window.side), float)
    matrix[:, 2] -= window.centre
    # Stretching gives one real turbine the proportions of others.
    matrix[0] *= chance.choice([-1, 1]) * math.exp(chance.gauss(0, 0.07 if still.is_rendered else 0.14))
    matrix[:, 2] += side_px / 2
    size = side_px, side_px
    pixels = _warp_smoothly(still.pixels, matrix, size, window.side / side_px)
    coverage = cv2.warpAffine(still.coverage, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    if still.is_rendered:
        pixels = _composite(pixels, coverage, stills, chance)
    if chance.odds(DAMAGED_SHARE):
        damage(pixels, coverage, chance)
    if window.frame.long_side < 1.3 * window.side and coverage.mean() > 50:
        most_enlargement = 1.6  # A hub that fills the frame has pixels to spare.
    pixels = degrade(recolour(pixels, chance), chance, most_enlargement)

    seen = _seen(window.frame, matrix, size)
    pixels, shown = cv2.copyTo(pixels, seen, np.full_like(pixels, OUTSIDE_GREY)), coverage & seen
    if remembers:
        pixels = cv2.merge([pixels, last_mask(coverage if shown.any() else shown, seen, chance)])
    parts = still.parts
    if parts is not None:
        parts = cv2.warpAffine(parts, matrix, size, flags=cv2.INTER_NEAREST) & seen
    return Example(pixels, shown, parts, truth_of(still, matrix, shown, seen, upright))


def _seen(frame: Box, matrix: NDArray[np.float64], size: tuple[int, int]) -> Pixels:
    corners = [
        (frame.x, frame.y),
        (frame.right, frame.y),
        (frame.right, frame.bottom),
        (frame.x, frame.bottom),
    ]
    outline = cv2.transform(np.array([corners]) - 0.5, matrix).round().astype(np.int32)
    return cv2.fillConvexPoly(np.zeros(size, np.uint8), outline, (255,))


def _warp_smoothly(pixels: Pixels, matrix: Pixels, size: tuple[int, int], reduction: float) -> Pixels:
    if reduction < 2:
        return cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    doubled = matrix * 2 + [0, 0, 0.5]
    return cv2.resize(_warp_smoothly(pixels, doubled, (size[0] * 2, size[1] * 2), 1), size)


def _backdrop(stills: TrainingSet, chance: Chance, size: tuple[int, int]) -> Pixels:
    while True:
        still = stills.background(chance)
        region = chance.square_in(still.box, chance.log_uniform(0.12, 1))
        if not any(hub.overlap(region) for hub in still.hubs):
            return resample(still.pixels[region.slices], size)


def _composite(cutout: Pixels, coverage: Pixels, stills: TrainingSet, chance: Chance) -> Pixels:
    cover, turbine = cv2.extractChannel(cutout, 3), cv2.cvtColor(cutout, cv2.COLOR_BGRA2BGR)
    gain = chance.uniform(0.8, 1.1)
    if chance.odds(0.55):  # A camera exposes for what it is pointed at.
        gain = min(2.5, chance.uniform(115, 195) / max(*cv2.mean(turbine, cover), 1))
    if chance.odds(0.25):  # Real paint is never as even as a render's.
        grain = cv2.cvtColor(_backdrop(stills, chance, cover.shape), cv2.COLOR_BGR2GRAY)
        amount = chance.uniform(0.1, 0.5)
        grain = cv2.convertScaleAbs(grain, alpha=amount, beta=128 - amount * cv2.mean(grain)[0])
        turbine = cv2.multiply(turbine, cv2.cvtColor(grain, cv2.COLOR_GRAY2BGR), scale=1 / 128)
    alpha = cover * np.float32(1 / 255)
    backdrop = recolour(_backdrop(stills, chance, cover.shape), chance)
    if chance.odds(CLOUDED_SHARE):
        backdrop = with_cloud(backdrop, coverage, chance)
    return cv2.blendLinear(cv2.convertScaleAbs(turbine, alpha=gain), backdrop, alpha, 1 - alpha)

"""Finds a missing bolt by rule: one empty place in a row or ring of like spots, evenly spaced."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.vision.finding import FindingKind
from edge.vision.inspection.area import InspectedArea
from edge.vision.inspection.scanner import Mark

LARGEST_SIDE_PX = 1024
OCTAVES = 3
PITCHES_PX = (5, 26)
"""From bolt to bolt, within one octave."""
FAINTEST_SPOT = 4.0
MOST_ELONGATED = 20
MOST_SPOTS = 400
MOST_UNEVEN = 2.0
"""The bolts of one row stand out alike, within this factor."""
NEAREST_STEP_PX = 2
BOLTS_A_SIDE = 4
STRAY_OF_PITCH = 0.25
BEND = 0.22
"""In radians, from bolt to bolt. It is that of a ring of 28, and with some stray allows rings of 24."""
LEAST_LIKENESS = 0.55
LEAST_SCORE = 0.3

Floats = NDArray[np.float32]


def missing_bolts(picture: Picture, area: InspectedArea) -> list[Mark]:
    grey = cv2.cvtColor(picture.reduced(area.box, LARGEST_SIDE_PX), cv2.COLOR_BGR2GRAY).astype(np.float32)
    marks = []
    for _ in range(OCTAVES):
        if min(grey.shape) < PITCHES_PX[0]:
            break
        step = area.box.width / grey.shape[1]
        darkness = cv2.GaussianBlur(grey, (0, 0), 2.4) - cv2.GaussianBlur(grey, (0, 0), 1.2)
        darkness *= area.cells(area.box, (grey.shape[1], grey.shape[0]))
        for response in darkness, -darkness:
            for gap, pitch, score in _gaps(response):
                centre = area.box.x + (gap.real + 0.5) * step, area.box.y + (gap.imag + 0.5) * step
                box = Box.around(centre, 1.5 * pitch * step, 1.5 * pitch * step).intersect(area.box)
                marks.append(Mark(FindingKind.MISSING_BOLT, score, box))
        grey = np.asarray(cv2.pyrDown(grey), np.float32)
    return marks


def _gaps(response: Floats) -> Iterator[tuple[complex, float, float]]:
    """Where a bolt should be, the pitch there, and a score. Points are complex numbers."""
    spots = _spots(response)
    if len(spots) < 2 * BOLTS_A_SIDE:
        return
    strengths = response[spots.imag.round().astype(int), spots.real.round().astype(int)]
    nearest_to = _nearest_spot_finder(spots, response.shape)

    def are_level(some: Floats, others: Floats) -> NDArray[np.bool_]:
        return (some < MOST_UNEVEN * others) & (others < MOST_UNEVEN * some)

    # Any two like spots may flank a gap. Follow the row outwards from both, and drop the pairs where it ends.
    apart = np.abs(spots[:, None] - spots)
    first, second = np.nonzero(np.triu((apart >= 2 * PITCHES_PX[0]) & (apart <= 2 * PITCHES_PX[1])))
    gaps = (spots[first] + spots[second]) / 2
    holds = np.abs(spots[nearest_to(gaps)] - gaps) > STRAY_OF_PITCH * apart[first, second] / 2
    holds &= are_level(strengths[first], strengths[second])
    chains = np.stack([spots[first], gaps, spots[second]], axis=1)[holds]
    usual = ((strengths[first] + strengths[second]) / 2)[holds]
    for count in range(2 * (BOLTS_A_SIDE - 1)):
        step = chains[:, -1] - chains[:, -2]
        found = nearest_to(chains[:, -1] + step)
        # The first step on each side follows the chord across the gap, which a ring leaves faster.
        most_bend = BEND * (1.5 if count < 2 else 1)
        bend = np.angle((spots[found] - chains[:, -1]) / step).clip(-most_bend, most_bend)
        bent = chains[:, -1] + step * np.exp(1j * bend)
        holds = np.abs(spots[found] - bent) <= np.maximum(1.5, STRAY_OF_PITCH * np.abs(step))
        holds &= are_level(strengths[found], usual)
        chains, usual = np.c_[chains, spots[found]][holds, ::-1], usual[holds]
        if not len(chains):
            return
    before, after = chains[:, BOLTS_A_SIDE - 1 :: -1], chains[:, BOLTS_A_SIDE + 1 :]
    chains[:, BOLTS_A_SIDE] = (before + after)[:, :2] @ np.array([4, -1]) / 6  # On the curve through four.
    scores = _scores(response, chains)
    for chain, score in zip(chains[scores > LEAST_SCORE], scores[scores > LEAST_SCORE].tolist(), strict=True):
        pitch = float(np.abs(np.diff(chain)).mean())
        if _are_alike(response, chain, pitch):
            yield complex(chain[BOLTS_A_SIDE]), pitch, score


def _spots(response: Floats) -> NDArray[np.complex64]:
    """The strongest peaks, to a fraction of a pixel, and none along a line."""
    highest = cv2.max(cv2.dilate(response, np.ones((5, 5), np.uint8)), FAINTEST_SPOT)
    y, x = np.divmod(np.flatnonzero(response[1:-1, 1:-1] >= highest[1:-1, 1:-1]), response.shape[1] - 2)
    near = np.array([[response[y + row, x + column] for column in range(3)] for row in range(3)])
    across, down = (2 * near[1, 1] - one - other for one, other in (near[1, ::2], near[::2, 1]))
    twist = (near[0, 0] + near[2, 2] - near[0, 2] - near[2, 0]) / 4
    kept = np.flatnonzero((across + down) ** 2 < MOST_ELONGATED * (across * down - twist**2))
    kept = kept[np.argsort(-near[1, 1, kept])[:MOST_SPOTS]]
    near, across, down = near[..., kept], across[kept], down[kept]
    shifts = (near[1, 2] - near[1, 0]) / across + 1j * (near[2, 1] - near[0, 1]) / down
    return ((x + 1j * y)[kept] + (1 + 1j) + shifts / 2).astype(np.complex64)


def _nearest_spot_finder(
    spots: NDArray[np.complex64], shape: tuple[int, ...]
) -> Callable[[NDArray[np.complex64]], NDArray[np.int32]]:
    """It gives the index of the spot nearest to each point, to NEAREST_STEP_PX."""
    free = np.ones([side // NEAREST_STEP_PX + 1 for side in shape], np.uint8)

    def cells(points: NDArray[np.complex64]) -> tuple[NDArray[np.intp], ...]:
        return tuple(
            np.rint(each / NEAREST_STEP_PX).astype(np.intp).clip(0, count - 1)
            for each, count in zip((points.imag, points.real), free.shape, strict=True)
        )

    free[cells(spots)] = 0
    nearest = cv2.distanceTransformWithLabels(free, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    labels = np.asarray(nearest[1], np.int32)
    by_label = np.zeros(len(spots) + 1, np.int32)
    by_label[labels[cells(spots)]] = np.arange(len(spots))
    return lambda points: by_label[labels[cells(points)]]


def _scores(response: Floats, chains: NDArray[np.complex64]) -> Floats:
    """High where each bolt stands out from the spaces beside it, and the gap does not."""
    half_steps = np.gradient(chains, axis=1) / 2
    own, *beside = (
        cv2.remap(response, points.real.astype(np.float32), points.imag.astype(np.float32), cv2.INTER_LINEAR)
        for points in (chains, chains - half_steps, chains + half_steps)
    )
    rises = np.delete(own - np.maximum(*beside), BOLTS_A_SIDE, axis=1)
    faintest, rise = rises.min(axis=1), np.maximum(np.median(rises, axis=1), FAINTEST_SPOT)
    usual = np.maximum(np.median(np.delete(own, BOLTS_A_SIDE, axis=1), axis=1), FAINTEST_SPOT / 2)
    empty = 1.2 - 2 * (own - sum(beside) / 2)[:, BOLTS_A_SIDE] / rise
    merits = np.clip([rise / usual, 1.5 * faintest / rise, empty], 0, 0.95)
    return merits.prod(axis=0) * (faintest >= FAINTEST_SPOT)


def _are_alike(response: Floats, chain: NDArray[np.complex64], pitch: float) -> bool:
    """Chance lines up spots in any clutter, but not spots with like surroundings."""
    side = (round(1.5 * pitch) | 1,) * 2
    bolts = np.delete(chain, BOLTS_A_SIDE).tolist()
    patches = np.stack([cv2.getRectSubPix(response, side, (at.real, at.imag)).ravel() for at in bolts])
    neighbours = np.diagonal(np.corrcoef(patches), 1)
    return bool(neighbours.min() > LEAST_LIKENESS)

"""Ranks a defect by the farm's others: fittings repeat, and a verdict on one mark speaks of its look-alikes.

Faults come in series too, so this only ever changes the order.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from edge.imaging.box import Box
from edge.logbook.entries import Sighting, Verdict
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.group import Group, thirds
from edge.logbook.matching.projection import Floats
from edge.logbook.matching.registration import Crop, Patch
from edge.logbook.matching.scoring import shifted
from edge.logbook.matching.surface import rotated

PATCH_PX = 24
QUANTILES = 3, 15, 85, 97
LENGTH = 4 + 2 * len(QUANTILES)
SAME_PLACE_RADII = 0.15
ELSEWHERE = 0.1
"""What a look-alike counts for at another place, or an unknown one. Little: by appearance alone, a signature
takes a real mark for a false one about as often as not."""
VERDICT_LOG_ODDS, REPEAT_LOG_ODDS = 4.0, 1.5
_UNKNOWN = np.full(LENGTH, math.nan, "<f2").tobytes()
_SIGNS = {"confirmed": 1, "dismissed": -1}


class Entry(NamedTuple):
    id: str
    turbine: str
    inspection: str
    signature: bytes
    verdict: Verdict


def signature(sightings: Sequence[Sighting], comparer: Comparer) -> bytes:
    """Its place from a blade, its size and its appearance. What is unknown is NaN."""
    group = Group(sightings)
    place = group.place if group.place and group.rotor_angle is not None else (math.nan,) * 3
    crop = comparer.evidence(group.best)
    appearance = _appearance(crop, group.best.box) if crop else np.full(LENGTH - 4, math.nan)
    return np.array([*place, group.log_size, *appearance], "<f2").tobytes()


def _appearance(crop: Crop, box: Box) -> Floats:
    """How the shade and colour in and round it are spread."""
    pixels = crop.patch(box.centre, np.eye(2) * 1.5 * box.long_side / PATCH_PX, PATCH_PX).reshape(-1, 3)
    ordered = np.sort([pixels.mean(axis=1), 2 * (pixels[:, 2] - pixels[:, 0])])
    spread = ordered[:, np.multiply(QUANTILES, len(pixels)) // 100] - ordered[:, [len(pixels) // 2]]
    return np.ravel(np.sign(spread) * np.sqrt(2 * np.abs(spread)))


def _values(signature: bytes) -> Patch:
    return np.frombuffer(signature or _UNKNOWN, "<f2").astype(np.float32)


class LookAlikes:
    def __init__(self, entries: Iterable[Entry]) -> None:
        rows = list(entries)
        values = np.array([_values(one.signature) for one in rows], np.float32).reshape(-1, LENGTH)
        # The entries run along the last axis, where numpy's sums are quick.
        self._places, self._appearances = np.split(values.T.copy(), [3])
        self._ids, self._turbines, self._inspections = (
            np.array([hash(row[field]) for row in rows], np.int64) for field in range(3)
        )
        self._signs = np.array([_SIGNS.get(one.verdict, 0) for one in rows])
        self._farm, self._turbine_numbers = np.unique(self._turbines, return_inverse=True)

    def score(self, entry: Entry, chance: float) -> float:
        """`chance` is the defect's own, which it keeps once it has a verdict."""
        if entry.verdict in _SIGNS:
            return chance
        own = _values(entry.signature)
        apart = self._appearances - own[3:, None]
        alike = np.fmax(np.exp(-np.einsum("ij,ij->j", apart, apart)), 0) * (self._ids != hash(entry.id))
        forward, right, up = own[:3].tolist()
        places = np.array([rotated((forward, right, up), turn) for turn in thirds(0)], np.float32)
        near = np.exp(-((self._places - places[:, :, None]) ** 2).sum(axis=1) / (2 * SAME_PLACE_RADII**2))
        there, near = np.fmax(near.max(axis=0), ELSEWHERE), np.fmax(near, 0)

        reviewed = alike * there * abs(self._signs)
        taught = reviewed @ self._signs / (1 + reviewed.sum())
        fittings = alike * (self._signs <= 0)
        # A place near the nose is as near on its own third, and is no repeat.
        on_thirds = fittings * (near[1:] - near[:1]).clip(0)
        round_hub = on_thirds[:, self._inspections == hash(entry.inspection)].max(axis=1, initial=0).mean()
        by_turbine = np.zeros(len(self._farm), np.float32)
        np.maximum.at(by_turbine, self._turbine_numbers, fittings * near.max(axis=0))
        others = by_turbine[self._farm != hash(entry.turbine)]
        shift = VERDICT_LOG_ODDS * taught - REPEAT_LOG_ODDS * (
            round_hub + 2 * others.sum() / (1 + len(others))
        )
        return shifted(chance, float(shift))

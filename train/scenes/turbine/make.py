"""What the parts of one turbine have to agree on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from train.scenes.chance import Chance
from train.scenes.skin import Skin

# How common each family is, and the noses that it comes with.
FAMILIES = {"box": 30, "rounded": 22, "tube": 13, "egg": 15, "ring": 14, "stall": 11}
_NOSES: dict[str, dict[str, float]] = {
    "box": {"ogive": 3, "round": 4, "blunt": 3, "flat": 4, "cone": 1, "ball": 1.5, "drum": 1, "cast": 0.6},
    "rounded": {
        "ogive": 3,
        "round": 5,
        "blunt": 3,
        "flat": 3,
        "cone": 1,
        "ball": 1.5,
        "drum": 0.5,
        "cast": 0.3,
    },
    "tube": {"ogive": 3, "round": 3, "blunt": 2, "flat": 1, "cone": 3},
    "egg": {"egg": 1},
    "ring": {"ogive": 1, "round": 4, "blunt": 4, "flat": 2, "ball": 2, "drum": 1, "cast": 0.5},
    "stall": {"ogive": 3, "round": 2, "cone": 2, "flat": 1, "cast": 4},
}


@dataclass(frozen=True)
class Make:
    family: str
    nose: str
    root_radius: float
    hub_back: float  # how far behind the blades' axes the hub ends
    back_radius: float
    paint: np.ndarray
    dirt: float  # 0..1; exactly 0 on a clean turbine
    seam_darkness: float
    px_per_unit: float
    varied: bool  # with rarer shapes and fittings too, to train on

    def skin(self, length: float, shade: float | np.ndarray = 1.0) -> Skin:
        return Skin(np.minimum(self.paint * shade, 255), length, self.px_per_unit)

    def sides(self, most: int) -> int:
        """Fewer for a turbine seen from afar; a multiple of 12, to suit three blades and four walls."""
        return 12 * max(1, round(most / 12 * min(1.5, max(0.45, (self.px_per_unit / 45) ** 0.5))))


def random_make(chance: Chance, px_per_unit: float, clean: bool, varied: bool) -> Make:
    family = chance.pick(FAMILIES)
    nose = chance.pick(_NOSES[family])
    root_radius = chance.triangular(0.42, 0.72, 0.55)
    hub_back = root_radius + chance.triangular(0.1, 0.65, 0.22)
    back_radius = chance.triangular(0.78, 1.08, 1)
    if nose in ("ball", "cast"):
        back_radius = chance.uniform(0.55, 0.78)
        hub_back = root_radius + chance.uniform(0.1, 0.3)
    if nose in ("round", "blunt", "ball", "drum", "cast") and chance.odds(0.25):
        # On large machines the roots all but meet, and leave slivers of the hub between them.
        root_radius = chance.uniform(0.68, 0.86)
        hub_back = root_radius + chance.uniform(0.05, 0.3)
    if family == "egg":
        root_radius = chance.uniform(0.36, 0.62)
        hub_back = root_radius + chance.uniform(0.15, 1.0)
        back_radius = 1 + hub_back * chance.uniform(0.13, 0.25)
        if varied and chance.odds(0.5):  # a plump egg, with its seam close behind the blades
            hub_back = root_radius + chance.uniform(0.1, 0.6)
            back_radius = 1 + hub_back * chance.uniform(0.18, 0.36)
    paint = chance.tint((1, 1, 1), 0.01) * chance.triangular(180, 245, 232)
    dirt = chance.random() ** (1.2 if family == "stall" or nose == "cast" else 2.6) * (not clean)
    return Make(
        family,
        nose,
        root_radius,
        hub_back,
        back_radius,
        paint,
        dirt,
        chance.log_uniform(0.05, 0.75),
        px_per_unit,
        varied,
    )

"""A technician, and the ropes that one hangs from."""

import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import Shell, tube, unit
from train.scenes.skin import Skin

_CLOTHES = (
    (20, 110, 250),
    (30, 235, 215),
    (35, 35, 200),
    (90, 45, 25),
    (30, 30, 30),
    (90, 90, 90),
    (170, 90, 30),
)
_HELMETS = ((240, 240, 240), (30, 30, 210), (20, 210, 240), (190, 100, 20))


def rope(anchor: np.ndarray, up: np.ndarray, chance: Chance) -> Shell:
    along = np.linspace(-1, 1, 14)[:, None]
    sway = chance.arrays().normal(0, 0.12, (2, 3))
    path = anchor + along * up * chance.uniform(1, 3) + along * sway[0] + along**2 * sway[1]
    colour = chance.tint(chance.choice(_CLOTHES + _HELMETS), 0.1)
    return tube(path, chance.log_uniform(0.003, 0.009), Skin(colour))


def climber(hips: np.ndarray, up: np.ndarray, chance: Chance) -> list[Shell]:
    height, generator = chance.uniform(0.55, 1.2), chance.arrays()
    jacket, trousers = (Skin(chance.tint(chance.choice(_CLOTHES), 0.1)) for _ in range(2))
    spine = unit(up + generator.normal(0, 0.3, 3)) * height
    side = unit(np.cross(spine, generator.normal(size=3))) * height
    neck, round_ = hips + 0.32 * spine, np.array([0.05, 0.75, 1, 0.75, 0.05])
    head = neck + np.linspace(0, 0.15, 5)[:, None] * spine
    parts = [
        tube(np.linspace(hips - 0.05 * spine, neck, 5), 0.095 * height * round_**0.4, jacket),
        tube(head, 0.055 * height * round_, Skin(chance.tint((120, 145, 195), 0.1))),
        tube(head + 0.035 * spine, 0.07 * height * round_, Skin(chance.tint(chance.choice(_HELMETS), 0.05))),
        tube([hips, hips + 0.05 * spine], 0.1 * height, Skin(chance.tint((35, 35, 35), 0.2))),
    ]
    for sign in (-1, 1):
        for joint, length, skin in (neck - 0.04 * spine, 0.17, jacket), (hips, 0.23, trousers):
            bones = unit(generator.normal(0, 0.7, (2, 3)) - up) * length * height
            limb = joint + sign * 0.07 * side + np.cumsum([np.zeros(3), *bones], axis=0)
            parts.append(tube(limb, 0.19 * length * height, skin))
    return parts

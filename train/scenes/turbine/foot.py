"""The tower's foot. A bolted ring round a white tube looks much like a hub at a blade's root."""

import numpy as np

from train.scenes.chance import Chance
from train.scenes.mesh import X_TO_Z, Shell, bars, circle, lathe
from train.scenes.skin import DARK, Skin
from train.scenes.turbine.make import Make

CONCRETE = (165, 172, 175)
SAFETY_YELLOW = (30, 200, 235)


def foot_parts(make: Make, chance: Chance, ground: float, radius: float) -> list[Shell]:
    """`ground` is its height, and `radius` the tower's there. It is built along x, then stood up."""
    offshore = chance.odds(0.15)
    colour = chance.tint(SAFETY_YELLOW if offshore else CONCRETE, 0.04) * chance.uniform(0.6, 1.35)
    rim, thickness = radius * chance.uniform(1.05, 1.45), chance.log_uniform(0.05, 0.7)
    steel = make.skin(1, chance.triangular(0.5, 1.05, 1))
    steel.weather(chance, make.dirt)
    slope = chance.choice((0, chance.uniform(0, 0.8)))
    parts = [lathe([(0, rim), (thickness, rim), (thickness + slope, radius - 0.02)], steel)]
    if chance.odds(0.7):
        bolts = circle(thickness + slope / 2, (rim + radius) / 2, chance.randint(14, 60))
        half = chance.uniform(0.015, 0.05)
        heads = bolts + np.array([chance.uniform(0.05, 0.3), 0, 0])
        parts.append(bars(bolts, heads, (half, half), Skin(DARK * chance.uniform(1, 7))))
    outer = rim * chance.log_uniform(1.03, 2.2)
    if offshore or chance.odds(0.7):
        plinth = Skin(colour, 2, make.px_per_unit)
        plinth.weather(chance, chance.random())
        profile = [(-chance.log_uniform(0.1, 1.2), outer), (0, outer), (0.02, radius)]
        parts.append(lathe(profile, plinth, chance.choice((4, 8, 28, 28))))
    if offshore:
        posts, rail = circle(0, outer, 24), circle(0.6, outer, 24)
        starts, ends = np.concatenate([posts, rail]), np.concatenate([rail, np.roll(rail, 1, axis=0)])
        parts += [bars(starts, ends, (0.02, 0.02), Skin(colour)), lathe([(-8, rim), (0, rim)], Skin(colour))]
    if chance.odds(0.5):  # steps, cable ducts or the beams of a footing
        count, rise = chance.choice((1, 1, 2, 3, 4, 6, 8)), chance.uniform(0, 1)
        starts, ends = circle(rise, radius, count), circle(-0.2, outer + chance.uniform(0.5, 3), count)
        half_size = chance.uniform(0.1, 0.5), chance.uniform(0.05, 0.3)
        parts.append(bars(starts, ends, half_size, Skin(make.paint * chance.uniform(0.25, 0.9))))
    return [part.moved(X_TO_Z, (0, 0, ground)) for part in parts]

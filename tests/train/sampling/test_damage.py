import numpy as np

from train.sampling.damage import damage
from train.scenes.chance import Chance


def test_a_defect_is_painted_on_the_hub_and_nowhere_else():
    coverage = np.zeros((128, 128), np.uint8)
    coverage[20:100, 30:110] = 255
    for seed in range(20):
        pixels = np.full((128, 128, 3), 190, np.uint8)
        damage(pixels, coverage, Chance(seed))
        changed = (pixels != 190).any(axis=2)
        assert changed.any() and not changed[coverage == 0].any()

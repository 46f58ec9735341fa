"""What years of leaking grease and weather leave on a hub and its blades."""

import numpy as np

from train.scenes.chance import Chance
from train.scenes.skin import DARK, GRIME, RUST, Skin

OLD_OIL = np.array([70, 120, 135], np.float32)
SHEET_PX = (192, 128)


def smear(skin: Skin, chance: Chance, dirt: float) -> None:
    """Wide films of oil and dust, and fly specks."""
    if chance.odds(dirt):
        cells = chance.randint(4, 14), chance.randint(2, 8)
        film = chance.noise(SHEET_PX, cells, 5, chance.uniform(0.5, 0.8)) + chance.uniform(-0.9, 0.7)
        skin.stain(_colour(chance), np.minimum(film * chance.uniform(0.2, 0.9), chance.uniform(0.3, 0.85)))
    if chance.odds(0.6 * dirt):
        specks = chance.noise(skin.size, (150, 60), 2) - chance.uniform(1.8, 2.8)
        skin.stain(_colour(chance), specks * 2)


def streak(skin: Skin, chance: Chance, seam: float, reach: float) -> None:
    """Grease flung outwards from a seam. Both `seam` and `reach` are shares of the skin's length."""
    out = np.linspace(0, 1, skin.size[1])[:, None] - seam
    fade = np.exp(-np.abs(out) / np.where(out > 0, reach, reach / 4))
    runs = chance.noise(skin.size, (chance.randint(8, 50), 3), 4, 0.7) + chance.uniform(-1, 0.8)
    skin.stain(_colour(chance), np.minimum(fade * runs * chance.uniform(0.3, 1.2), 0.9))


def _colour(chance: Chance) -> np.ndarray:
    return chance.tint(chance.choice((OLD_OIL, OLD_OIL, GRIME, GRIME, RUST, DARK * 1.5)), 0.06)

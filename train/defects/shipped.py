"""The recipe of the shipped defect networks. They learn only from sources that allow commercial use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.imaging.picture import Pixels
from edge.scoring.labels import read_split
from edge.vision.finding import FindingKind
from train.defects.checkpoint import load_defect_networks
from train.defects.patches import PatchSampler
from train.defects.surfaces import photographed_surfaces, rendered_surfaces
from train.defects.training import DefectRecipe, train_defects
from train.defects.transplants import lifted, real_defects

RENDERS = 1200
STAGES = {
    "without-iliad": (DefectRecipe(3500, 3e-3, 6000), ("dtu", "iliad")),
    "defects": (DefectRecipe(6000, 2.5e-3, 10000, seed=1), ("dtu",)),
}
"""Each starts from the one before, and leaves out these sites. The first shows how `iliad` fares unseen."""
TRANSPLANTS = (
    ("scratches", FindingKind.CRACK, (0, 2, 3, 5, 6, 8, 14)),
    ("scratches", FindingKind.PAINT_LOSS, (10, 11, 12)),
    ("fans", FindingKind.STAIN, (419, 489, 493)),
    ("iliad", FindingKind.CRACK, (97, 98)),
    ("iliad", FindingKind.STAIN, (14, 27, 33, 43, 54, 57, 73, 102, 105, 121, 124, 139, 140)),
)
"""The annotations, counted from 0, that lift cleanly. Most others take a blade's edge with them."""


def shipped_transplants(data: Path, leave_out: tuple[str, ...]) -> dict[FindingKind, list[Pixels]]:
    decals: dict[FindingKind, list[Pixels]] = {}
    for source, kind, numbers in TRANSPLANTS:
        if source not in leave_out:
            defects = list(real_defects(data / "defects" / source))
            decals.setdefault(kind, []).extend(d for n in numbers if (d := lifted(defects[n])) is not None)
    return decals


def train_shipped_defects(data: Path, out: Path, blade_photos: Sequence[Path]) -> Path:
    """The checkpoint to export. Stages and renders that `out` already holds are kept.

    `blade_photos` show no hub, and go behind the renders.
    """
    split, start = data / "hubs" / "train", None
    empty = [
        one.image_path for one in read_split(split) if one.site.startswith("wta") and not one.mask().any()
    ]
    renders = rendered_surfaces(range(RENDERS), out / "renders", [*empty * 3, *blade_photos])
    for name, (recipe, leave_out) in STAGES.items():
        path = out / f"{name}.safetensors"
        if not path.exists():
            photos, transplants = (
                photographed_surfaces(split, leave_out),
                shipped_transplants(data, leave_out),
            )
            sampler = PatchSampler(photos, renders, np.random.default_rng(recipe.seed), transplants)
            train_defects(sampler, recipe, start).save(path)
        start = load_defect_networks(path)
    return path

"""The recipe of the shipped defect networks. They learn only from sources that allow commercial use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge.atomic import write_atomically
from edge.imaging.picture import Pixels
from edge.scoring.labels import read_split, without_sites
from edge.video.photo import list_photos, read_photo
from edge.vision.finding import FindingKind
from train.defects.checkpoint import load_defect_networks
from train.defects.head_fitting import rotor_losses
from train.defects.judge_network import Heads
from train.defects.marks import read_marks
from train.defects.patches import PatchSampler
from train.defects.renders import cached_render, close_plan, rotor_plan
from train.defects.rotors import RotorSampler, photographed_rotor
from train.defects.surfaces import (
    SOUND_OR_DIRTY,
    UNKNOWN,
    Surface,
    painted_metal,
    photographed_surfaces,
    rendered_surfaces,
)
from train.defects.training import DefectRecipe, train_defects, train_head
from train.defects.transplants import lifted, real_defects

LEFT_OUT = ("dtu",)
RENDERS = 1100
RECIPE = DefectRecipe(25_000, 2.5e-3, 17_000)
ROTOR_SEEDS, ROTOR_WINDOWS = range(10_000, 13_200), 12_000
WTA_BLADE = 1
PAINTED_METAL = {
    "aircraft-hangar": ([FindingKind.PAINT_LOSS], SOUND_OR_DIRTY),
    "aircraft-museum": ([FindingKind.PAINT_LOSS, FindingKind.CRACK], SOUND_OR_DIRTY),
    "rust-steel": ([FindingKind.CORROSION], UNKNOWN),
}
"""The kinds whose outlines can be trusted, and what the rest of a picture is."""
TRANSPLANTS = (
    ("scratches", FindingKind.CRACK, (0, 2, 3, 5, 6, 8, 14)),
    ("scratches", FindingKind.PAINT_LOSS, (10, 11, 12)),
    ("fans", FindingKind.STAIN, (419, 489, 493)),
    ("iliad", FindingKind.CRACK, (97, 98)),
    ("iliad", FindingKind.STAIN, (14, 27, 33, 43, 54, 57, 73, 102, 105, 121, 124, 139, 140)),
)
"""The annotations, counted from 0, that lift cleanly. Most others take a blade's edge with them."""
AIRCRAFT = "aircraft-hangar", "aircraft-museum"
"""All their lost paint is taken that is wide enough, and lies on plain paint."""
NARROWEST_LIFTED_PX = 18


def shipped_transplants(data: Path) -> dict[FindingKind, list[Pixels]]:
    decals: dict[FindingKind, list[Pixels]] = {}
    for source, kind, numbers in TRANSPLANTS:
        defects = list(real_defects(data / "defects" / source))
        decals.setdefault(kind, []).extend(d for n in numbers if (d := lifted(defects[n])) is not None)
    for defect in (defect for source in AIRCRAFT for defect in real_defects(data / "defects" / source)):
        is_wide = defect.kind == FindingKind.PAINT_LOSS and min(defect.box[2:]) >= NARROWEST_LIFTED_PX
        if is_wide and (decal := lifted(defect, least_plain=0.7)) is not None:
            decals[FindingKind.PAINT_LOSS].append(decal)
    return decals


def shipped_sampler(data: Path, renders: list[Surface]) -> PatchSampler:
    photos = photographed_surfaces(data / "hubs" / "train", LEFT_OUT)
    for source, (kinds, elsewhere) in PAINTED_METAL.items():
        photos += painted_metal(data / "defects" / source, kinds, elsewhere)
    return PatchSampler(photos, renders, np.random.default_rng(RECIPE.seed), shipped_transplants(data))


def shipped_rotor_sampler(data: Path, folder: Path, backgrounds: list[Path]) -> RotorSampler:
    split, photos = data / "hubs" / "train", []
    marks = read_marks(split)
    for sample in without_sites(read_split(split), LEFT_OUT):
        parts = data / "wta-parts" / f"{sample.name}.png"
        blades = read_photo(parts).pixels[..., 0] == WTA_BLADE if parts.exists() else None
        photos.append(photographed_rotor(sample, marks[sample.name.casefold()], blades))
    plans = [
        *map(rotor_plan, ROTOR_SEEDS),
        *(plan for plan in map(close_plan, range(RENDERS)) if plan.hub_px < 330),
    ]
    hangar, museum, steel = (list_photos(data / "defects" / source / "images") for source in PAINTED_METAL)
    return RotorSampler(
        list(filter(None, photos)),
        [cached_render(plan, folder, backgrounds) for plan in plans],
        empty=backgrounds + hangar[::10] + museum[::6] + steel,
        textures=backgrounds[::8] + museum[::4] + steel * 3,
        rng=np.random.default_rng(0),
    )


def train_shipped_defects(data: Path, out: Path, blade_photos: Sequence[Path]) -> Path:
    """The checkpoint to export. Stages and renders that `out` already holds are kept.

    `blade_photos` show no hub, and go behind the renders.
    """
    split, folder = read_split(data / "hubs" / "train"), out / "renders"
    empty = [one.image_path for one in split if one.site.startswith("wta") and not one.mask().any()]
    backgrounds = [*empty * 2, *blade_photos]
    fine, whole = out / "fine.safetensors", out / "defects.safetensors"
    if not fine.exists():
        sampler = shipped_sampler(data, rendered_surfaces(range(RENDERS), folder, backgrounds))
        write_atomically(fine, train_defects(sampler, RECIPE, None, Heads()).packed())
    if not whole.exists():
        networks, rotors = load_defect_networks(fine), shipped_rotor_sampler(data, folder, backgrounds)
        train_head(networks.heads.rotor, rotors, rotor_losses, ROTOR_WINDOWS)
        write_atomically(whole, networks.packed())
    return whole

"""Rendered hubs to learn defects on, kept in a folder: sound ones with much hardware, and broken ones."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.atomic import write_atomically
from edge.imaging.picture import Pixels
from edge.video.photo import read_photo
from train.scenes.backgrounds import generate_background
from train.scenes.chance import Chance
from train.scenes.cutout import render_outfitted
from train.scenes.skin import blend
from train.scenes.turbine.rotor_editor import BREAKS

BROKEN_BIT = 128
CLOSE_HUB_PX = (150, 900)
LARGEST_SIDE_PX = 448


class RenderPlan(NamedTuple):
    seed: int
    side_px: int
    hub_px: int
    break_kind: str | None = None


class Render(NamedTuple):
    plan: RenderPlan
    bgr: Pixels
    components: Pixels
    broken: Pixels
    """1 on a break, and else 0."""


def close_plan(seed: int) -> RenderPlan:
    hub_px = round(Chance(f"close shot {seed}").log_uniform(*CLOSE_HUB_PX))
    return RenderPlan(seed, min(LARGEST_SIDE_PX, 2 * round(0.85 * hub_px)), hub_px)


def rotor_plan(seed: int) -> RenderPlan:
    """Of the hub and its blades, or of the hub alone in more detail. Most are broken."""
    chance = Chance(f"rotor shot {seed}")
    kind = chance.pick(BREAKS) if chance.odds(0.55) else None
    is_wide = kind == "blade" or chance.odds(0.6)
    return RenderPlan(seed, *((384, 128) if is_wide else (304, 190)), kind)


def render(plan: RenderPlan, backgrounds: Sequence[Path] = ()) -> Render:
    """Most stand before one of the photos `backgrounds`."""
    cutout, size, chance = render_outfitted(*plan), (plan.side_px,) * 2, Chance(f"behind {plan.seed}")
    if backgrounds and chance.odds(0.75):
        photo = read_photo(chance.choice(backgrounds))
        behind = photo.bgr(chance.square_in(photo.box, chance.uniform(0.3, 0.9)), size)
    else:
        behind = generate_background(plan.seed, size)
    components = cv2.resize(cutout.survey[..., 0], size, interpolation=cv2.INTER_NEAREST)
    bgr = blend(behind, cutout.bgr, cutout.alpha / np.float32(255))
    return Render(plan, bgr, components, (cutout.broken > 127).view(np.uint8))


def cached_render(plan: RenderPlan, folder: Path, backgrounds: Sequence[Path] = ()) -> Render:
    path = folder / f"{'-'.join(map(str, plan))}.png"
    if not path.exists():
        _, bgr, components, broken = render(plan, backgrounds)
        folder.mkdir(parents=True, exist_ok=True)
        planes = np.dstack([bgr, components + broken * np.uint8(BROKEN_BIT)])
        write_atomically(path, cv2.imencode(".png", planes)[1].tobytes())
    planes = np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
    return Render(plan, planes[..., :3].copy(), planes[..., 3] % BROKEN_BIT, planes[..., 3] // BROKEN_BIT)

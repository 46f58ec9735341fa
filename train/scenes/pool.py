"""A folder of cut-outs and backgrounds, rendered once and combined afresh for each training sample."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from train.scenes.backgrounds import generate_background
from train.scenes.chance import Chance
from train.scenes.clutter import generate_clutter
from train.scenes.cutout import Cutout, render_cutout

NEAR_SIZE = (352, 352)
WIDE_SIZE = (512, 384)
_KINDS = ("near", "wide", "near", "backgrounds", "near", "wide", "near")


def write_pool(folder: Path, seeds: range) -> int:
    """Render each seed that the folder lacks, and return how many that was."""
    written = 0
    for seed in seeds:
        kind = _KINDS[seed % len(_KINDS)]
        path = folder / kind / f"{seed}.{'jpg' if kind == 'backgrounds' else 'png'}"
        if path.exists():
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        chance = Chance(f"pool {seed}")
        if kind == "backgrounds":
            _save(path, (generate_background if seed % 3 else generate_clutter)(seed, WIDE_SIZE))
        elif kind == "near":
            _save_cutout(path, render_cutout(seed, NEAR_SIZE, chance.uniform(90, 130)))
        else:
            _save_cutout(
                path, render_cutout(seed, WIDE_SIZE, framing="no hub" if chance.odds(0.15) else "anywhere")
            )
        written += 1
    return written


def _save_cutout(path: Path, cutout: Cutout) -> None:
    # The mask goes first, so a reader that finds the picture finds both.
    _save(path.with_suffix(".hub.png"), cutout.hub)
    _save(path, cv2.merge([cutout.bgr, cutout.alpha]))


def _save(path: Path, picture: np.ndarray) -> None:
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
    unfinished.replace(path)

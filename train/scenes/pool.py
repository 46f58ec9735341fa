"""A folder of cut-outs and backgrounds, rendered once and combined afresh for each training sample.

near/ has a hub near the centre, close/ a close-up, and wide/ a hub of any size anywhere, or none. Each has
SEED.png in BGRA, its mask SEED.hub.png, its viewpoint SEED.json, and at half the size SEED.survey.png, whose
channels are each pixel's Component and its place (components.py). backgrounds/ has SEED.jpg, with no turbine.
"""

from __future__ import annotations

from pathlib import Path

import cv2
import msgspec
import numpy as np

from train.scenes.backgrounds import generate_background
from train.scenes.chance import Chance
from train.scenes.clutter import generate_clutter
from train.scenes.cutout import Cutout, render_close_up, render_cutout, render_tower_foot

NEAR_SIZE = (288, 288)
CLOSE_SIDE_PX = 208
WIDE_SIZE = (448, 336)
FOOT_SHARE = 0.05
"""From above, a tower's foot looks much like a hub round a blade's root."""
KINDS = (
    "near",
    "wide",
    "close",
    "near",
    "backgrounds",
    "near",
    "close",
    "near",
    "wide",
    "near",
    "close",
    "near",
    "near",
)


def write_pool(folder: Path, seeds: range) -> int:
    """Render each seed that the folder lacks, and return how many that was."""
    written = 0
    for seed in seeds:
        kind = KINDS[seed % len(KINDS)]
        path = folder / kind / f"{seed}.{'jpg' if kind == 'backgrounds' else 'png'}"
        if path.exists() and (kind == "backgrounds" or path.with_suffix(".json").exists()):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        chance = Chance(f"pool {seed}")
        if kind == "backgrounds":
            _save(path, (generate_background if seed % 3 else generate_clutter)(seed, WIDE_SIZE))
        elif kind == "near" and chance.aside().odds(FOOT_SHARE):
            _save_cutout(path, render_tower_foot(seed, NEAR_SIZE, chance.uniform(70, 130)))
        elif kind == "wide" and chance.aside().odds(FOOT_SHARE):
            _save_cutout(path, render_tower_foot(seed, WIDE_SIZE, chance.log_uniform(15, 150)))
        elif kind == "near":
            _save_cutout(path, render_cutout(seed, NEAR_SIZE, chance.uniform(85, 120)))
        elif kind == "close":
            _save_cutout(path, render_close_up(seed, CLOSE_SIDE_PX))
        else:
            _save_cutout(
                path, render_cutout(seed, WIDE_SIZE, framing="no hub" if chance.odds(0.15) else "anywhere")
            )
        written += 1
    return written


def _save_cutout(path: Path, cutout: Cutout) -> None:
    _save(path.with_suffix(".hub.png"), cutout.hub)
    _save(path, cv2.merge([cutout.bgr, cutout.alpha]))
    _save(path.with_suffix(".survey.png"), cutout.survey)
    # The viewpoint goes last, so a reader that finds it finds them all.
    _write(path.with_suffix(".json"), msgspec.json.encode(cutout.viewpoint))


def _save(path: Path, picture: np.ndarray) -> None:
    _write(path, cv2.imencode(path.suffix, picture)[1].tobytes())


def _write(path: Path, content: bytes) -> None:
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_bytes(content)
    unfinished.replace(path)

"""Rendered fly-bys, kept between runs."""

from pathlib import Path

import numpy as np

from train.scenes.clip import write_clip
from train.scenes.flyby import FlightPlan, Flyby


def cached_clip(path: Path, plan: FlightPlan, decal: np.ndarray | None = None) -> Path:
    """The clip at `path`, rendered unless an earlier run finished it."""
    if not (done := path.with_suffix(".done")).exists():
        write_clip(Flyby(plan, decal), path)
        done.touch()
    return path

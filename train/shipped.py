"""The recipe of the shipped weights. They learn only from sources whose licences allow commercial use.

Why the hub network is trained so, from trials of one seed each:

- Length matters most. Hub IoU over `tune` was 0.87 after a quarter of the steps, and 0.90 after all of them.
- Cross-entropy holds close-ups better than the paper's threshold loss: 0.87 against 0.66 on `root_*`, for
  2 false hubs in 86 photos against none.
- Muon learns faster than AdamW: an IoU of 0.75 against 0.71 after 550 steps.
- The judge draws worse outlines, at 0.76 on `makes_*`, and mixing the two did not help. So it only says
  whether something is a hub.
"""

import json
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from train.design import Design
from train.fit import Recipe
from train.plan import CHECKPOINT_FILE, Plan, train_and_score
from train.scenes.pool import write_pool

RENDERS = 78000
LOTS = 500
HUB_RECIPE = Recipe(
    steps=45000,
    batch=256,
    learning_rate=3e-3,
    rendered_share=0.85,
    leave_out=("dtu",),
    seed=0,
    threshold_loss=False,
    muon=True,
    batch_uses=4,
)
TURBINES_WITH_HUBS = frozenset(
    f"fans/{name}"
    for name in ("9", "30", "37", "ORPDT-13", *(f"WTG-{number}" for number in (3, 4, 20, 26, 27, 31, 41, 42)))
)
"""An unlabelled hub shows in some of these turbines' blade photos."""


def bare_blades(data: Path, held_back: bool) -> tuple[Path, ...]:
    """Photos of blades with no hub. A quarter of the turbines are held back, to count false hubs on."""
    folder = data / "defects" / "fans"
    photos = json.loads((folder / "annotations.json").read_bytes())["images"]
    return tuple(
        folder / photo["file_name"]
        for photo in photos
        if photo["group"] not in TURBINES_WITH_HUBS
        and (zlib.crc32(photo["group"].encode()) % 4 == 0) == held_back
    )


def train_shipped_hub(data: Path, work: Path, workers: int = 0) -> Path:
    """The checkpoint to export. The renders and steps that `work` already holds are kept."""
    pool, run, blades = work / "pool", work / "hub", bare_blades(data, held_back=False)
    with ProcessPoolExecutor() as processes:
        list(processes.map(partial(write_pool, pool), (range(at, RENDERS, LOTS) for at in range(LOTS))))
    train_and_score(Plan(data / "hubs", run, Design(geometry=True), HUB_RECIPE, None, pool, workers, blades))
    return run / CHECKPOINT_FILE

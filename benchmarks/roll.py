"""How well a picture with no tags tells its roll. Each labelled photo is tried level, and turned.

python -m benchmarks.roll SPLIT...   (folders with images/ and masks/)
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.imaging.pose import Pose
from edge.runtime.installed import default_bundle
from edge.runtime.model import open_model
from edge.video.photo import list_photos, read_photo
from edge.vision.inspection.view import SMALLEST_HUB_PX
from edge.vision.roll import roll_of
from edge.vision.segmenter import Segmenter

FLIPPED = Pose(gimbal_yaw=10, gimbal_roll=180)
TRIALS = {
    "level": (0, None),
    "upside down": (2, None),
    "quarter turn": (1, None),
    "level, tagged 180": (0, FLIPPED),
    "upside down, tagged 180": (2, FLIPPED),
    "level, tagged level": (0, Pose(gimbal_yaw=10, gimbal_roll=0)),
}


def main(splits: list[Path]) -> None:
    model = open_model(default_bundle())
    segmenter, counts = Segmenter(model.runners, model.hub_class), defaultdict[str, Counter[str]](Counter)
    for path in (path for split in splits for path in list_photos(split / "images")):
        mask = read_photo(path.parents[1] / "masks" / f"{path.stem}.png").pixels[..., 0].copy()
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        stats[0] = 0
        if max(stats[largest := stats[:, 4].argmax(), 2:4]) < SMALLEST_HUB_PX:
            continue
        mask = np.equal(labels, largest).astype(np.uint8)
        pixels, site = read_photo(path).pixels, counts[f"{path.parents[1].name}/{path.stem[:3]}"]
        site["photos"] += 1
        for trial, (turns, pose) in TRIALS.items():
            picture = PackedPicture(np.rot90(pixels, turns).copy())
            hub = segmenter.outline(picture, Box(*cv2.boundingRect(np.rot90(mask, turns).copy())))
            site[trial] += bool(hub and roll_of(Frame(0, picture, 0.0, pose=pose), hub, segmenter))
    print("Photos called rolled:", "photos", *TRIALS, sep=" | ")
    for name, site in counts.items():
        print(name, *(site[one] for one in ("photos", *TRIALS)), sep=" | ")


if __name__ == "__main__":
    main([Path(one) for one in sys.argv[1:]])

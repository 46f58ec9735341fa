"""A sheet of the pictures that a model does worst on."""

from pathlib import Path

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture, Pixels
from edge.scoring.labels import Sample
from edge.scoring.metrics import Scores
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter

COLUMNS, ROWS, TILE_PX = 4, 3, 400
LABEL_BGR, MODEL_BGR = (0, 220, 0), (0, 0, 255)


def draw_worst(segmenter: Segmenter, samples: list[Sample], scores: Scores, path: Path) -> None:
    """Hubs reported where there is none come first, then the lowest IoUs."""
    captions = dict.fromkeys(scores.false_hubs, "false hub")
    captions |= {
        name: f"IoU {iou:.2f}" for name, iou in sorted(scores.ious.items(), key=lambda pair: pair[1])
    }
    by_name = {sample.name: sample for sample in samples}
    sheet = np.zeros((ROWS * TILE_PX, COLUMNS * TILE_PX, 3), np.uint8)
    for place, name in zip(range(ROWS * COLUMNS), captions, strict=False):
        row, column = divmod(place, COLUMNS)
        tile = _tile(segmenter, by_name[name], f"{captions[name]}  {name}")
        sheet[Box(column * TILE_PX, row * TILE_PX, TILE_PX, TILE_PX).slices] = tile
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", sheet)[1].data)


def _tile(segmenter: Segmenter, sample: Sample, caption: str) -> Pixels:
    picture, true = sample.read()
    found = union(segmenter.hubs(picture), picture)
    both = Box(*cv2.boundingRect(cv2.max(found, true)))
    window = Box.around(both.centre, 1.5 * both.long_side + 8, 1.5 * both.long_side + 8)
    tile, shown = np.empty((2, TILE_PX, TILE_PX, 3), np.uint8)
    picture.cut(window, tile)
    for mask, colour in (true, LABEL_BGR), (found, MODEL_BGR):
        PackedPicture(cv2.cvtColor(mask, cv2.COLOR_GRAY2BGR)).cut(window, shown)
        inside = cv2.inRange(shown, (128,) * 3, (255,) * 3)
        cv2.drawContours(
            tile, cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, colour, 2
        )
    tile[:24] //= 4
    cv2.putText(tile, caption, (4, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return tile

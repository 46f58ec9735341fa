"""A mask as COCO's compressed run lengths, with work in proportion to the hub's box alone."""

import cv2
import numpy as np

from edge.imaging.picture import Pixels
from edge.link.messages import MaskMessage, Part
from edge.link.outline import fill_outline


def coco_rle(mask: MaskMessage, part: Part | None = None) -> dict[str, object]:
    """What `pycocotools.mask.decode` takes, for the hub or for one of the mask's parts."""
    return {"size": [mask.height, mask.width], "counts": _compress(_run_lengths(mask, part))}


def _run_lengths(mask: MaskMessage, part: Part | None) -> Pixels:
    """Of background and hub in turn, down each column of the frame."""
    total = mask.width * mask.height
    outline, box = mask.shape(part)
    if not box:
        return np.array([total])
    pixels = cv2.copyMakeBorder(fill_outline(outline, box), 1, 1, 0, 0, cv2.BORDER_CONSTANT)
    rows, columns = np.divmod(np.flatnonzero(pixels[1:] != pixels[:-1]), box.width)
    places, times = np.unique((columns + box.x) * mask.height + rows + box.y, return_counts=True)
    # A run that ends a column and one that starts the next are the same run.
    edges = places[(times == 1) & (places < total)]
    return np.diff(edges, prepend=0, append=total)


def _compress(lengths: Pixels) -> str:
    """From the fourth on, a length is told against the last of its colour, five bits a character."""
    values = lengths.astype(np.int64)
    values[3:] -= lengths[1:-2]
    shifted = values[:, None] >> np.arange(0, 30, 5)
    more = (shifted >= 16) | (shifted < -16)
    characters = 48 + (shifted & 31) + 32 * more
    wanted = np.column_stack([np.ones(len(values), bool), more[:, :-1]])
    return characters[wanted].astype(np.uint8).tobytes().decode()

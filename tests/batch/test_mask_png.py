import io
import zlib

import numpy as np
import pytest
from PIL import Image

from edge.batch.mask_png import mask_png
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.vision.mask import HubMask, union


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (320, 180), (9000, 90), (1500, 1100)])
def test_it_decodes_to_the_union_of_the_masks(size):
    chance, picture = np.random.default_rng(0), PackedPicture(np.empty((*size[::-1], 3), np.uint8))
    cases = [[], [HubMask(picture.box, np.full((2, 2), 255, np.uint8), 1)]]
    for count in 1, 2, 3:
        corners = [np.sort(chance.integers(0, size, (2, 2)), axis=0).tolist() for _ in range(count)]
        boxes = [Box(x, y, right - x + 1, bottom - y + 1) for (x, y), (right, bottom) in corners]
        cases.append([HubMask(box, chance.integers(0, 256, (9, 9), np.uint8), 1) for box in boxes])
    for masks in cases:
        png = mask_png(masks, *size)
        np.testing.assert_array_equal(Image.open(io.BytesIO(png)), union(masks, picture), strict=True)
        # zlib, unlike Pillow, checks the stream's checksum and its end.
        assert len(zlib.decompress(png[41:-16])) == (size[0] + 1) * size[1]

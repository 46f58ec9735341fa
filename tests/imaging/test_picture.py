import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.imaging.box import Box
from edge.imaging.picture import OUTSIDE_GREY, PackedPicture, resample
from edge.vision.windows import tile_windows

SIDES = st.integers(1, 400)


@settings(derandomize=True, deadline=None)
@given(SIDES, SIDES, st.integers(-300, 300), st.integers(-300, 300), SIDES)
def test_a_window_shows_the_picture_where_they_meet_and_grey_elsewhere(width, height, x, y, side):
    picture, window = PackedPicture(np.full((height, width, 3), 200, np.uint8)), Box(x, y, side, side)
    out = np.zeros((64, 64, 3), np.uint8)
    picture.cut(window, out)
    assert set(np.unique(out)) <= {200, OUTSIDE_GREY}
    assert abs((out == 200).mean() - window.intersect(picture.box).area / window.area) < 2 / 64


def test_bgrx_gives_the_same_pixels_as_bgr():
    bgr = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
    region, bgrx = Box(7, 5, 100, 80), cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA)
    difference = cv2.absdiff(*(PackedPicture(pixels).bgr(region, (32, 32)) for pixels in (bgr, bgrx)))
    assert difference.max() <= 1


def test_reducing_drops_no_thin_line():
    for column in range(100, 130):
        line = np.zeros((1080, 1920), np.uint8)
        line[:, column] = 255
        assert resample(line, (512, 288)).any()


@settings(derandomize=True, deadline=None)
@given(SIDES, SIDES)
def test_tiles_cover_the_picture(width, height):
    picture, covered = Box(0, 0, width, height), np.zeros((height, width), bool)
    tiles = tile_windows(picture, (512, 288))
    for tile in tiles:
        covered[tile.intersect(picture).slices] = True
    assert covered.all()
    assert len(tiles) <= 3

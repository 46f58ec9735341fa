import cv2
import numpy as np
import pytest

from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.vision.inspection.trimming import trimmed
from tests.vision.inspection.hubs import RED


def shaded_paint():
    return np.repeat(np.linspace(150, 220, 300), 3).astype(np.uint8).reshape(300, 3) * np.ones(
        (300, 1, 1), "u1"
    )


@pytest.mark.parametrize("colour", [RED, (240, 240, 240)], ids=["rust", "bare primer"])
@pytest.mark.parametrize("mark", [Box(140, 130, 24, 14), Box(100, 90, 40, 70), Box(0, 280, 20, 20)])
def test_a_loose_box_shrinks_to_the_mark(mark, colour):
    picture = PackedPicture(shaded_paint())
    picture.pixels[mark.slices] = colour
    assert trimmed(mark.grown(7).intersect(picture.box), picture).iou(mark) > 0.8


def test_a_crack_keeps_its_faint_end():
    pixels = shaded_paint()
    cv2.line(pixels, (60, 150), (240, 150), (170, 170, 170))
    cv2.circle(pixels, (70, 150), 9, (20, 20, 20), -1)
    assert trimmed(Box(55, 138, 190, 24), PackedPicture(pixels)).right > 220


@pytest.mark.parametrize("box", [Box(100, 100, 40, 30), Box(0, 0, 1, 1), Box(0, 299, 300, 1)])
def test_a_box_with_nothing_to_see_stays(box):
    assert trimmed(box, PackedPicture(shaded_paint())) == box

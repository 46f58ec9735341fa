import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from edge.imaging.box import Box
from edge.link.messages import MaskMessage, decode, encode
from edge.link.outline import fill_outline, trace_outline
from edge.link.rle import coco_rle
from edge.vision.mask import HubMask

quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)
grids = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)).map(lambda a: a.astype(np.uint8) * 255)


def through_the_wire(hub, width, height):
    message = MaskMessage(frame=0, width=width, height=height, hub_box=hub.box, outline=trace_outline(hub))
    return decode(encode(message))


def spinner(hole=False, blade=False):
    grid = cv2.ellipse(np.zeros((120, 160), np.uint8), (80, 60), (79, 59), 0, 0, 360, 255, -1)
    cv2.rectangle(grid, (20, 0), (60, 119), 255, -1)
    if hole:
        cv2.circle(grid, (90, 60), 25, 0, -1)
    if blade:
        cv2.line(grid, (70, 0), (110, 119), 0, 14)
    return cv2.GaussianBlur(grid, (0, 0), 1.5)


@pytest.mark.parametrize("size", [(16, 12), (60, 45), (256, 190), (300, 225), (1500, 40), (2880, 2160)])
@pytest.mark.parametrize(
    "grid", [spinner(), spinner(hole=True), spinner(blade=True)], ids=["whole", "hole", "cut"]
)
def test_a_hub_of_any_size_arrives_true_and_small(size, grid):
    hub = HubMask(Box(7, 0, *size), grid, 1.0)
    message = through_the_wire(hub, 3840, 2160)
    sent, received = hub.pixels(), fill_outline(message.outline, hub.box)
    assert cv2.countNonZero(sent & received) / cv2.countNonZero(sent | received) >= 0.98
    assert len(encode(message.outline)) < 700


@quick
@given(grids)
def test_a_tiny_mask_arrives_exactly(grid):
    hub = HubMask(Box(0, 0, *grid.shape[::-1]), grid, 1.0)
    assert np.array_equal(through_the_wire(hub, *grid.shape[::-1]).pixels(), grid)


@pytest.mark.parametrize("size", [(256, 256), (16384, 8192)])
@pytest.mark.parametrize("pattern", ["noise", "comb"])
def test_a_senseless_mask_still_makes_a_valid_message(size, pattern):
    grid = np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8)
    if pattern == "comb":
        grid[:], grid[::2], grid[:, 0] = 0, 255, 255
    message = through_the_wire(HubMask(Box(0, 0, *size), grid, 1.0), *size)
    assert message.outline and len(encode(message)) < 2**16


@quick
@given(grids, st.tuples(*[st.sampled_from([0, 1, 700])] * 4))
def test_the_rle_is_what_pycocotools_makes(coco, grid, margins):
    left, top, right, bottom = margins
    box = Box(left, top, *grid.shape[::-1])
    message = through_the_wire(HubMask(box, grid, 1.0), box.right + right, box.bottom + bottom)
    expected = coco.encode(np.asfortranarray(message.pixels() // 255))
    assert coco_rle(message) == {"size": expected["size"], "counts": expected["counts"].decode()}


def test_no_hub_is_an_empty_rle_even_in_the_largest_frame(coco):
    rle = coco_rle(MaskMessage(frame=0, width=16384, height=8192))
    assert (
        rle["counts"]
        == coco.frPyObjects({"size": rle["size"], "counts": [2**27]}, 8192, 16384)["counts"].decode()
    )

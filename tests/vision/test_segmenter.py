import numpy as np
import pytest

from edge.imaging.box import Box
from edge.vision.geometry import Viewpoint
from edge.vision.mask import HubMask, union
from edge.vision.segmenter import Segmenter, _accepted
from tests.vision.discs import RedRunner, discs, iou, red_segmenter


@pytest.mark.parametrize(
    ("size", "disc"),
    [
        ((1920, 1080), (700, 400, 20)),
        ((1920, 1080), (960, 540, 300)),
        ((1920, 1080), (1900, 20, 150)),
        ((1920, 1080), (960, 540, 900)),
        ((1080, 1920), (100, 1800, 22)),
        ((640, 640), (320, 320, 250)),
        ((5280, 2970), (4000, 900, 700)),
        ((200, 120), (50, 60, 25)),
    ],
)
def test_the_mask_lands_on_the_hub_at_any_size_and_place(size, disc):
    picture, true = discs(size, disc)
    hubs = red_segmenter().hubs(picture)
    assert len(hubs) == 1
    assert hubs[0].box.intersect(picture.box) == hubs[0].box
    assert iou(union(hubs, picture), true) > 0.96


def test_a_photo_gives_every_hub_largest_first():
    picture, true = discs((1920, 1080), (300, 300, 40), (1200, 500, 150), (1700, 900, 25))
    hubs = red_segmenter().hubs(picture)
    assert [hub.box.width for hub in hubs] == pytest.approx([300, 80, 50], abs=6)
    assert iou(union(hubs, picture), true) > 0.96


@pytest.mark.parametrize("size", [(1920, 1080), (1, 1), (3, 900), (900, 3)])
def test_a_picture_without_a_hub_gives_none(size):
    assert red_segmenter().hubs(discs(size)[0]) == []


def test_a_hub_cut_in_two_by_a_blade_is_one_hub():
    picture, true = discs((1280, 720), (600, 300, 100))
    picture.pixels[:, 610:625] = true[:, 610:625] = 0
    hub = red_segmenter().outline(picture, picture.box.around((600, 300), 200, 200))
    assert iou(union([hub], picture), true) > 0.93


def test_a_whole_frame_network_needs_no_window():
    picture, true = discs((1280, 720), (900, 200, 120), (200, 500, 60))
    hubs = Segmenter({"whole": RedRunner(512, 512)}).hubs(picture)
    assert len(hubs) == 2
    assert iou(union(hubs, picture), true) > 0.96


@pytest.mark.parametrize(("confidence", "kept"), [(0.3, "small"), (0.9, "large")])
def test_of_two_that_overlap_a_hub_that_faces_some_way_beats_a_surer_one_that_does_not(confidence, kept):
    pixels = np.full((8, 8), 255, np.uint8)
    hubs = {
        "small": HubMask(Box(500, 20, 100, 100), pixels, 0.94, viewpoint=Viewpoint(0, -60, 0.98)),
        "large": HubMask(Box(0, 0, 640, 670), pixels, 0.97, viewpoint=Viewpoint(0, 0, confidence)),
    }
    assert [hub.box for hub in _accepted(hubs.values())] == [hubs[kept].box]

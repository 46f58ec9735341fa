import cv2
import numpy as np
import pytest

from edge.imaging.box import Box
from edge.vision.inspection.scanner import KINDS
from train.defects.cracks import SUPERSAMPLING, draw_tapering
from train.defects.decal import apply_decal
from train.defects.lookalikes import paint_fitting, paint_seam
from train.defects.painter import paint_decal
from train.defects.transplants import lift_line, lift_patch


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [16, 75])
def test_a_defect_shows_and_follows_its_seed(kind, size):
    for seed in range(10):
        decal = paint_decal(kind, size, np.random.default_rng(seed))
        assert decal.shape == (size, size, 4)
        assert np.count_nonzero(decal[..., 3] > 25) >= size // 2
        assert np.array_equal(decal, paint_decal(kind, size, np.random.default_rng(seed)))


@pytest.mark.parametrize("width_px", [1, 2, 4])
def test_a_crack_is_drawn_no_wider_than_asked(width_px):
    canvas = np.zeros((120 * SUPERSAMPLING,) * 2, np.uint8)
    draw_tapering(canvas, np.linspace(0.1, 0.9, 20) + 0.5j, width_px, 0)
    assert np.count_nonzero(canvas[:, 180]) / SUPERSAMPLING == pytest.approx(width_px, abs=0.4)


def test_a_decal_stays_on_its_surface_and_inside_the_picture():
    rng = np.random.default_rng(0)
    surface = np.zeros((64, 64), np.uint8)
    surface[:, :32] = 255
    bgr = np.full((64, 64, 3), 150, np.uint8)
    for centre in [(32, 32), (0, 0), (63, 70), (-200, 5)] * 10:
        before = bgr.copy()
        change = apply_decal(bgr, rng.choice([paint_fitting, paint_seam])(50, rng), centre, surface)
        assert (bgr != before).any(axis=2)[change > 0].all()
    assert (bgr[:, 32:] == 150).all()
    assert (bgr[:, :32] != 150).any()


def test_a_transplant_brings_the_defect_s_contrast_and_not_its_blade_s_shading():
    blade = np.repeat(np.linspace((60, 70, 80), (120, 140, 160), 100)[None], 100, axis=0)
    blade[42:58, 42:58] *= (0.4, 0.5, 0.6)
    decal = lift_patch(blade.astype(np.uint8), Box(35, 35, 30, 30))
    hub = np.full((100, 100, 3), 200, np.uint8)
    change = apply_decal(hub, decal, (50, 50), np.full((100, 100), 255, np.uint8))
    assert hub[50, 50].tolist() == pytest.approx((80, 100, 120), abs=6)
    assert Box(*cv2.boundingRect(np.uint8(change > 5))) == Box(42, 42, 16, 16)


def test_a_box_across_a_blade_s_edge_is_not_lifted():
    blade = np.full((100, 100, 3), 200, np.uint8)
    blade[:, 50:] = np.random.default_rng(0).integers(0, 120, (100, 50, 3))
    assert lift_patch(blade, Box(30, 30, 40, 40)) is None


def test_a_crack_is_lifted_without_the_marks_beside_it():
    wall, mask = np.full((60, 60, 3), 100, np.uint8), np.zeros((60, 60), np.uint8)
    wall[30, 10:50], wall[25, 10:50], mask[30, 10:50] = 50, 50, 255
    hub = np.full_like(wall, 200)
    apply_decal(hub, lift_line(wall, mask, Box(10, 24, 40, 12)), (30, 30), np.full_like(mask, 255))
    assert hub[[25, 30], 30, 0].tolist() == pytest.approx([200, 100], abs=5)

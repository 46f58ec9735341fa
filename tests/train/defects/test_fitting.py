import cv2
import numpy as np
import pytest
import torch

from edge.imaging.box import Box
from edge.vision.finding import FindingKind
from edge.vision.inspection.scanner import CELL_PX, CLASSES
from tests.vision.inspection.hubs import drawn_hub
from train.defects.fitting import cell_losses, fit
from train.defects.network import DefectDesign, DefectNet, load_network, save_network
from train.defects.patches import PATCH_PX, PatchSampler
from train.defects.surfaces import BACKGROUND, SOUND, UNKNOWN, surface_of
from train.network.hubnet import normalised


def drawn_surface(side=240, marks=()):
    picture, hub = drawn_hub(side)
    mask = np.zeros(picture.pixels.shape[:2], np.uint8)
    hub.draw(mask)
    return surface_of(picture.pixels, mask, marks)


def sampler(seed=0):
    return PatchSampler([drawn_surface()], [], np.random.default_rng(seed))


def test_a_box_labels_its_middle_and_leaves_its_corners_unknown():
    surface = drawn_surface(marks=[(FindingKind.STAIN, Box(300, 180, 40, 40))])
    x, y = map(round, surface.mark_points[0])
    labels = surface.labels[[y, y + 19, y + 30, 0], [x, x + 19, x + 30, 0]]
    assert labels.tolist() == [CLASSES.index("stain"), UNKNOWN, SOUND, BACKGROUND]


def test_a_hub_too_small_to_inspect_is_not_trained_on():
    assert drawn_surface(side=60) is None


def test_patches_show_every_kind_where_their_labels_say():
    patches = sampler()
    pictures, labels = map(np.stack, zip(*(patches.patch(patches.place()) for _ in range(80)), strict=True))
    assert set(np.unique(labels)) == set(range(UNKNOWN + 1))
    cells = np.stack([cv2.resize(bgr, labels.shape[1:], interpolation=cv2.INTER_AREA) for bgr in pictures])
    redness = cells[..., 2].astype(int) - cells[..., 0]
    assert redness[labels == CLASSES.index("corrosion")].mean() > redness[labels == SOUND].mean() + 25


def test_fitting_lowers_the_loss_and_survives_saving(tmp_path):
    torch.manual_seed(0)
    network, unseen = DefectNet(), sampler(seed=1)
    batch = zip(*(unseen.patch(unseen.place()) for _ in range(8)), strict=True)
    pictures, labels = (torch.from_numpy(np.stack(column)) for column in batch)

    def loss(network):
        logits = network.train()(normalised(pictures))
        assert logits.shape[1:] == (len(CLASSES), PATCH_PX // CELL_PX, PATCH_PX // CELL_PX)
        return cell_losses(logits, labels.long()).mean().item()

    before = loss(network)
    fit(network, sampler(), steps=8, learning_rate=0.03)
    assert loss(network) < 0.8 * before
    save_network(tmp_path / "defects.safetensors", network, DefectDesign())
    assert loss(load_network(tmp_path / "defects.safetensors")[0]) == pytest.approx(loss(network), rel=0.02)

import cv2
import numpy as np
import pytest
import torch

from edge.imaging.box import Box
from edge.runtime.bundle import SHIPPED_BUNDLE
from edge.vision.finding import FindingKind
from edge.vision.inspection.scanner import CELL_PX, CLASSES
from tests.vision.inspection.hubs import drawn_hub
from train.defects.check_fitting import fit_checker
from train.defects.check_network import CROP_PX, CheckNet
from train.defects.checkpoint import DefectDesign, DefectNetworks, load_defect_networks, with_every_class
from train.defects.fitting import cell_losses, fit
from train.defects.network import DefectNet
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
    x, y = map(round, surface.marks[0][1].centre)
    labels = surface.labels[[y, y + 19, y + 30, 0], [x, x + 19, x + 30, 0]]
    assert labels.tolist() == [CLASSES.index("stain"), UNKNOWN, SOUND, BACKGROUND]


def test_a_hub_too_small_to_inspect_is_not_trained_on():
    assert drawn_surface(side=60) is None


def test_patches_show_every_kind_where_their_labels_say():
    patches = sampler()
    pictures, labels = map(np.stack, zip(*(patches.patch(patches.spot()) for _ in range(80)), strict=True))
    assert set(np.unique(labels)) == set(range(UNKNOWN + 1))
    cells = np.stack([cv2.resize(bgr, labels.shape[1:], interpolation=cv2.INTER_AREA) for bgr in pictures])
    redness = cells[..., 2].astype(int) - cells[..., 0]
    assert redness[labels == CLASSES.index("corrosion")].mean() > redness[labels == SOUND].mean() + 25


def test_fitting_lowers_the_loss_and_survives_saving(tmp_path):
    torch.manual_seed(0)
    network, unseen = DefectNet(), sampler(seed=1)
    batch = zip(*(unseen.patch(unseen.spot()) for _ in range(8)), strict=True)
    pictures, labels = (torch.from_numpy(np.stack(column)) for column in batch)

    def loss(network):
        logits = network.train()(normalised(pictures))
        assert logits.shape[1:] == (len(CLASSES), PATCH_PX // CELL_PX, PATCH_PX // CELL_PX)
        return cell_losses(logits, labels.long()).mean().item()

    before = loss(network)
    fit(network, sampler(), steps=8, learning_rate=0.06)
    assert loss(network) < 0.9 * before
    DefectNetworks(network, None, DefectDesign()).save(tmp_path / "defects.safetensors")
    saved = load_defect_networks(tmp_path / "defects.safetensors")
    assert loss(saved.proposer) == pytest.approx(loss(network), rel=0.02)


def test_a_network_with_five_classes_loads_and_gains_the_sixth(tmp_path):
    DefectNetworks(DefectNet(5), None, DefectDesign(CLASSES[:5])).save(tmp_path / "old.safetensors")
    old, pictures = load_defect_networks(tmp_path / "old.safetensors"), torch.randn(1, 3, 32, 32)
    logits = with_every_class(old.proposer).eval()(pictures)
    assert old.checker is None
    assert torch.allclose(logits[:, :5], old.proposer(pictures), atol=1e-5)
    assert logits.softmax(1)[:, 5].max() < 0.01


def test_the_second_look_learns_with_its_trunk_frozen():
    def examples(seed):
        for index, level in enumerate(np.random.default_rng(seed).integers(150, 220, 24)):
            pair = np.full((CROP_PX, 2 * CROP_PX, 3), level, np.uint8)
            yield cv2.circle(pair, (48, 48), 20, (20, 60, 140), -1) if index % 2 else pair, 2 * (index % 2)

    network = load_defect_networks(SHIPPED_BUNDLE / "inspect.safetensors").checker or CheckNet(
        pretrained=True
    )
    trunk = [weight.clone() for weight in network.trunk.state_dict().values()]
    fit_checker(network, ((pair, 2 - label) for pair, label in examples(0)))
    pairs, labels = zip(*examples(1), strict=True)
    guesses = network(normalised(torch.from_numpy(np.stack(pairs))))[:, : len(CLASSES)].argmax(1)
    assert guesses.flatten().tolist() == [2 - label for label in labels]
    assert all(map(torch.equal, trunk, network.trunk.state_dict().values()))

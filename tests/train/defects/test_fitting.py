import cv2
import numpy as np
import pytest
import torch
from torch.nn.functional import pixel_shuffle

from edge.imaging.box import Box
from edge.vision.finding import FindingKind
from edge.vision.inspection.scanner import CELL_PX, CLASSES
from tests.vision.inspection.hubs import drawn_hub
from train.checkpoint import write_checkpoint
from train.defects.backbone import shipped_backbone
from train.defects.checkpoint import DefectNetworks, load_defect_networks
from train.defects.fitting import cell_losses, fit_proposer
from train.defects.head_fitting import LEVELS_A_UNIT, draw_windows, fit_head, hard_negatives, mark_losses
from train.defects.judge_network import Heads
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
    assert set(np.unique(labels)) == {*range(BACKGROUND + 1), UNKNOWN}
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
    fit_proposer(network, sampler(), steps=8, rate=0.06)
    assert loss(network) < 0.9 * before
    (tmp_path / "defects.safetensors").write_bytes(DefectNetworks(network, Heads(), {}).packed())
    saved = load_defect_networks(tmp_path / "defects.safetensors")
    assert loss(saved.proposer) == pytest.approx(loss(network), rel=0.02)


@pytest.mark.parametrize(("version", "classes"), [(1, 5), (2, 6)])
def test_an_older_checkpoint_keeps_its_proposer_and_gains_the_judge(tmp_path, monkeypatch, version, classes):
    monkeypatch.setattr("train.checkpoint.FORMAT_VERSION", version)
    network, design = DefectNet().eval(), {"classes": CLASSES[:classes], "settings": {"score_offset": 9.0}}
    network.head[1] = torch.nn.Conv2d(64, classes, 1)
    groups = {"network": network.state_dict()} | (
        {"checker": {"mean": torch.zeros(1)}} if version == 2 else {}
    )
    write_checkpoint(tmp_path / "old.safetensors", groups, defect_design=design)
    monkeypatch.undo()
    old, shipped = load_defect_networks(tmp_path / "old.safetensors"), load_defect_networks()
    pictures = torch.randn(1, 3, 32, 32)
    logits = old.proposer(pictures)
    assert torch.allclose(logits[:, :classes], network(pictures), atol=1e-5)
    assert logits.softmax(1)[:, classes:].sum(1).max() < 0.01
    assert torch.equal(old.heads.usual, shipped.heads.usual) and old.settings == shipped.settings


def test_a_head_learns_from_the_frozen_backbone_and_names_the_windows_that_fool_it():
    torch.manual_seed(0)
    head, windows = Heads().marks.eval(), draw_windows(shipped_backbone(), sampler(), 8)
    before = hard_negatives(head, windows, mark_losses)
    fit_head(head, [windows], mark_losses, 120)
    features = windows.features.permute(0, 3, 1, 2) / LEVELS_A_UNIT
    outputs, is_mark = (
        pixel_shuffle(head(features), 2).argmax(1),
        (windows.labels > SOUND) & (windows.labels < BACKGROUND),
    )
    assert len(before) == 8
    assert (
        (outputs[is_mark] != SOUND).float().mean()
        > 0.7
        > 0.1
        > (outputs[windows.labels == SOUND] != SOUND).float().mean()
    )

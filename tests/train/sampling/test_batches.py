import pickle

import cv2
import numpy as np
import pytest
import torch

from edge.imaging.box import Box
from edge.scoring.labels import read_split
from tests.train.photos import write_data
from train.design import Design
from train.sampling import examples
from train.sampling.batches import Batches
from train.sampling.stills import hub_boxes
from train.sampling.training_set import TrainingSet
from train.scenes.chance import Chance
from train.scenes.pool import write_pool


def test_the_label_moves_with_the_picture(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "recolour", lambda pixels, chance: pixels)
    stills, chance = TrainingSet(read_split(write_data(tmp_path) / "train"), None, 0), Chance(0)
    cut = [examples.follow_example(stills, chance, 192) for _ in range(40)]
    cut += [examples.find_example(stills, chance, 288, 512) for _ in range(20)]
    white = np.concatenate([example.pixels.min(2).ravel() > 150 for example in cut])
    hub = np.concatenate([example.coverage.ravel() > 127 for example in cut])
    assert (white & hub).sum() / (white | hub).sum() > 0.93


def test_a_step_gives_the_same_batch_again_and_shares_sum_to_one(tmp_path):
    classes = ("background", "hub", "bar")
    stills = TrainingSet(read_split(write_data(tmp_path, classes=classes) / "train"), None, 0, 3)
    batches = Batches(stills, Design(classes=classes), 8, "0")
    pictures, shares, *_ = batches[1]
    assert (pictures.shape, batches[0][0].shape) == ((8, 192, 192, 3), (4, 288, 288, 3))
    assert torch.equal(pictures, batches[1][0])
    assert not torch.equal(pictures, batches[2][0])
    assert shares.sum(1).flatten().tolist() == pytest.approx([1] * 8 * 96 * 96)
    assert shares.amax((0, 2, 3)).tolist() == [1, 1, 1]


def test_near_pieces_are_one_hub_and_far_ones_another():
    mask = np.zeros((100, 300), np.uint8)
    for corners in [((10, 10), (39, 49)), ((45, 10), (59, 49)), ((200, 20), (219, 39))]:
        cv2.rectangle(mask, *corners, 255, -1)
    assert hub_boxes(mask) == [Box(10, 10, 50, 40), Box(200, 20, 20, 20)]


def test_a_spawned_worker_s_training_set_gives_the_same_batches(tmp_path):
    batches = Batches(TrainingSet(read_split(write_data(tmp_path) / "train"), None, 0), Design(), 2, "0")
    assert torch.equal(pickle.loads(pickle.dumps(batches))[1].pictures, batches[1].pictures)


def test_geometry_and_the_last_mask_move_with_the_picture_mirrored_or_not(tmp_path):
    write_pool(tmp_path / "pool", range(7))
    stills = TrainingSet(read_split(write_data(tmp_path) / "train"), tmp_path / "pool", 1)
    chance, fits, overlaps = Chance(0), [], []
    for pixels, coverage, _, truth in (examples.track_example(stills, chance, 128) for _ in range(60)):
        _, yaw_cos, yaw_sin, _, _, _, forward, right, _ = truth.extras
        rows, columns = np.nonzero(~np.isnan(right))
        if len(rows) > 100:
            fits.append(np.corrcoef((forward * yaw_sin + right * yaw_cos)[rows, columns], columns)[0, 1])
        last, hub = pixels[..., 3] == 255, coverage > 127
        if last.any() and hub.any():
            overlaps.append((last & hub).sum() / (last | hub).sum())
    assert len(fits) > 20
    assert np.quantile(fits, 0.1) > 0.85
    assert 0.6 < np.median(overlaps) < 0.97


def test_renders_that_are_not_held_in_memory_give_the_same_batches(tmp_path):
    write_pool(tmp_path / "pool", range(13))
    stills = TrainingSet(read_split(write_data(tmp_path) / "train"), tmp_path / "pool", 1)
    held = Batches(stills, Design(geometry=True), 2, "0")
    read_afresh = pickle.loads(pickle.dumps(held))
    assert len(pickle.dumps(held)) < 20_000
    for step in range(3):
        torch.testing.assert_close(read_afresh[step], held[step], equal_nan=True)

from random import Random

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
from train.sampling.library import Library
from train.sampling.stills import hub_boxes


def test_the_label_moves_with_the_picture(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "recolour", lambda pixels, random: pixels)
    library, random = Library(read_split(write_data(tmp_path) / "train"), None, 0), Random(0)
    cut = [examples.follow_example(library, random, 192) for _ in range(40)]
    cut += [examples.find_example(library, random, 288, 512) for _ in range(20)]
    white = np.concatenate([example.pixels.min(2).ravel() > 150 for example in cut])
    hub = np.concatenate([example.coverage.ravel() > 127 for example in cut])
    assert (white & hub).sum() / (white | hub).sum() > 0.93


def test_a_step_gives_the_same_batch_again_and_shares_sum_to_one(tmp_path):
    classes = ("background", "hub", "bar")
    library = Library(read_split(write_data(tmp_path, classes=classes) / "train"), None, 0, 3)
    batches = Batches(library, Design(classes=classes), 8, "0")
    pictures, shares = batches[1]
    assert (pictures.shape, batches[0][0].shape) == ((8, 192, 192, 3), (6, 288, 288, 3))
    assert torch.equal(pictures, batches[1][0])
    assert not torch.equal(pictures, batches[2][0])
    assert shares.sum(1).flatten().tolist() == pytest.approx([1] * 8 * 96 * 96)
    assert shares.amax((0, 2, 3)).tolist() == [1, 1, 1]


def test_near_pieces_are_one_hub_and_far_ones_another():
    mask = np.zeros((100, 300), np.uint8)
    for corners in [((10, 10), (39, 49)), ((45, 10), (59, 49)), ((200, 20), (219, 39))]:
        cv2.rectangle(mask, *corners, 255, -1)
    assert hub_boxes(mask) == [Box(10, 10, 50, 40), Box(200, 20, 20, 20)]

import cv2
import numpy as np

from train.sampling.clouds import with_cloud
from train.scenes.chance import Chance

SKY = np.full((128, 128, 3), (160, 90, 40), np.uint8)


def test_a_cloud_mostly_shows_against_the_hub_and_leaves_the_far_sky_alone():
    coverage = cv2.circle(np.zeros((128, 128), np.uint8), (30, 30), 12, 255, -1)
    rim = cv2.dilate(coverage, np.ones((5, 5), np.uint8)) > coverage
    clouded = np.array([(with_cloud(SKY, coverage, Chance(seed)) != SKY).any(axis=2) for seed in range(40)])
    assert clouded[:, rim].any(axis=1).mean() > 0.6
    assert not clouded[:, 100:, 100:].any()


def test_there_is_none_without_a_hub():
    assert (with_cloud(SKY, np.zeros((128, 128), np.uint8), Chance(0)) == SKY).all()

"""Gives both methods the same help: a step that picks the hub by its shape, and tuned settings."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from edge.errors import HubwatchError
from edge.imaging.picture import Pixels
from edge.scoring.labels import Sample
from edge.scoring.metrics import Scores
from train.baselines.features import Floats, features_of
from train.baselines.fuzzy import FuzzyClustering
from train.baselines.gaussian import GaussianModel

METHODS: dict[str, tuple[type[FuzzyClustering | GaussianModel], tuple[int, ...]]] = {
    "fuzzy clustering": (FuzzyClustering, (3, 5, 8, 12)),
    "offline Gaussian model": (GaussianModel, (1, 4, 8, 16)),
}
THRESHOLDS = (0.3, 0.5, 0.7, 0.8, 0.9)
CORES = (0.0, 0.3, 0.6, 0.85)
MOST_TUNING_PHOTOS = 100
PIXELS_A_PHOTO = 200


def thickest_blob(chances: Floats, threshold: float, core: float) -> Pixels:
    """A hub is thicker than its blades: keep what discs of at least `core` times the thickest can reach."""
    depth = cv2.distanceTransform(np.pad(chances > threshold, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    _, deepest, _, (x, y) = cv2.minMaxLoc(depth)
    if not deepest:
        return np.zeros(chances.shape, np.uint8)
    blobs = cv2.connectedComponents((depth > core * deepest).view(np.uint8))[1]
    reach = cv2.distanceTransform((blobs != blobs[y, x]).view(np.uint8), cv2.DIST_L2, 3)
    return ((reach <= core * deepest) & (depth > 0)) * np.uint8(255)


def score_baselines(train: list[Sample], val: list[Sample]) -> Iterator[str]:
    reduced = [pair for pair in map(_reduced, train) if pair[1].any() and not pair[1].all()]
    if not reduced:
        raise HubwatchError("no training mask marks a hub: check that the hub is not black in the masks")
    random = np.random.default_rng(0)
    hub, background = (
        np.concatenate([random.choice(features[true == value], PIXELS_A_PHOTO) for features, true in reduced])
        for value in (255, 0)
    )
    tuning = reduced[:: -(-len(reduced) // MOST_TUNING_PHOTOS)]
    for name, (method, counts) in METHODS.items():
        models = {count: method(hub, background, count) for count in counts}
        trials = {setting: Scores() for setting in product(counts, THRESHOLDS, CORES)}
        for (number, (features, true)), count in product(enumerate(tuning), counts):
            chances = models[count].hub_chances(features)
            for threshold, core in product(THRESHOLDS, CORES):
                trials[count, threshold, core].add(str(number), thickest_blob(chances, threshold, core), true)
        count, threshold, core = max(trials, key=lambda setting: trials[setting].hub_iou)
        scores = Scores()
        for sample in val:
            picture, true = sample.read()
            blob = thickest_blob(models[count].hub_chances(features_of(picture)), threshold, core)
            scores.add(sample.name, _resized(blob, true.shape), true)
        yield f"{name} ({count} groups, threshold {threshold}, core {core}): {scores}"


def _reduced(sample: Sample) -> tuple[Floats, Pixels]:
    picture, true = sample.read()
    features = features_of(picture)
    return features, _resized(true, features.shape)


def _resized(mask: Pixels, shape: tuple[int, ...]) -> Pixels:
    return (cv2.resize(mask, (shape[1], shape[0])) > 127) * np.uint8(255)

"""An offline Gaussian model: a mixture for the hub and one for the background, fitted beforehand."""

import cv2
import numpy as np
from scipy.special import softmax
from scipy.stats import multivariate_normal

from edge.vision.inspection.scanner import sigmoid
from train.baselines.features import Floats

ROUNDS = 20


class _Mixture:
    """Full covariances, by expectation-maximisation."""

    def __init__(self, points: Floats, components: int) -> None:
        ranks = points[:, 0].argsort().argsort()
        shares = np.eye(components)[ranks * components // len(points)]
        for _ in range(ROUNDS):
            shares = shares + 1e-9
            self._weights, floor = shares.mean(0), 0.5 * np.eye(points.shape[1])
            self._components = [
                multivariate_normal(
                    np.average(points, 0, own), np.cov(points.T, aweights=own, ddof=0) + floor
                )
                for own in shares.T
            ]
            shares = softmax(self._component_logs(points), axis=1)

    def log_density(self, points: Floats) -> Floats:
        return np.logaddexp.reduce(self._component_logs(points), axis=1)

    def _component_logs(self, points: Floats) -> Floats:
        return np.column_stack([each.logpdf(points) for each in self._components]) + np.log(self._weights)


class GaussianModel:
    def __init__(self, hub: Floats, background: Floats, components: int) -> None:
        self._hub, self._background = _Mixture(hub, components), _Mixture(background, components)

    def hub_chances(self, features: Floats) -> Floats:
        points = features.reshape(-1, features.shape[2])
        lead = self._hub.log_density(points) - self._background.log_density(points)
        chances = sigmoid(lead)
        return cv2.blur(chances.reshape(features.shape[:2]), (3, 3)).astype(np.float32)

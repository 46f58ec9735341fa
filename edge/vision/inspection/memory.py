"""What inspectors' verdicts have taught a bundle: each moves the scores of the marks that look like it."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MEMORY_FILE = "check.verdicts.npz"
UNRELATED_COSINE = 0.3
"""Any two marks may be this alike. If that counted, dismissals would add up to hide real defects."""
Floats = NDArray[np.float32]


def unit(features: Floats) -> Floats:
    return features / np.maximum(np.linalg.norm(features, axis=-1, keepdims=True), 1e-6)


def likeness(examples: Floats, features: Floats) -> Floats:
    """1 for the same features, and 0 for unrelated ones. `examples` have unit length."""
    excess = np.maximum(unit(features) @ examples.T - UNRELATED_COSINE, 0)
    return np.asarray(excess / (1 - UNRELATED_COSINE), np.float32)


@dataclass(frozen=True, eq=False)
class VerdictMemory:
    examples: Floats
    """The features of reviewed marks, one a row, of unit length."""
    weights: Floats

    def shift(self, features: Floats) -> float:
        """In log odds."""
        return float(likeness(self.examples, features) @ self.weights)

    def packed(self) -> bytes:
        stored = io.BytesIO()
        np.savez(stored, examples=self.examples.astype(np.float16), weights=self.weights)
        return stored.getvalue()

    @classmethod
    def read(cls, path: Path) -> VerdictMemory:
        with np.load(path, allow_pickle=False) as stored:
            return cls(stored["examples"].astype(np.float32), stored["weights"])

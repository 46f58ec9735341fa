"""What every backend offers."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from edge.imaging.picture import Pixels

PICTURE = "picture"
LOGITS = "logits"
"""The names of every graph's one input and one output."""

Logits = NDArray[np.float32]


class Runner(Protocol):
    """One pass, ready to run. It owns both buffers, and serves one thread at a time."""

    picture: Pixels
    """Height x width x 3, uint8 BGR. Write the input into it; never replace it.

    The pass `track` has the last mask as a fourth channel.
    """

    def infer(self) -> Logits:
        """Classes x height x width, over the whole of `picture`. Valid until the next call."""

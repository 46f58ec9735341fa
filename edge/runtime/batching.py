"""Several pictures in one call, for a pass that takes them one above the other."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from edge.imaging.picture import Pixels
from edge.runtime.runner import Logits, Runner

Key = TypeVar("Key")


def infer_each(runner: Runner, pictures: Iterable[tuple[Key, Pixels]]) -> Iterator[tuple[Key, Logits]]:
    """Each picture's logits, in order, and valid until the next. An ordinary pass is a batch of one."""
    waiting: list[Key] = []
    batch = 1
    for key, picture in pictures:
        batch, top = len(runner.picture) // len(picture), len(waiting) * len(picture)
        runner.picture[top : top + len(picture)] = picture
        waiting.append(key)
        if len(waiting) == batch:
            yield from zip(waiting, np.split(runner.infer(), batch, axis=1), strict=True)
            waiting = []
    if waiting:
        yield from zip(waiting, np.split(runner.infer(), batch, axis=1), strict=False)

"""What the flight's own code feeds a network, kept on disk."""

import os
import tempfile
from collections.abc import Iterator

import numpy as np

from edge.imaging.picture import Pixels
from edge.runtime.runner import Logits, Runner


class Recording:
    """A runner that keeps each picture it is asked about. Close it to free the disk."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.picture = runner.picture
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed by close)
        self._count = 0

    def infer(self) -> Logits:
        self._file.seek(0, os.SEEK_END)
        self._file.write(self.picture.data)
        self._count += 1
        return self._runner.infer()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Pixels]:
        return self.spread(len(self))

    def spread(self, most: int) -> Iterator[Pixels]:
        """At most so many pictures, evenly from first to last."""
        size = self.picture.nbytes
        for index in np.linspace(0, len(self) - 1, min(most, len(self))).round().astype(int).tolist():
            self._file.seek(index * size)
            stored = self._file.read(size)
            yield np.frombuffer(stored, np.uint8).reshape(self.picture.shape)

    def close(self) -> None:
        self._file.close()

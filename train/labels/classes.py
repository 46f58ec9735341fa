"""Which of the model's classes each name in the labels stands for."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from edge.errors import HubwatchError
from edge.scoring.labels import MOST_CLASSES
from edge.vision.finding import FindingKind
from train.labels.shapes import Shape

BACKGROUND, FOLLOWED = 0, 1
BACKGROUND_NAMES = ("background", "bg", "unlabeled", "unlabelled", "void")


def plain(name: str) -> str:
    """`Paint loss`, `paint-loss` and `paint_loss` are one name."""
    return re.sub(r"[\s_-]+", "_", name.casefold()).strip("_")


def finding_kind(name: str) -> FindingKind | None:
    return next((kind for kind in FindingKind if kind.value == plain(name)), None)


class Classes:
    """`wanted` holds NAME, or NAME=LABEL where the labels call it something else. The first is followed."""

    def __init__(self, wanted: Sequence[str], ignored: Sequence[str]) -> None:
        self.names = ["background"]
        self._indices = dict.fromkeys(BACKGROUND_NAMES, BACKGROUND)
        self._ignored = ["ignore", *map(plain, ignored)]
        self._renames_followed = False
        for entry in wanted:
            name, _, label = map(plain, entry.partition("="))
            if not name:
                raise HubwatchError(f"--class {entry!r} has no name: give one, such as hub or hub=spinner")
            if name not in self.names:
                self.names.append(name)
            self._indices[label or name] = self.names.index(name)
            self._renames_followed |= bool(label) and self.names.index(name) == FOLLOWED
        if not FOLLOWED < len(self.names) <= MOST_CLASSES:
            raise HubwatchError(f"give from 1 to {MOST_CLASSES - 1} classes besides the background")

    def index(self, shape: Shape) -> int | None:
        if shape.is_default and not self._renames_followed and plain(shape.name) not in self._ignored:
            return self._indices.get(plain(shape.name), FOLLOWED)
        return self._indices.get(plain(shape.name))

    def ignores(self, name: str) -> bool:
        return any(fnmatchcase(plain(name), pattern) for pattern in self._ignored)

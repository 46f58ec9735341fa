"""Which of the model's classes each name in the labels stands for."""

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase

from edge.errors import HubwatchError
from edge.scoring.labels import MOST_CLASSES
from edge.vision.finding import FindingKind
from train.labels.shapes import Shape

BACKGROUND, FOLLOWED = 0, 1
BACKGROUND_NAMES = ("background", "bg", "unlabeled", "unlabelled", "void")
KIND_NAMES = ", ".join(kind.value for kind in FindingKind)


def plain(name: str) -> str:
    """`Paint loss`, `paint-loss` and `paint_loss` are one name."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def finding_kind(name: str) -> FindingKind | None:
    return next((kind for kind in FindingKind if kind.value == plain(name)), None)


class LabelClasses:
    """`wanted` holds NAME, or NAME=LABEL where the labels call it something else. The first is followed.

    `defects` holds KIND=LABEL.
    """

    def __init__(self, wanted: Sequence[str], ignored: Sequence[str], defects: Sequence[str] = ()) -> None:
        self._kinds = _defect_names(defects)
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
        if both := sorted(self._kinds.keys() & self._indices.keys()):
            raise HubwatchError(f"{both[0]!r} is given as a class and as a defect: keep one")
        if not FOLLOWED < len(self.names) <= MOST_CLASSES:
            raise HubwatchError(f"give from 1 to {MOST_CLASSES - 1} classes besides the background")

    def index(self, shape: Shape) -> int | None:
        if plain(shape.name) in self._kinds:
            return None
        if shape.is_default and not self._renames_followed and plain(shape.name) not in self._ignored:
            return self._indices.get(plain(shape.name), FOLLOWED)
        return self._indices.get(plain(shape.name))

    def kind(self, name: str) -> FindingKind | None:
        return self._kinds.get(plain(name)) or finding_kind(name)

    def ignores(self, name: str) -> bool:
        return any(fnmatchcase(plain(name), pattern) for pattern in self._ignored)


def _defect_names(entries: Sequence[str]) -> dict[str, FindingKind]:
    kinds: dict[str, FindingKind] = {}
    for entry in entries:
        name, _, label = entry.partition("=")
        if not (plain(label) and (kind := finding_kind(name))):
            raise HubwatchError(
                f"--defect {entry!r} is not KIND=LABEL, such as corrosion=rust: the kinds are {KIND_NAMES}"
            )
        if kinds.setdefault(plain(label), kind) is not kind:
            raise HubwatchError(f"--defect gives the label {label!r} two kinds: keep one")
    return kinds

"""The files of an export, and which photo each label belongs to."""

import os
from collections import defaultdict
from pathlib import Path, PurePath

from edge.errors import HubwatchError
from edge.video.photo import is_photo


def files_under(folder: Path) -> list[Path]:
    """Without hidden files, or the `__MACOSX` that a zip leaves."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


class PhotoIndex:
    def __init__(self, files: list[Path]) -> None:
        self.paths = [path for path in files if is_photo(path)]
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in self.paths:
            self._by_stem[path.stem.casefold()].append(path)

    def __contains__(self, stem: str) -> bool:
        return stem.casefold() in self._by_stem

    def find(self, named: PurePath, labels: Path) -> Path:
        """The photo with the stem of `named`. Of several, the one whose path agrees best with the labels."""
        wanted = {part.casefold() for part in named.parts}
        beside = {part.casefold() for part in labels.absolute().parts[:-1]}

        def agreement(photo: Path) -> tuple[int, ...]:
            parts = {part.casefold() for part in photo.absolute().parts}
            shared_folders = len(Path(os.path.commonpath([photo.absolute(), labels.absolute()])).parts)
            return len(parts & wanted), len(parts & beside), shared_folders, -len(parts)

        ranked = sorted(self._by_stem.get(named.stem.casefold(), ()), key=agreement, reverse=True)
        if not ranked:
            raise HubwatchError(
                f"{labels} labels the photo {named.stem}, which is not there: name its folder with --images"
            )
        if len(ranked) > 1 and agreement(ranked[0]) == agreement(ranked[1]):
            raise HubwatchError(f"{labels} may label {ranked[0]} or {ranked[1]}: remove or rename one")
        return ranked[0]

"""Changes a results folder so that it is truthful at every moment, whenever the run is cut off."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import msgspec

from edge.atomic import write_atomically
from edge.batch.results import (
    INPUTS_FILE,
    RESULTS_FILE,
    UNLISTED_FILE,
    InputFile,
    Result,
    is_results_folder,
    read_folder,
)
from edge.batch.stems import picture_stem
from edge.errors import HubwatchError
from edge.locks import only_one

_encode_lines = msgspec.json.Encoder().encode_lines


@contextmanager
def open_for_writing(folder: Path) -> Iterator[FolderWriter]:
    masks = folder / "masks"
    if masks.is_dir() and any(masks.iterdir()) and not is_results_folder(folder):
        raise HubwatchError(f"{masks} holds files that `edge segment` did not write: choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    with only_one(folder, f"another `edge segment` is writing to {folder}: wait for it"):
        yield FolderWriter(folder)


class FolderWriter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / RESULTS_FILE).touch()
        self._stored = read_folder(folder)
        # An empty file can still be made on a full disk, where the list of inputs cannot be written.
        (folder / UNLISTED_FILE).touch()
        self.inputs = {entry.number: entry for entry in self._stored.inputs if entry.number}
        self.lacking_pictures: set[int] = set()
        """The inputs with a mask, a view or evidence that is not there."""
        self.first_views: dict[int, Result] = {}
        """Each input's first line that has a view, or else its first."""
        self.run = 1
        for result, entry in self._stored.all_lines():
            self.run = max(self.run, result.run + 1)
            if entry:
                if not self.first_views.setdefault(entry.number, result).view and result.view:
                    self.first_views[entry.number] = result
                if not all((folder / name).is_file() for name in result.files):
                    self.lacking_pictures.add(entry.number)

    def begin(self, moved: Collection[int]) -> None:
        """Store `inputs`. Those in `moved` have new stems, to which their masks and views go."""
        self._rewrite(moved)
        (self.folder / UNLISTED_FILE).unlink()

    def record(self, entry: InputFile, lines: Iterable[bytes] = ()) -> None:
        """The lines count only once their entry follows them."""
        self._append(RESULTS_FILE, lines)
        self._append(INPUTS_FILE, [_encode_lines([entry])])
        self.inputs[entry.number] = entry

    def finish(self, dropped: Iterable[int]) -> None:
        """Leave one entry for each input, and only the lines that count."""
        self._stored = read_folder(self.folder)
        for number in dropped:
            del self.inputs[number]
        self._rewrite(moved=())

    def _rewrite(self, moved: Collection[int]) -> None:
        unused: set[str] = set()
        moves: dict[str, str] = {}

        def kept_lines() -> Iterator[bytes]:
            for result, stored in self._stored.all_lines():
                if not (stored and (entry := self.inputs.get(stored.number))):
                    unused.update(result.files)
                    continue
                if entry.number in moved:
                    moves.update(_restem(result, picture_stem(entry.stem, result.frame)))
                result.path, result.shot = entry.path, entry.shot
                yield _encode_lines([result])

        write_atomically(self.folder / RESULTS_FILE, kept_lines())
        write_atomically(self.folder / INPUTS_FILE, _encode_lines(list(self.inputs.values())))
        for result, _ in self._stored.all_lines() if unused else ():  # Kept lines may name the same files.
            unused.difference_update(result.files)
        for old, new in moves.items():
            with suppress(FileNotFoundError):
                if self._is_inside(old) and self._is_inside(new):
                    (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
                    (self.folder / old).replace(self.folder / new)
        for path in [*(self.folder / name for name in unused if self._is_inside(name)), *self._partials()]:
            path.unlink(missing_ok=True)

    def _partials(self) -> Iterator[Path]:
        for name in "", RESULTS_FILE, INPUTS_FILE:
            yield from self.folder.glob(f"{name}.[0-9]*.partial")

    def _is_inside(self, name: str) -> bool:
        """Someone may have edited a line."""
        return (self.folder / name).resolve().is_relative_to(self.folder.resolve())

    def _append(self, name: str, lines: Iterable[bytes]) -> None:
        path = self.folder / name
        length = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.writelines(lines)
        except BaseException:
            os.truncate(path, length)
            raise


def _restem(result: Result, stem: str) -> dict[str, str]:
    """Renames the line's masks and view, and gives each old name's new one."""
    moves = {}

    def renamed(name: str, depth: int = 1) -> str:
        path = PurePosixPath(name)
        moves[name] = "/".join([*path.parts[:depth], stem + path.suffix])
        return moves[name]

    result.mask = renamed(result.mask)
    result.roots, result.view = (name and renamed(name) for name in (result.roots, result.view))
    result.parts = {part: renamed(name, depth=2) for part, name in result.parts.items()}
    return moves

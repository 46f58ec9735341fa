"""What a run has to do, given what the results folder already holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from edge.batch.identity import has_same_content, is_unchanged, is_whole_copy, tags_differ
from edge.batch.listing import digest_of
from edge.batch.results import InputFile, InputState
from edge.batch.stems import StemRegistry
from edge.batch.writer import FolderWriter


class RunPlan:
    """A file that was met before takes over its earlier entry's number and stem. The earlier lines stand
    until better ones are whole, and another file's are never replaced."""

    def __init__(self, writer: FolderWriter, files: list[tuple[Path, InputFile]]) -> None:
        self._writer, self._inputs, self._files = writer, writer.inputs, [entry for _, entry in files]
        self._stems = StemRegistry(self._inputs.values())
        self._claimed: dict[int, InputFile] = {}
        """This run's entry for each number."""
        self._dropped: set[int] = set()
        self._by_content = {entry.content: entry.number for entry in self._inputs.values() if entry.pictures}
        self.to_do: list[tuple[Path, InputFile]] = []
        self._list(files)

    def _list(self, files: list[tuple[Path, InputFile]]) -> None:
        numbers, moved = count(max(self._inputs, default=0) + 1), set()
        # By path. An input that was never listed may be known by its file name alone.
        met: defaultdict[str, list[InputFile]] = defaultdict(list)
        for earlier in list(self._inputs.values()):
            if earlier.path and not earlier.head and Path(earlier.path).is_dir():
                # A folder that would not open. If it still won't, it is listed again.
                del self._inputs[earlier.number]
            elif earlier.path or (earlier.pictures and not earlier.head):
                met[earlier.path or earlier.source].append(earlier)
        views, out = self._writer.first_views, self._writer.folder
        for path, entry in files:
            entry.run = self._writer.run
            for earlier in (*met.pop(entry.path or "", ()), *met.get(entry.source, ())):
                if not earlier.pictures:
                    self._forget(earlier, entry)
                elif earlier.number in self._claimed or entry.number or entry.state is not InputState.WAITING:
                    continue
                elif has_same_content(path, entry, earlier, views[earlier.number], out):
                    self._take_over(entry, earlier)
                elif earlier.path:
                    # Programs look for the mask of whatever is at a path now under that path's stem.
                    entry.stem, earlier.stem, earlier.path = earlier.stem, self._stems.new(earlier), None
                    moved.add(earlier.number)
            if not entry.number:
                entry.number = next(numbers)
                self._inputs[entry.number], self._claimed[entry.number] = replace(entry), entry
            if entry.state is InputState.WAITING:
                self.to_do.append((path, entry))
        self._writer.begin(moved)

    def _forget(self, earlier: InputFile, entry: InputFile) -> None:
        if earlier.is_missing and tags_differ(earlier, entry):
            earlier.path = None
        else:
            del self._inputs[earlier.number]

    def _take_over(self, entry: InputFile, earlier: InputFile) -> None:
        """The entry is done already if nothing that makes its results has changed."""
        entry.number, self._claimed[earlier.number] = earlier.number, entry
        if earlier.head and not earlier.path:
            return  # Another file had displaced it, so it is done again under its proper stem.
        entry.stem = earlier.stem
        if is_unchanged(earlier, entry):
            entry.digest = earlier.digest
        if entry.digest == earlier.digest and self._is_current(earlier, entry):
            entry.state, entry.reason = InputState.DONE, None
            entry.pictures, entry.run, entry.pose = earlier.pictures, earlier.run, earlier.pose
            entry.route, entry.replaces, self._inputs[entry.number] = earlier.route, earlier.replaces, entry

    def _is_current(self, earlier: InputFile, entry: InputFile) -> bool:
        made_by = [(each.release, each.bundle, each.backend) for each in (earlier, entry)]
        has_new_subtitles = bool(entry.route) and entry.route != earlier.route
        is_whole = earlier.state is InputState.DONE and earlier.number not in self._writer.lacking_pictures
        return is_whole and made_by[0] == made_by[1] and not has_new_subtitles

    def needs_work(self, path: Path, entry: InputFile) -> bool:
        """Reads the file for its digest, just before its turn, so that the card is read only once."""
        try:
            entry.digest = entry.digest or digest_of(path)
        except OSError as error:
            self.end(entry, InputState.FAILED, f"cannot read {entry.name}: {error.strerror}")
            return False
        number = self._by_content.setdefault(entry.content, entry.number)
        twin = self._claimed.get(number)
        if twin and twin is not entry and twin.digest == entry.digest:
            self.end(entry, InputState.SKIPPED, f"it is a copy of {twin.name}")
            return False
        if not twin:
            if not self._inputs[entry.number].pictures:
                self._writer.record(replace(entry, state=InputState.SKIPPED, reason="it was met before"))
                self._dropped.add(entry.number)
            self._take_over(entry, self._inputs[number])
        elif twin is entry and self._inputs[number].pictures:
            self._take_over(entry, self._inputs[number])
        if entry.state is InputState.DONE:
            self._writer.record(entry)
            return False
        entry.stem = entry.stem or self._stems.new(entry)
        return True

    def end(
        self,
        entry: InputFile,
        state: InputState,
        reason: str | None,
        lines: Iterable[bytes] = (),
        pictures: int = 0,
    ) -> None:
        earlier = self._inputs[entry.number]
        entry.state, entry.reason = state, reason
        is_no_worse = not earlier.pictures or (earlier.is_missing and pictures >= earlier.pictures)
        if state is InputState.DONE or is_no_worse:
            entry.pictures, entry.stem = pictures, entry.stem if pictures else ""
            entry.replaces = earlier.digest if earlier.pictures and earlier.digest != entry.digest else ""
            self._writer.record(entry, lines)
        else:
            entry.pictures, entry.run, entry.digest = earlier.pictures, earlier.run, earlier.digest

    def finish(self) -> list[InputFile]:
        """This run's inputs. Where a whole copy of a damaged or unread file has been read, it is no loss."""
        whole: defaultdict[str, list[InputFile]] = defaultdict(list)
        for entry in self._inputs.values():
            if entry.state is InputState.DONE:
                whole[entry.source].append(entry)
        for entry in self._inputs.values():
            copies = (each for each in whole.get(entry.source, ()) if is_whole_copy(each, entry))
            if entry.is_missing and (copy := next(copies, None)):
                own = self._claimed.get(entry.number)
                if own and not entry.pictures:
                    for each in own, entry:
                        each.state, each.reason = InputState.SKIPPED, f"{copy.name} is a whole copy of it"
                elif not own:
                    self._dropped.add(entry.number)
        self._writer.finish(self._dropped)
        return self._files

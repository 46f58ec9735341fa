"""The bundles installed for this user: the one in use, and the one before it."""

from __future__ import annotations

from pathlib import Path

import msgspec

from edge.atomic import write_atomically
from edge.folders import data_folder
from edge.runtime.bundle import SHIPPED_BUNDLE, read_versioned

FORMAT_VERSION = 1


class Selection(msgspec.Struct, frozen=True):
    """Folders' names in the store. None is the shipped bundle."""

    current: str | None = None
    previous: str | None = None
    format_version: int = FORMAT_VERSION


def store_folder() -> Path:
    return data_folder("models")


def folder_of(name: str | None) -> Path:
    return store_folder() / name if name else SHIPPED_BUNDLE


def read_selection() -> Selection:
    path = store_folder() / "installed.json"
    if not path.exists():
        return Selection()
    return read_versioned(path, Selection, FORMAT_VERSION, "Delete it, and install the bundle again.")


def write_selection(selection: Selection) -> None:
    write_atomically(store_folder() / "installed.json", msgspec.json.encode(selection))


def default_bundle() -> Path:
    return folder_of(read_selection().current)

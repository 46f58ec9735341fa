"""Copies of a bundle that lack some of its networks, to show what those cost."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.runtime.bundle import Bundle
from edge.runtime.bundle_writer import write_bundle


@contextmanager
def without(bundle: Bundle, *names: str) -> Iterator[Path]:
    kept = {name: network for name, network in bundle.manifest.networks.items() if name not in names}
    files = {name: (bundle.folder / name).read_bytes() for one in kept.values() for name in one.checksums}
    with tempfile.TemporaryDirectory() as folder:
        yield write_bundle(Path(folder, "bundle"), "partial", kept, files).folder

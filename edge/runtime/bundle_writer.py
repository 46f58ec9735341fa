"""Writing a bundle's folder, so that a failure leaves the old one as it was."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from edge.atomic import sync
from edge.errors import HubwatchError
from edge.runtime.bundle import FORMAT_VERSION, MANIFEST, Bundle, Manifest, Network, read_bundle


def bundle_at(out: Path) -> Bundle | None:
    """The bundle that writing to `out` would replace. Any other folder that holds files is refused."""
    if (out / MANIFEST).exists():
        return read_bundle(out)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise HubwatchError(f"{out} exists and is not a bundle. Name a new folder.")
    return None


def write_bundle(
    out: Path,
    name: str,
    networks: Mapping[str, Network],
    files: Mapping[str, bytes],
    base: Bundle | None = None,
) -> Bundle:
    """`networks` replace their namesakes in `base`. A file not among `files` comes from `base`."""
    out, old = out.resolve(), bundle_at(out)
    # A plain copy keeps its version, and so its name.
    version = base.manifest.format_version if base and not networks else FORMAT_VERSION
    manifest = Manifest(version, name, {**(base.manifest.networks if base else {}), **networks})
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        staged, retired = Path(scratch) / "new", Path(scratch) / "old"
        if old:  # Keep what the user put beside the bundle's own files.
            shutil.copytree(out, staged, ignore=shutil.ignore_patterns(*old.checksums))
        staged.mkdir(exist_ok=True)
        for file in Bundle(staged, manifest).checksums:
            (staged / file).write_bytes(
                (base.folder / file).read_bytes() if base and file not in files else files[file]
            )
        (staged / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        # The name comes from the manifest as it is read, in which whole figures have become floats.
        manifest = read_bundle(staged).manifest
        for path in [*staged.iterdir(), staged]:
            sync(path)
        try:
            if old:
                out.rename(retired)
            staged.rename(out)
        finally:
            if retired.exists() and not out.exists():
                retired.rename(out)
    sync(out.parent)
    return Bundle(out, manifest)

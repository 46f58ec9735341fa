"""Built engines on disk, each beside a record of how its builds went."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import msgspec

from edge import folders
from edge.atomic import write_atomically
from edge.runtime.builder import EngineRecipe
from edge.runtime.bundle import Bundle, graph_file, weights_file
from edge.runtime.gpu import Gpu


def cache_folder() -> Path:
    return Path(os.environ.get("HUBWATCH_ENGINE_DIR") or folders.cache_folder("engines")).absolute()


class Record(msgspec.Struct, frozen=True):
    """A cache needs no format version: a record that cannot be read only costs a build."""

    failures: int = 0
    reason: str = ""
    sha256: str = ""
    """Of an engine that reproduced the references."""


def _key(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


class EngineSlot:
    """Where one pass's engine lives, for one recipe on one GPU, CUDA and TensorRT."""

    def __init__(self, bundle: Bundle, pass_name: str, recipe: EngineRecipe, gpu: Gpu) -> None:
        self.bundle, self.pass_name, self.recipe = bundle, pass_name, recipe
        network = next(name for name, entry in bundle.manifest.networks.items() if pass_name in entry.passes)
        files = graph_file(pass_name, recipe.graph), weights_file(network)
        key = _key([bundle.checksums[file] for file in files], gpu)
        self.path = cache_folder() / f"{pass_name}-{recipe.name}-{key}.engine"
        self.log = self.path.with_suffix(".log")
        self.timing_cache = cache_folder() / f"{_key(gpu)}.timings"
        self._record_path = self.path.with_suffix(".json")

    def record(self) -> Record:
        try:
            return msgspec.json.decode(self._record_path.read_bytes(), type=Record)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            return Record()

    def set_record(self, record: Record) -> None:
        write_atomically(self._record_path, msgspec.json.encode(record))

    def plan(self) -> bytes | None:
        """The engine, if it is whole. TensorRT may crash on one that is not."""
        plan = self.path.read_bytes() if self.path.exists() else b""
        return plan if hashlib.sha256(plan).hexdigest() == self.record().sha256 else None

    def store(self, plan: bytes) -> None:
        write_atomically(self.path, plan)
        self.set_record(msgspec.structs.replace(self.record(), sha256=hashlib.sha256(plan).hexdigest()))

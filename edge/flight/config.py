"""The daemon's settings. systemd/hubwatch.yaml describes each of them."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from edge.flight.typed_yaml import read_settings
from edge.folders import state_folder
from edge.link.config import LinkConfig
from edge.options import Backend
from edge.runtime.bundle import Precision

VERSION = 1
Section = TypeVar("Section", bound=msgspec.Struct)
Celsius = Annotated[float, Meta(ge=30, le=125)]


class ModelConfig(msgspec.Struct, frozen=True):
    bundle: Path | None = None
    backend: Backend | None = None
    precision: Precision | None = None
    threads: Annotated[int, Meta(ge=1, le=64)] = 1


class RecordConfig(msgspec.Struct, frozen=True):
    enabled: bool = True
    video: bool = False
    quota_mb: Annotated[int, Meta(ge=1, le=100_000_000)] = 20_000
    keep_free_mb: Annotated[int, Meta(ge=0, le=100_000_000)] = 500


class Limits(msgspec.Struct, frozen=True):
    hot_c: Celsius = 90.0
    critical_c: Celsius = 97.0
    stuck_s: Annotated[float, Meta(ge=2, le=600)] = 10.0


class Config(msgspec.Struct, frozen=True):
    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    source: str | None = None
    telemetry: str | None = None
    controller: str | None = None
    state_dir: Path | None = None
    link: LinkConfig = msgspec.field(default_factory=LinkConfig)
    model: ModelConfig = ModelConfig()
    record: RecordConfig = RecordConfig()
    limits: Limits = Limits()

    @property
    def flights_folder(self) -> Path:
        return self.state_folder / "flights"

    @property
    def state_folder(self) -> Path:
        """By default one for each port, so that two daemons on a machine don't meet."""
        if self.state_dir:
            return self.state_dir
        return state_folder(re.sub(r"\W+", "-", self.link.publish.rpartition(":")[2]).strip("-"))


def read_config(path: Path | None) -> Config:
    return read_settings(path, Config) if path else Config()


def overridden(section: Section, **options: Any) -> Section:
    """`section` with those command-line options that were given."""
    return msgspec.structs.replace(section, **{key: value for key, value in options.items() if value})

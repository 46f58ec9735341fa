"""CURVE key files: one for the aircraft, and one for each ground station that it allows."""

import codecs
import os
import re
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import zmq

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.folders import portable_name
from edge.formats import check_format

KEYS_FORMAT = 1
AIRCRAFT_FILE = "aircraft.key"

Key = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}$", max_length=40)]


class KeyFile(msgspec.Struct, frozen=True, kw_only=True, tag_field="role"):
    format: int = KEYS_FORMAT
    public: Key
    secret: Key


class AircraftKeys(KeyFile, frozen=True, kw_only=True, tag="aircraft"):
    allowed: dict[str, Key]
    """Public keys, by the ground station's name."""


class GroundKeys(KeyFile, frozen=True, kw_only=True, tag="ground"):
    aircraft: Key


class _Version(msgspec.Struct):
    format: int


Keys = TypeVar("Keys", AircraftKeys, GroundKeys)


def read_keys(path: Path, role: type[Keys]) -> Keys:
    path = path.expanduser()
    try:
        with path.open("rb") as file:
            text = file.read(2**20).removeprefix(codecs.BOM_UTF8)
        check_format(path, msgspec.json.decode(text, type=_Version).format, KEYS_FORMAT)
        keys = msgspec.json.decode(text, type=AircraftKeys | GroundKeys)
        if zmq.curve_public(keys.secret.encode()).decode() != keys.public:
            raise ValueError("its secret and public keys don't match")
    except OSError as error:
        raise HubwatchError(f"cannot read the keys in {path}: {error.strerror}") from None
    except (msgspec.DecodeError, ValueError, zmq.ZMQError) as error:
        raise HubwatchError(f"{path} is not a key file ({error}): `edge keys` makes them") from None
    if not isinstance(keys, role):
        wanted = AIRCRAFT_FILE if role is AircraftKeys else "a ground station's, such as ground.key"
        raise HubwatchError(f"{path} holds the other end's keys: this end needs {wanted}")
    if os.name == "posix" and path.stat().st_mode & 0o027:
        raise HubwatchError(f"other users can read or change {path}: run chmod 600 on it")
    return keys


def add_station(folder: Path, name: str) -> tuple[Path, Path]:
    """Make a ground station's keys and allow them, first making the aircraft's if need be."""
    is_word = re.fullmatch(r"\w[\w-]{0,39}", name) and portable_name(name) == name
    if not is_word or f"{name.lower()}.key" == AIRCRAFT_FILE:
        raise HubwatchError(f"{name!r} cannot name a ground station: use a word such as laptop-2")
    aircraft_path, ground_path = folder / AIRCRAFT_FILE, folder / f"{name}.key"
    if aircraft_path.exists():
        aircraft = read_keys(aircraft_path, AircraftKeys)
    else:
        public, secret = _new_pair()
        aircraft = AircraftKeys(public=public, secret=secret, allowed={})
    if ground_path.exists() or name in aircraft.allowed:
        raise HubwatchError(f"{folder} already has keys for {name}: add a station with --station NAME")
    public, secret = _new_pair()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _write(ground_path, GroundKeys(public=public, secret=secret, aircraft=aircraft.public))
    _write(aircraft_path, msgspec.structs.replace(aircraft, allowed=aircraft.allowed | {name: public}))
    return aircraft_path, ground_path


def _new_pair() -> tuple[str, str]:
    public, secret = zmq.curve_keypair()
    return public.decode(), secret.decode()


def _write(path: Path, keys: KeyFile) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(keys)) + b"\n", mode=0o600)

"""Where a user's files are kept, by each system's custom, and the names that every system can hold."""

import os
import re
from pathlib import Path

from platformdirs import PlatformDirs

_USER = PlatformDirs("hubwatch", appauthor=False)
_UNFIT = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))", re.IGNORECASE)


def state_folder(name: str) -> Path:
    return _unless_kept(_xdg("STATE", ".local/state") / name, _USER.user_state_path / name)


def ground_folder() -> Path:
    return _unless_kept(Path.home() / ".local/state/hubwatch/ground", _USER.user_state_path / "ground")


def data_folder(name: str) -> Path:
    return _unless_kept(_xdg("DATA", ".local/share") / name, _USER.user_data_path / name)


def cache_folder(name: str) -> Path:
    return _USER.user_cache_path / name


def _xdg(kind: str, usual: str) -> Path:
    return Path(os.environ.get(f"XDG_{kind}_HOME") or Path.home() / usual) / "hubwatch"


def _unless_kept(earlier: Path, customary: Path) -> Path:
    """Releases up to 0.2 used Linux's folders everywhere. One that they made stays in use."""
    return earlier if earlier.is_dir() else customary


def portable_name(name: str) -> str:
    """Of a file or a folder, with what Windows forbids replaced."""
    name = _UNFIT.sub("_", name)
    return f"{device[0]}_{name[device.end() :]}" if (device := _DEVICE.match(name)) else name

"""The one address that users give, and the two sockets that follow from it."""

import ipaddress
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edge.errors import HubwatchError

REQUESTS_OFFSET = 100
"""Far enough that a second daemon can take the next port."""
LAST_PORT = 65535 - REQUESTS_OFFSET
HAS_IPC = sys.platform != "win32"

_TCP = re.compile(r"(?:tcp://)?(\*|[\w.-]+|\[[0-9a-f:.]+\]):(\d{1,5})/?", re.IGNORECASE | re.ASCII)


class Address(NamedTuple):
    feed: str
    requests: str
    local: bool
    """Only this machine can reach it."""


def parse_address(text: str) -> Address:
    text = text.strip()
    if re.fullmatch("ipc://.+", text):
        if not HAS_IPC:
            raise HubwatchError(f"Windows cannot use {text}: write tcp://127.0.0.1:PORT")
        return Address(text, f"{text}.requests", local=True)
    match = _TCP.fullmatch(text)
    if not match or not 0 < int(match[2]) <= LAST_PORT:
        raise HubwatchError(
            f"{text!r} is not a link address: write tcp://HOST:PORT (port 1 to {LAST_PORT}) or ipc://PATH"
        )
    host = {"localhost": "127.0.0.1", "*": "0.0.0.0"}.get(match[1].lower(), match[1])
    port = int(match[2])
    return Address(f"tcp://{host}:{port}", f"tcp://{host}:{port + REQUESTS_OFFSET}", _is_loopback(host))


def unused_address(folder: Path) -> str:
    """For a link between two of our own processes. `folder` is theirs alone."""
    while not HAS_IPC:
        with socket.socket() as feed, socket.socket() as requests:
            feed.bind(("127.0.0.1", 0))
            with suppress(OSError, OverflowError):
                requests.bind(("127.0.0.1", (port := feed.getsockname()[1]) + REQUESTS_OFFSET))
                return f"tcp://127.0.0.1:{port}"
    return f"ipc://{folder}/link"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False

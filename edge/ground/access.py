"""Who may see the page and act on it: the operator's browser, and no other site open in it."""

from __future__ import annotations

import hmac
import ipaddress
import os
import secrets
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import ifaddr

COOKIE = "hubwatch_token"
TOKEN_LIFE_S = 30 * 86_400
LOOPBACK_NAMES = {"127.0.0.1", "localhost", "::1"}


@dataclass(frozen=True)
class Access:
    token: str | None = None
    """None: the page is served on loopback alone."""

    def cookie(self, port: int) -> str:
        """Browsers share cookies between a host's ports, so each station on it names its own."""
        return f"{COOKIE}_{port}={self.token}; HttpOnly; SameSite=Lax; Path=/; Max-Age={TOKEN_LIFE_S}"

    def refusal(self, method: str, target: str, headers: Message) -> str | None:
        """Why a request is turned away, or None."""
        host = headers.get("Host", "")
        if self.token is not None:
            cookies = [part.strip().partition("=") for part in headers.get("Cookie", "").split(";")]
            offered = [value for name, _, value in cookies if name.startswith(COOKIE)]
            offered += parse_qs(urlsplit(target).query).get("token", [])
            if not any(hmac.compare_digest(token.encode(), self.token.encode()) for token in offered):
                return "This page needs its token: open the address that edge ground printed."
        elif urlsplit(f"//{host}").hostname not in LOOPBACK_NAMES:
            # A site can point its own name at 127.0.0.1, and the browser then takes us for that site.
            return "Open this page as 127.0.0.1, or start edge ground with --tablet."
        if method == "POST" and headers.get("Origin") != f"http://{host}":
            return "Only the ground station's own page can change its logbook."
        return None


def stored_token(folder: Path) -> str:
    """The same from one start to the next, so that a restart does not lock the tablet out."""
    with open(folder / "tablet-token", "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.seek(0)
        token = file.read().strip()
        if not token:
            file.write(token := secrets.token_hex(12))
    return token


def network_addresses() -> list[str]:
    """This computer's IPv4 addresses that a tablet might reach."""
    addresses = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str))
    return [text for text in addresses if not ipaddress.ip_address(text).is_loopback]

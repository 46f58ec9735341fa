"""Who may use the link. The aircraft is the CURVE server, whichever end binds."""

import logging
from pathlib import Path

import zmq
from zmq.utils import z85

from edge.errors import HubwatchError
from edge.link.address import Address, parse_address
from edge.link.config import LinkConfig
from edge.link.keys import AircraftKeys, GroundKeys, read_keys

log = logging.getLogger(__name__)

SocketOptions = dict[int, int | bytes]


def aircraft_keys(config: LinkConfig) -> AircraftKeys | None:
    if config.keys:
        return read_keys(config.keys, AircraftKeys)
    _need_consent(parse_address(config.publish), config.open, "set link.keys", "link.open: true")
    return None


def check_link(config: LinkConfig) -> str:
    """A line on how the link is protected; raises where the daemon would refuse to start."""
    address, keys = parse_address(config.publish), aircraft_keys(config)
    if keys and not keys.allowed:
        raise HubwatchError(f"{config.keys} allows no ground station: add one with `edge keys`")
    if keys:
        protection = f"encrypted, for {', '.join(keys.allowed)}"
    else:
        protection = "for this machine alone" if address.local else "OPEN to anyone, unencrypted"
    return f"{'connects to' if config.connect else 'serves'} {address.feed}, {protection}"


def aircraft_options(keys: AircraftKeys | None) -> SocketOptions:
    if not keys:
        return {}
    return {zmq.CURVE_SERVER: 1, zmq.CURVE_SECRETKEY: keys.secret.encode(), zmq.ZAP_DOMAIN: b"hubwatch"}


def ground_options(address: Address, path: Path | None, open: bool) -> SocketOptions:
    if not path:
        _need_consent(address, open, "pass --keys", "--open")
        return {}
    keys = read_keys(path, GroundKeys)
    return {
        zmq.CURVE_SERVERKEY: keys.aircraft.encode(),
        zmq.CURVE_PUBLICKEY: keys.public.encode(),
        zmq.CURVE_SECRETKEY: keys.secret.encode(),
    }


def _need_consent(address: Address, open: bool, with_keys: str, without: str) -> None:
    if not (address.local or open):
        raise HubwatchError(
            f"{address.feed} is beyond this machine, so it needs keys: run `edge keys` and {with_keys}"
            f" (or {without}, for a link that anyone may read)"
        )


class ZapHandler:
    """Answers ZeroMQ's question whether a key is allowed. Without one, CURVE admits any key."""

    def __init__(self, context: zmq.Context, keys: AircraftKeys | None) -> None:
        self._allowed = {key.encode() for key in keys.allowed.values()} if keys else set()
        self._last_refused = b""
        self.socket = context.socket(zmq.REP)
        self.socket.bind("inproc://zeromq.zap.01")

    def answer(self) -> None:
        version, number, _domain, peer, _identity, mechanism, *credentials = self.socket.recv_multipart()
        allowed = mechanism == b"CURVE" and z85.encode(credentials[0]) in self._allowed
        if not allowed and peer != self._last_refused:
            self._last_refused = peer
            log.warning("refused a subscriber at %s: its key is not allowed", peer.decode())
        self.socket.send_multipart([version, number, b"200" if allowed else b"400", b"", b"", b""])

"""The way to the pilot's controller: each status line is one UDP datagram to a program on this computer."""

import socket
from contextlib import closing, suppress

from edge.errors import HubwatchError
from edge.video.telemetry.receiver import parse_loopback

REFUSAL_WAIT_S = 0.2


class Controller:
    def __init__(self, address: str) -> None:
        scheme, port = parse_loopback(address) or ("", 0)
        if scheme != "udp":
            raise HubwatchError(
                f"{address!r} is not the controller's address: write one like udp://127.0.0.1:5602"
            )
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.connect(("127.0.0.1", port))
        self.socket.setblocking(False)

    def show(self, line: str) -> None:
        """It never waits and never fails."""
        with suppress(OSError):
            self.socket.send(line.encode())

    def close(self) -> None:
        self.socket.close()


def check_controller(address: str) -> str:
    """For `edge doctor`. An empty datagram shows nothing, and is refused if nobody listens."""
    with closing(Controller(address)) as controller:
        controller.show("")
        controller.socket.settimeout(REFUSAL_WAIT_S)
        try:
            with suppress(TimeoutError):
                controller.socket.recv(1)
        except ConnectionError:
            raise HubwatchError(
                f"Nothing takes the status line at {address}, so the pilot gets no guidance."
                " Start hubwatch-psdk, and check that it calls hubwatch_psdk_prepare()."
                " To fly without, unset `controller`."
            ) from None
    return f"{address} takes the status line: look for it in DJI Pilot 2's floating window"

import codecs
import socket
import time

import pytest

from edge.errors import HubwatchError
from edge.video.telemetry import receiver
from edge.video.telemetry.receiver import TelemetryReceiver
from tests.video.servers import free_port
from tests.waiting import wait_for

LINE = b'{"position": {"latitude": 55.5, "longitude": 8.25}}'


def test_tcp_waits_for_the_sender_and_reads_lines_cut_anywhere(monkeypatch):
    monkeypatch.setattr(receiver, "RETRY_S", 0.02)
    port = free_port()
    with TelemetryReceiver(f"tcp://localhost:{port}") as telemetry:
        wait_for(lambda: "refused" in telemetry.problem)
        with socket.create_server(("127.0.0.1", port)) as server, server.accept()[0] as sender:
            wait_for(lambda: sender.sendall(b"55.5,8.25\n") or "cannot be read" in telemetry.problem)
            sender.sendall(b"x" * 100_000 + b"\n" + codecs.BOM_UTF8 + LINE[:20])
            time.sleep(0.02)
            sender.sendall(LINE[20:] + b"\r\n\r\n")
            wait_for(lambda: telemetry.lines == 1)
            wait_for(lambda: sender.sendall(LINE + b"\n") or telemetry.problem is None)


def test_udp_takes_lines_from_several_programs():
    address = "127.0.0.1", free_port(socket.SOCK_DGRAM)

    def send():
        for datagram in b"", LINE, b'{"range_m": 20}\n':
            with socket.socket(type=socket.SOCK_DGRAM) as sender:
                sender.sendto(datagram, address)
        return (pose := telemetry.history.pose_at(time.monotonic())) and pose.position and pose.range_m

    with TelemetryReceiver(f"udp://127.0.0.1:{address[1]}") as telemetry:
        wait_for(send)
    assert not telemetry.bad_lines


@pytest.mark.parametrize("address", ["", "5601", "udp://0.0.0.0:5601", "tcp://127.0.0.1:70000"])
def test_an_address_that_is_not_local_is_refused(address):
    with pytest.raises(HubwatchError, match="this machine alone"):
        TelemetryReceiver(address)

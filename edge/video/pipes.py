"""Raw H.264 bytes from a socket, a FIFO or standard input."""

import os
import select
import socket
import stat
from io import FileIO

from edge.video.reading import POLL_S, Chunk, Disconnected, Feed, NoPicture

CONNECT_TIMEOUT_S = 1.0
_READ_BYTES = 1 << 16


def read_tcp(host: str, port: int) -> Feed:
    with socket.create_connection((host, port), CONNECT_TIMEOUT_S) as connection:
        yield from read_descriptor(connection.fileno())


def read_unix(path: str) -> Feed:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(CONNECT_TIMEOUT_S)
        connection.connect(path)
        yield from read_descriptor(connection.fileno())


class Fifo:
    """Stays open between reads, since a moment without a reader would kill the writer with SIGPIPE."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._file: FileIO | None = None

    def read(self) -> Feed:
        opened = FileIO(self._path, opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK))
        if self._file:
            self._file.close()
        self._file = opened
        if not stat.S_ISFIFO(os.fstat(opened.fileno()).st_mode):
            raise Disconnected("it is not a FIFO: remove it, and make one with mkfifo")
        if (data := opened.read(_READ_BYTES)) == b"":
            raise Disconnected("nothing is writing to it")
        yield Chunk(data) if data else NoPicture.SILENCE
        yield from read_descriptor(opened.fileno())


def read_standard_input() -> Feed:
    yield from read_descriptor(0)
    yield Chunk(b"", ends_frame=True)


def read_descriptor(descriptor: int) -> Feed:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    while True:
        if not poller.poll(POLL_S * 1000):
            yield NoPicture.SILENCE
        elif data := os.read(descriptor, _READ_BYTES):
            yield Chunk(data)
        else:
            return

"""A TCP tunnel on loopback, as SSH or a relay makes, that can hang without closing anything."""

import select
import socket
import threading
from contextlib import suppress

from edge.link.address import REQUESTS_OFFSET

FEED, REQUESTS = 0, REQUESTS_OFFSET


class Tunnel:
    """Leads both ports of the address `near` to those of `far`."""

    def __init__(self, near, far):
        near, self._far = (int(address.rpartition(":")[2]) for address in (near, far))
        self._listeners = {
            socket.create_server(("127.0.0.1", near + port)): port for port in (FEED, REQUESTS)
        }
        self.hung = set()
        """The ports on which connections, old and new, pass nothing ever again."""
        self._pipes, self._sockets = {}, list(self._listeners)
        self._stopping, self._thread = threading.Event(), threading.Thread(target=self._run)
        self.hung_connections = 0

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()
        for each in self._sockets:
            each.close()

    def _run(self):
        while not self._stopping.is_set():
            for ready in select.select([*self._listeners, *self._pipes], [], [], 0.02)[0]:
                with suppress(OSError):
                    self._accept(ready) if ready in self._listeners else self._pass_on(ready)
            kept = {end: pipe for end, pipe in self._pipes.items() if pipe[1] not in self.hung}
            self.hung_connections += (len(self._pipes) - len(kept)) // 2
            self._pipes = kept

    def _accept(self, listener):
        port, near = self._listeners[listener], listener.accept()[0]
        far = socket.create_connection(("127.0.0.1", self._far + port))
        self._sockets += near, far
        self._pipes |= {near: (far, port), far: (near, port)}

    def _pass_on(self, end):
        other, port = self._pipes[end]
        if port in self.hung:
            return
        if data := end.recv(1 << 16):
            other.sendall(data)
        else:
            del self._pipes[end]
            other.shutdown(socket.SHUT_WR)

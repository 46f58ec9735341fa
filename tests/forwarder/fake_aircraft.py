"""hubwatch_psdk.c, running over the fake SDK in fake_psdk/."""

import contextlib
import math
import os
import shutil
import socket
import struct
import subprocess
import threading

from tests.needs import need
from tests.video.servers import ROOT, free_port, running

TOPICS = ["fused", "gimbal", "rtk", "rtk_state", "date", "time", "altitude", "home_altitude", "attitude"]
LAYOUTS = ["<ddfH", "<fff", "<ddf", "<B", "<I", "<I", "<f", "<f", "<ffff"]
LIVEVIEW, STREAM, SUBSCRIPTION, RTK, CAMERA, ZOOM, RANGE, WIDGET, WINDOW, PREPARING = (
    1 << bit for bit in range(10)
)


class FakeAircraft:
    def __init__(self, folder):
        compiler = os.environ.get("CC", "cc")
        need(shutil.which(compiler), "a C compiler")
        video, telemetry = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.source, self.telemetry = f"h264+tcp://{video}", f"tcp://{telemetry}"
        self.controller_port = free_port(socket.SOCK_DGRAM)
        self.controller, self._window = f"udp://127.0.0.1:{self.controller_port}", folder / "window"
        self.program, self._lock = folder / "psdk", threading.Lock()
        ours, fake = ROOT / "forwarder", ROOT / "tests" / "forwarder" / "fake_psdk"
        flags = f"-std=gnu99 -pthread -O1 -Wall -Wextra -Werror -I{ours} -I{fake} -DHUBWATCH_RETRY_MS=50"
        addresses = [f'-DHUBWATCH_FORWARDER_ADDRESS="{video}"', f'-DHUBWATCH_TELEMETRY_ADDRESS="{telemetry}"']
        addresses.append(f"-DHUBWATCH_CONTROLLER_PORT={self.controller_port}")
        sources = [ours / "hubwatch_psdk.c", ours / "hubwatch_forwarder.c", fake / "aircraft.c"]
        subprocess.run(
            [compiler, *flags.split(), *addresses, *sources, "-lm", "-o", self.program], check=True
        )

    @contextlib.contextmanager
    def powered(self, failing=0):
        with (
            self._window.open("w") as window,
            running([self.program, failing], stdin=subprocess.PIPE, stdout=window, bufsize=0) as self.process,
        ):
            yield self
            assert self.process.poll() is None, "it broke one of the SDK's rules"

    @property
    def window(self):
        """Its layout, then each line that the pilot was shown."""
        return self._window.read_text().splitlines()

    def tell(self, line):
        with self._lock:
            self.process.stdin.write(f"{line}\n".encode())

    def push(self, topic, *values):
        number = TOPICS.index(topic)
        self.tell(f"topic {number} {struct.pack(LAYOUTS[number], *values).hex()}")

    def fly(self, latitude, longitude, satellites=17):
        self.push("fused", math.radians(longitude), math.radians(latitude), 131.5, satellites)

    def video(self, data):
        self.tell(f"video {data.hex()}")

"""Senders of video on loopback, for tests of the sources and of the daemon. Each is a context manager."""

import contextlib
import itertools
import os
import random
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.needs import need
from tests.video.clips import need_gstreamer
from tests.waiting import wait_for

ROOT = Path(__file__).resolve().parents[2]


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def pieces(data, rng):
    """`data` cut at random."""
    cuts = sorted(rng.randrange(len(data)) for _ in range(3))
    return [data[start:end] for start, end in itertools.pairwise([0, *cuts, len(data)]) if end > start]


class Camera:
    """Calls `send` with each of `frames` in turn, for ever, like a camera that waits for nobody.

    Set `frames` to change the picture, and `fault` to "stall", "rubbish" or None; `skip` loses frames.
    """

    def __init__(self, frames, send=None, fps=30):
        self.frames, self.fault, self.skip = frames, None, 0
        self._send, self._fps = send or self.send, fps
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def _run(self):
        rng, number, started_s = random.Random(0), 0, time.monotonic()
        for tick in itertools.count():
            if self._stopping.wait(started_s + tick / self._fps - time.monotonic()):
                return
            skip, self.skip = self.skip, 0
            number += skip
            if self.fault != "stall":
                frames = self.frames
                self._send(rng.randbytes(2000) if self.fault == "rubbish" else frames[number % len(frames)])
            number += 1


class H264Server(Camera):
    """Raw H.264 in arbitrary pieces over TCP, or a Unix socket at `path`. `source` is for `edge run`.

    It refuses connections before it is entered, and between `close()` and `listen()`.
    """

    def __init__(self, frames, path=None, fps=30):
        super().__init__(frames, fps=fps)
        self.address = str(path) if path else ("127.0.0.1", free_port())
        self.source = f"h264+unix://{path}" if path else f"h264+tcp://127.0.0.1:{self.address[1]}"
        self.connections = 0
        self._listener, self._clients = None, []
        self._lock, self._rng = threading.Lock(), random.Random(1)

    def __enter__(self):
        self.listen()
        return super().__enter__()

    def __exit__(self, *_):
        super().__exit__()
        self.close()

    def listen(self):
        is_unix = isinstance(self.address, str)
        if is_unix:
            Path(self.address).unlink(missing_ok=True)
        listener = socket.create_server(self.address, family=socket.AF_UNIX if is_unix else socket.AF_INET)
        listener.setblocking(False)
        self._listener = listener

    def close(self):
        with self._lock:
            for each in filter(None, [self._listener, *self._clients]):
                each.close()
            self._listener, self._clients = None, []

    def send(self, data):
        with self._lock:
            with contextlib.suppress(BlockingIOError):
                while self._listener:
                    self._clients.append(self._listener.accept()[0])
                    self._clients[-1].settimeout(1)
                    self.connections += 1
            for client in list(self._clients):
                try:
                    for piece in pieces(data, self._rng):
                        client.sendall(piece)
                except OSError:
                    self._clients.remove(client)
                    client.close()


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def rtsp_server(launch, port=None, login=None, protocol="tcp"):
    """GStreamer's RTSP server, in a process that the test may stop and continue. Gives (URL, process).

    `launch` is a pipeline ending in `name=pay0`, and `login` is (user, password).
    UDP opens ports on every interface, so use it only in a network namespace.
    """
    need_gstreamer()
    import gi

    need(gi.Repository.get_default().enumerate_versions("GstRtspServer"), "gir1.2-gst-rtsp-server-1.0")
    script = Path(__file__).with_name("rtsp_server.py")
    with running(
        [sys.executable, script, port or 0, protocol, launch, *(login or ())], stdout=subprocess.PIPE
    ) as process:
        credentials = f"{login[0]}:{login[1]}@" if login else ""
        yield f"rtsp://{credentials}127.0.0.1:{int(process.stdout.readline())}/live", process


def rtsp_launch(h264_path):
    """Plays a raw H.264 file at 30 FPS, with or without keyframes."""
    return (
        f"filesrc location={h264_path} ! video/x-h264,framerate=30/1 ! h264parse"
        " ! video/x-h264,alignment=au ! identity name=clock ! rtph264pay name=pay0"
    )


def build_forwarder(folder):
    """Compiles forwarder/ into `folder`, and returns the path of the hubwatch-forward program."""
    need(shutil.which("make") and shutil.which(os.environ.get("CC", "cc")), "make and a C compiler")
    subprocess.run(["make", "-sC", ROOT / "forwarder", f"BUILD={folder}", "CFLAGS=-O1 -Werror"], check=True)
    return Path(folder) / "hubwatch-forward"


@contextlib.contextmanager
def rtmp_server(folder):
    """nginx, relaying whatever is published to the URL that this gives."""
    module = Path("/usr/lib/nginx/modules/ngx_rtmp_module.so")
    need(module.exists(), "nginx and libnginx-mod-rtmp")
    port, config = free_port(), folder / "nginx.conf"
    config.write_text(
        f"load_module {module}; daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"rtmp {{ access_log off; server {{ listen 127.0.0.1:{port}; application live {{ live on; }} }} }}"
    )
    with running(["/usr/sbin/nginx", "-e", "stderr", "-c", config]):
        wait_for(lambda: (folder / "nginx.pid").exists())
        yield f"rtmp://127.0.0.1:{port}/live/h20t"


def ffmpeg_sender(h264_path, muxer, url):
    source = ["-re", "-i", h264_path, "-c", "copy", "-copyinkf"]
    return running(
        ["ffmpeg", "-v", "fatal", "-nostdin", *source, "-f", muxer, url], stdout=subprocess.DEVNULL
    )

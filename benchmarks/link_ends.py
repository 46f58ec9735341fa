"""The two ends of benchmarks/link.py, each run as a process with its Setup as JSON."""

import itertools
import pickle
import random
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import zmq
from link_radio import AIRCRAFT, GROUND

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.pose import Pose, Position
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.messages import HealthMessage, Message, decode, encode
from edge.link.publisher import Publisher
from edge.link.subscriber import Subscriber
from edge.vision.finding import Finding, FindingKind, View

FPS = 30
FRAMES_PER_PHOTO = 10
EVIDENCE_BYTES = 8000
HEALTH = HealthMessage(
    state="running",
    fps=29.97,
    stage_ms={"decode": 8.91, "segment": 6.52, "judge": 0.41, "publish": 0.17, "inspect": 12.44},
    backend="tensorrt",
    precision="int8",
    model="hub",
    temperature_c=61.5,
    power_w=11.2,
    throttled=False,
    disk_free_mb=104_000,
)
POSE = Pose(
    position=Position(55.51234567, 8.25123456, 90.12, 131.52),
    utc_s=1805015525.12,
    gimbal_yaw=170.1,
    gimbal_pitch=-12.5,
    gimbal_roll=0.1,
    focal_35mm=138.1,
    range_m=25.3,
    target=Position(55.51212345, 8.25131234, None, 126.4),
)


class Setup(msgspec.Struct, frozen=True):
    ours: bool
    """Otherwise the same messages go through one PUB and one SUB with ZeroMQ's defaults, unencrypted."""
    folder: str
    """Holds keys/ and scenes.pickle."""
    previews: bool = True
    connect: bool = False
    findings: tuple[int, int] = (0, 0)
    """The range of numbers to make, ten a second."""
    journal: str | None = None

    @property
    def address(self) -> str:
        return f"tcp://{GROUND if self.connect else AIRCRAFT}:5555"


def evidence(number: int) -> bytes:
    return random.Random(number).randbytes(EVIDENCE_BYTES)


def _default_socket(kind: int, address: str, bind: bool) -> zmq.Socket:
    socket = zmq.Context.instance().socket(kind)
    (socket.bind if bind else socket.connect)(address)
    return socket


def aircraft(setup: Setup) -> None:
    """Prints the time that the calls for each frame took."""
    folder = Path(setup.folder)
    scenes = pickle.loads((folder / "scenes.pickle").read_bytes())
    config = LinkConfig(publish=setup.address, connect=setup.connect, keys=folder / "keys/aircraft.key")
    plain = None if setup.ours else _default_socket(zmq.PUB, setup.address, not setup.connect)
    journal = Journal(Path(setup.journal) if setup.journal and setup.ours else None)
    publisher = Publisher(config if setup.ours else LinkConfig(), journal)
    numbers = iter(range(*setup.findings))
    due_s = 0.0
    for index in itertools.count():
        due_s = max(due_s + 1 / FPS, time.monotonic() - 2 / FPS)  # A camera doesn't make up lost time.
        time.sleep(max(0.0, due_s - time.monotonic()))
        picture, hub = scenes[index // FRAMES_PER_PHOTO % len(scenes)]
        frame = Frame(index, picture, time.monotonic(), pose=POSE)
        mask = publisher.mask(frame, hub, View((), 6.5))
        sent: list[Message] = [mask]
        if index % FPS == 0:
            sent.append(publisher.health(HEALTH))
        if setup.previews and index % round(FPS / config.preview_fps) == 0:
            sent.append(publisher.preview(frame, mask))
        if index % 3 == 0 and (number := next(numbers, None)) is not None:
            finding = Finding(
                kind=FindingKind.CRACK,
                score=0.8,
                box=Box(9, 9, 40, 40),
                relative_size=0.1,
                evidence_jpeg=evidence(number),
                frame=number,
            )
            sent.append(publisher.finding(finding))
        for message in sent if plain else ():
            plain.send(encode(message))
        _tell(call_s=time.monotonic() - frame.captured_s)


def ground(setup: Setup) -> None:
    """Prints each message's true age, known since both ends share this machine's clock."""
    if setup.ours:
        keys = Path(setup.folder) / "keys/ground.key"
        link = Subscriber(setup.address, bind=setup.connect, keys=keys, previews=setup.previews)
        while received := link.receive():
            _arrived(received.message, told_age_s=received.age_s, fresh=received.fresh)
    socket = _default_socket(zmq.SUB, setup.address, setup.connect)
    socket.subscribe(b"")
    while True:
        _arrived(decode(socket.recv()), told_age_s=None, fresh=True)


def _arrived(message: Message, **claims: object) -> None:
    fields = msgspec.to_builtins(message)
    age_s = time.monotonic() - getattr(message, "captured_s", message.sent_s)
    _tell(**{name: fields.get(name) for name in ("topic", "frame", "evidence_jpeg")}, age_s=age_s, **claims)


def _tell(**fields: Any) -> None:
    print(encode(fields | {"at_s": time.monotonic()}).decode(), flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        {"aircraft": aircraft, "ground": ground}[sys.argv[1]](msgspec.json.decode(sys.argv[2], type=Setup))

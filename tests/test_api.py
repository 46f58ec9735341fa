"""The Python API, as docs/python.md shows it."""

import re
import subprocess
import sys
import textwrap
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import edge
from edge.demo import CLIP
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.publisher import Publisher
from edge.video.files import read_video
from tests.link.rig import finding
from tests.manual import examples
from tests.runtime.fake_gpu import TINY_BUNDLE
from tests.video.clips import encode

CLOSE_FRAME = 200


@pytest.fixture(scope="module")
def rusty():
    picture = next(islice(read_video(CLIP), CLOSE_FRAME, None)).picture
    return picture.bgr(picture.box, picture.box[2:])


def python(program):
    command = [sys.executable, "-c", textwrap.dedent(program)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def test_the_manuals_examples_find_the_corrosion(rusty, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("card").mkdir()
    for path in "DJI_0001.JPG", "card/DJI_0001.JPG":
        cv2.imwrite(path, rusty)
    encode([rusty] * 2, to=tmp_path / "flight.mp4")
    photo, video, card, other_model, _ = examples("python", "python")
    names = {}
    for example, printed in (
        (photo, "True .*corrosion"),
        (video, "corrosion"),
        (card, r"^\[1\]\n\[\]"),
        (other_model, "corrosion"),
    ):
        exec(example, names)
        assert re.search(printed, capsys.readouterr().out), example


def test_a_file_an_array_and_an_image_give_the_same(rusty, tmp_path):
    cv2.imwrite(str(tmp_path / "hub.png"), rusty)
    rgb = np.ascontiguousarray(rusty[..., ::-1])
    first, *others = map(edge.inspect, [tmp_path / "hub.png", rgb[..., ::-1], Image.fromarray(rgb)])
    assert first.mask.shape == rusty.shape[:2] and first.mask.max() == 255 and first.findings
    assert all(np.array_equal(one.mask, first.mask) and one.findings == first.findings for one in others)


@pytest.mark.parametrize("shape", [(1, 1, 3), (40, 30), (40, 30, 1), (3, 900, 4)])
def test_any_uint8_picture_gets_an_answer(shape):
    result = edge.inspect(np.zeros(shape, np.uint8), model=TINY_BUNDLE)
    assert (result.mask.shape, result.inspected, result.findings) == (shape[:2], False, [])


@pytest.mark.parametrize(
    ("photo", "words"),
    [
        (np.zeros((9, 9, 3)), "uint8"),
        (np.zeros((3, 9, 9), np.uint8), "height x width"),
        (np.zeros((0, 9, 3), np.uint8), "height x width"),
        (None, "not NoneType"),
        ("missing.jpg", "missing.jpg"),
    ],
)
def test_what_is_no_picture_is_refused_with_the_remedy(photo, words):
    with pytest.raises(edge.HubwatchError, match=words):
        edge.inspect(photo)


def test_listening_fetches_a_finding(tmp_path):
    address = f"ipc://{tmp_path}/link"
    with Journal(None) as journal, Publisher(LinkConfig(publish=address), journal) as publisher:
        sent = publisher.finding(finding())
        assert next(one for one in edge.listen(address) if isinstance(one, edge.FindingMessage)) == sent


def test_importing_loads_nothing_heavy_and_every_name_is_there():
    assert python("import sys, edge; print({'numpy', 'cv2', 'zmq', 'typer'} & set(sys.modules))") == "set()\n"
    assert all(hasattr(edge, name) for name in edge.__all__)
    shown = subprocess.check_output([sys.executable, "-m", "edge", "--version"], text=True)
    assert shown == f"hubwatch {edge.__version__}\n"


def test_the_daemon_leaves_its_caller_alive_and_with_its_own_signals(rusty, tmp_path):
    cv2.imwrite(str(tmp_path / "hub.png"), rusty)
    printed = python(f"""
        import signal, time
        from pathlib import Path
        from edge.flight import daemon
        from edge.flight.config import Config
        from edge.link.config import LinkConfig
        daemon.EXIT_WITHIN_S = 0.1
        link = LinkConfig(publish="ipc://{tmp_path}/link")
        config = Config(source="{tmp_path}/hub.png", state_dir=Path("{tmp_path}"), link=link)
        status = daemon.run_daemon(config)
        time.sleep(0.3)
        print(status, signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    """)
    assert printed == "0 True\n"
    assert len(list(tmp_path.glob("findings/*.json"))) == 1


@pytest.mark.parametrize(("quantiser", "is_starved"), [(24, False), (39, True)])
def test_starved_video_shows_plain_rust_and_vouches_for_nothing(rusty, tmp_path, quantiser, is_starved):
    encode([rusty] * 3, "-qp", quantiser, to=tmp_path / "flight.mp4")
    results = list(edge.inspect_video(tmp_path / "flight.mp4"))
    assert {("compressed" in one.flags, one.inspected) for one in results} == {(is_starved, not is_starved)}
    assert any(look.conclusive for one in results for look in one.looks) != is_starved
    assert any(one.findings for one in results)

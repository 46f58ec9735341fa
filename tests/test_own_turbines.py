"""The path of docs/training.md, with the blades and towers of the WTA authors' own masks."""

import subprocess
import sys

import cv2
import numpy as np
from typer.testing import CliRunner

from edge.batch.results import read_folder
from edge.link.messages import MaskMessage
from edge.link.subscriber import Subscriber
from edge.runtime.bundle import SHIPPED_BUNDLE, read_bundle
from edge.scoring.labels import read_split
from export.cli import app as export_app
from tests.vision.discs import iou
from train.checkpoint import load_network, write_checkpoint
from train.cli import app as train_app
from train.design import Design


def run(app, *arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def test_three_classes_from_labels_to_a_subscriber(shared_data, tmp_path):
    labels, data, bundle = tmp_path / "labels", tmp_path / "data", tmp_path / "bundle"
    (labels / "masks").mkdir(parents=True)
    for path in sorted((shared_data / "hubs" / "train" / "images").glob("wtaB_4?.jpg")):
        parts = cv2.imread(str(shared_data / "wta-parts" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
        parts[cv2.imread(str(path.parents[1] / "masks" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE) > 0] = 3
        cv2.imwrite(str(labels / path.name), cv2.resize(cv2.imread(str(path)), (640, 360)))
        cv2.imwrite(str(labels / "masks" / f"{path.stem}.png"), parts[1::3, 1::3])
    # The shipped weights in small windows, to be quick.
    small = Design(follow_size=(128, 128), geometry=True, track_size=(96, 96))
    write_checkpoint(
        tmp_path / "start.safetensors",
        {"network": load_network(SHIPPED_BUNDLE / "hub.safetensors")[0].state_dict()},
        design=small,
    )

    run(
        train_app,
        "import",
        labels,
        "--out",
        data,
        "--class",
        "hub=3",
        "--class",
        "blade=1",
        "--class",
        "tower=2",
    )
    tuning = ["--steps", 16, "--batch", 4, "--learning-rate", 0.0005]
    run(train_app, "fit", data, "--out", tmp_path, "--start-from", tmp_path / "start.safetensors", *tuning)
    # Its val has too few photos for the gate to tell INT8 from chance.
    gate = ["--calibration", data / "train" / "images", "--labelled", data / "train", "--frames", 4]
    said = run(export_app, "bundle", tmp_path / "checkpoint.safetensors", "--out", bundle, *gate)
    assert f"Wrote {read_bundle(bundle).name} " in said
    assert read_bundle(bundle).manifest.networks["hub"].classes == ("background", "hub", "blade", "tower")

    sample, endpoint = read_split(data / "train")[0], f"ipc://{tmp_path}/link"
    options = [
        "--source",
        sample.image_path,
        "--model",
        bundle,
        "--publish",
        endpoint,
        "--state-dir",
        tmp_path,
    ]
    with Subscriber(endpoint) as subscriber:
        subprocess.run([sys.executable, "-m", "edge", "run", *options], check=True)
        heard = [received.message for received in iter(lambda: subscriber.receive(0.5), None)]
    (mask,) = (message for message in heard if isinstance(message, MaskMessage))
    assert iou(mask.pixels().astype(np.uint8) > 0, sample.mask() > 0) > 0.6
    parts = {part.name: mask.pixels(part) for part in mask.parts}
    assert cv2.mean(parts["hub"], sample.mask())[0] > 0  # Sixteen steps teach the other classes nothing.

    segment = ["segment", sample.image_path, "--model", bundle, "--out", tmp_path / "out"]
    subprocess.run([sys.executable, "-m", "edge", *segment], check=True)
    (result,) = read_folder(tmp_path / "out").results()
    assert result.parts.keys() == parts.keys()
    assert (
        iou(cv2.imread(str(tmp_path / "out" / result.parts["hub"]), cv2.IMREAD_GRAYSCALE), parts["hub"]) > 0.8
    )

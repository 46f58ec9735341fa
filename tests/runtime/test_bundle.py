import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.bundle import MANIFEST, Precision, read_bundle, sha256
from edge.runtime.model import open_model
from edge.runtime.references import disagreement
from tests.runtime.fake_gpu import TINY_BUNDLE

FILES = sorted(read_bundle(TINY_BUNDLE).checksums)


def edit_manifest(folder, change):
    manifest = json.loads((folder / MANIFEST).read_text())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


@pytest.mark.parametrize("precision", Precision)
@pytest.mark.parametrize("folder", [TINY_BUNDLE, None], ids=["first format", "shipped"])
def test_a_bundle_reproduces_its_references_on_the_cpu(folder, precision):
    with open_model(folder, Backend.ONNXRUNTIME, precision) as model:
        assert model.runners
        for name, runner in model.runners.items():
            assert disagreement(runner, model.bundle, name, precision) is None


def test_the_cpu_runs_fp32_in_buffers_that_it_keeps():
    with open_model(TINY_BUNDLE, Backend.ONNXRUNTIME) as model:
        runner = model.runners["whole"]
        logits = runner.infer()
        assert not logits.argmax(0).any()
        runner.picture[:] = (40, 60, 220)
        assert runner.infer() is logits
        assert logits.argmax(0).all()
        assert (model.precision, model.notice, model.hub_class) == (Precision.FP32, None, 1)


@pytest.mark.parametrize("file", FILES)
def test_a_damaged_or_missing_file_is_named(bundle_copy, file):
    (bundle_copy / file).write_bytes((bundle_copy / file).read_bytes()[:-1])
    with pytest.raises(HubwatchError, match=f"{file} is damaged"):
        read_bundle(bundle_copy)
    (bundle_copy / file).unlink()
    with pytest.raises(HubwatchError, match=f"lacks {file}"):
        read_bundle(bundle_copy)


@pytest.mark.parametrize("name", ["nowhere", MANIFEST, ".."])
def test_a_path_that_is_no_bundle_is_refused(bundle_copy, name):
    with pytest.raises(HubwatchError, match="is not a bundle"):
        read_bundle(bundle_copy / name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format_version=4, networks=7), "format 4.*upgrade"),
        (lambda manifest: manifest.update(networks={}), "has no hub network"),
        (lambda manifest: manifest["networks"]["hub"]["checksums"].pop("hub.weights"), "damaged"),
        (lambda manifest: manifest["networks"]["hub"]["checksums"].update({"../a": ""}), "lacks"),
        (lambda manifest: manifest["networks"]["hub"].update(hub_class=2), "hub_class"),
        (lambda manifest: manifest["networks"]["hub"].update(passes={}), "passes"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(bundle_copy, change, message):
    edit_manifest(bundle_copy, change)
    with pytest.raises(HubwatchError, match=message):
        read_bundle(bundle_copy)


def test_a_manifest_saved_by_notepad_is_the_same_bundle(bundle_copy):
    path = bundle_copy / MANIFEST
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_bundle(bundle_copy).name == read_bundle(TINY_BUNDLE).name


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(at=st.integers(0, 1500), garbage=st.binary(min_size=1, max_size=4))
def test_a_garbled_manifest_opens_or_gives_one_line(bundle_copy, at, garbage):
    text = (TINY_BUNDLE / MANIFEST).read_bytes()
    (bundle_copy / MANIFEST).write_bytes(text[:at] + garbage + text[at + len(garbage) :])
    try:
        assert read_bundle(bundle_copy).passes
    except HubwatchError as error:
        assert "\n" not in str(error)


def test_pickled_references_are_never_loaded(bundle_copy):
    path = bundle_copy / "whole.reference.npz"
    np.savez(path, pictures=np.array([{}], object))
    edit_manifest(
        bundle_copy, lambda it: it["networks"]["hub"]["checksums"].update({path.name: sha256(path)})
    )
    with open_model(bundle_copy, Backend.ONNXRUNTIME) as model, pytest.raises(ValueError, match="pickle"):
        disagreement(model.runners["whole"], model.bundle, "whole", Precision.FP32)

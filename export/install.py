"""Putting a bundle into service on the aircraft, and taking it out again. Needs no network, torch or onnx."""

import shutil
from pathlib import Path

from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.bundle import Precision, read_bundle
from edge.runtime.bundle_writer import write_bundle
from edge.runtime.engines import forget_failures
from edge.runtime.installed import Selection, folder_of, read_selection, store_folder, write_selection
from edge.runtime.model import choose_backend, open_model
from edge.runtime.references import disagreement


def prove(folder: Path, backend: Backend | None, precision: Precision | None = None) -> str:
    """Build what the bundle lacks, and run its references. Returns a line about the result."""
    if (backend or choose_backend()[0]) is Backend.TENSORRT:
        forget_failures(read_bundle(folder), precision or Precision.INT8)
    with open_model(folder, backend, precision) as model:
        # Opening has proved each TensorRT engine already, in its own precision.
        for name, runner in () if model.backend is Backend.TENSORRT else model.runners.items():
            if fault := disagreement(runner, model.bundle, name, model.precisions[name]):
                raise HubwatchError(f"{model.name} is unfit: {fault}. Export it again.")
        return f"{model.name} reproduces its references on {model.backend.value} in {model.precision.name}."


def install_bundle(source: Path, backend: Backend | None) -> str:
    bundle, before = read_bundle(source), read_selection()
    name = bundle.digest
    try:
        try:
            read_bundle(folder_of(name))
        except HubwatchError:  # Not installed yet, or damaged since.
            shutil.rmtree(folder_of(name), ignore_errors=True)
            write_bundle(folder_of(name), bundle.manifest.name, {}, {}, bundle)
        result = prove(folder_of(name), backend)
        if name != before.current:
            write_selection(Selection(name, before.current))
        return result
    finally:
        _remove_unused()


def roll_back(backend: Backend | None) -> str:
    before = read_selection()
    if before.current == before.previous:
        raise HubwatchError("No bundle has been installed, so the shipped one is in use already.")
    result = prove(folder_of(before.previous), backend)
    write_selection(Selection(before.previous, before.current))
    return result


def _remove_unused() -> None:
    selection = read_selection()
    for folder in store_folder().glob("[0-9a-f]" * 12):
        if folder.name not in (selection.current, selection.previous):
            shutil.rmtree(folder)

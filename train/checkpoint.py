"""Checkpoints: one safetensors file, so that loading never unpickles.

Tensors named `network.*` are the weights. Any others are what a run needs to resume.
"""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.formats import check_json_format
from train.design import Design
from train.network.hubnet import HubNet

FORMAT_VERSION = 3
"""2 adds the heads for geometry, and 3 the judge's."""
Header = TypeVar("Header")
Tensors = dict[str, Tensor]


class _NetworkHeader(msgspec.Struct):
    design: Design


def checkpoint_bytes(groups: dict[str, Tensors], **header: Any) -> bytes:
    """`groups` maps a prefix, such as "network", to a state dict."""
    tensors = {
        f"{prefix}.{name}": tensor.detach().cpu().contiguous()
        for prefix, group in groups.items()
        for name, tensor in group.items()
    }
    metadata = msgspec.json.encode({"format_version": FORMAT_VERSION, **header}).decode()
    return save(tensors, {"hubwatch": metadata})


def write_checkpoint(path: Path, groups: dict[str, Tensors], **header: Any) -> None:
    write_atomically(path, checkpoint_bytes(groups, **header))


def read_checkpoint(path: Path, header_type: type[Header]) -> tuple[dict[str, Tensors], Header]:
    groups: dict[str, Tensors] = {}
    try:
        with safe_open(path, "pt") as file:
            header = (file.metadata() or {}).get("hubwatch", "{}")
            check_json_format(path, header, FORMAT_VERSION)
            for key in file.keys():  # noqa: SIM118 (not a dict)
                prefix, _, name = key.partition(".")
                groups.setdefault(prefix, {})[name] = file.get_tensor(key)
        return groups, msgspec.json.decode(header, type=header_type)
    except (OSError, SafetensorError, msgspec.DecodeError) as error:
        raise HubwatchError(
            f"cannot read the checkpoint {path} ({error}): give a .safetensors file that edge-train wrote"
        ) from error


def halved(network: nn.Module) -> Tensors:
    """The weights with their kernels in FP16: enough to export or to fine-tune from."""
    return {name: value.half() if value.dim() > 1 else value for name, value in network.state_dict().items()}


def load_adding_classes(network: nn.Module, weights: Tensors, known: int, handicap: float) -> None:
    """A head with another number of classes keeps the first `known`.

    The others start as the background less `handicap`, so the network answers as it did before.
    """
    for name, target in network.state_dict().items():
        tensor = weights[name]
        if tensor.shape != target.shape:
            added = tensor[:1] - handicap * (tensor.dim() == 1)
            tensor = torch.cat([tensor[:known], *[added] * (len(target) - known)])
        target.copy_(tensor)


def load_network(path: Path) -> tuple[HubNet, Design]:
    groups, header = read_checkpoint(path, _NetworkHeader)
    network = HubNet(header.design)
    network.load_state_dict(groups["network"])
    return network.eval(), header.design

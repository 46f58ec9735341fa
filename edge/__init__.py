"""Segments and inspects wind-turbine hubs, on the aircraft and on the ground. Never imports torch.

docs/python.md describes these names. Each is loaded when it is first used, so that importing is instant.
"""

import os
from typing import TYPE_CHECKING

from edge.errors import HubwatchError
from edge.version import __version__

if TYPE_CHECKING:
    from edge.api import inspect, inspect_video
    from edge.batch.card import segment_card
    from edge.link.listening import listen
    from edge.link.messages import FindingMessage, HealthMessage, LookMessage, MaskMessage
    from edge.link.subscriber import Subscriber
    from edge.runtime.model import Model, open_model
    from edge.vision.finding import Finding, Look
    from edge.vision.pipeline import FrameResult

__all__ = [
    "Finding",
    "FindingMessage",
    "FrameResult",
    "HealthMessage",
    "HubwatchError",
    "Look",
    "LookMessage",
    "MaskMessage",
    "Model",
    "Subscriber",
    "__version__",
    "inspect",
    "inspect_video",
    "listen",
    "open_model",
    "segment_card",
]

_HOMES = {
    "edge.api": ("inspect", "inspect_video"),
    "edge.batch.card": ("segment_card",),
    "edge.link.listening": ("listen",),
    "edge.link.messages": ("FindingMessage", "HealthMessage", "LookMessage", "MaskMessage"),
    "edge.link.subscriber": ("Subscriber",),
    "edge.runtime.model": ("Model", "open_model"),
    "edge.vision.finding": ("Finding", "Look"),
    "edge.vision.pipeline": ("FrameResult",),
}

# onnxruntime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if not TYPE_CHECKING:  # A type checker would take it to mean that any name exists.

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(__import__(module, fromlist=[name]), name)
        raise AttributeError(f"module 'edge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

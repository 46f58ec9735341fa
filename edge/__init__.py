"""What runs on the aircraft and at the ground station. Never imports torch."""

import os

from edge.version import __version__ as __version__

# onnxruntime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

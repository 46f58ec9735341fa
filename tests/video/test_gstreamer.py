import subprocess
import sys

from edge.video.gstreamer import gst
from tests.needs import need

need(gst(), "GStreamer")

AS_THE_DAEMON_LOADS_THEM = """
import cv2
from edge.video.gstreamer import gst
gst()
import onnxruntime
try:
    onnxruntime.InferenceSession(b"no graph")
except Exception as error:
    print(error)
"""


def test_a_library_that_is_loaded_after_gstreamer_can_still_raise_an_error():
    ended = subprocess.run([sys.executable, "-c", AS_THE_DAEMON_LOADS_THEM], capture_output=True, text=True)
    assert (ended.returncode, "INVALID_PROTOBUF" in ended.stdout) == (0, True)

# The daemon's settings. The service reads them from /etc/hubwatch/hubwatch.yaml.
# Check a change with: edge doctor --config /etc/hubwatch/hubwatch.yaml
# Apart from `source`, `telemetry` and `controller`, every value here is the default. An empty value leaves the default.
version: 1

# The same as --source: a file, a folder, a camera, rtsp://, rtmp://, udp://, gst:PIPELINE,
# h264+tcp://HOST:PORT, h264+unix://PATH, or a FIFO.
source: h264+tcp://127.0.0.1:5600

# Where the camera is and where it looks: tcp://127.0.0.1:PORT or udp://127.0.0.1:PORT. Empty: none.
telemetry: tcp://127.0.0.1:5601

# Where the pilot's status line goes, a datagram a second: udp://127.0.0.1:PORT. Empty: nowhere.
controller: udp://127.0.0.1:5602

# Holds flights/ and findings/. Default: ~/.local/state/hubwatch/PORT, where PORT is that of link.publish.
state_dir:

link:
  publish: tcp://127.0.0.1:5555
  connect: false       # true: connect out to a ground station at that address, as from behind NAT.
  keys:                # The aircraft.key that `edge keys` made. Needed for any address but loopback.
  open: false          # true: without keys, serve anyone who can reach the address, unencrypted.
  aircraft:            # The name in every message. Default: the host name.
  preview_fps: 5       # 0 turns previews off, in the record too.
  preview_side: 480    # A preview's long side, in pixels.

model:
  bundle:              # A bundle's folder. Default: the installed bundle, else the shipped one.
  backend:             # tensorrt or onnxruntime. Default: tensorrt where there is a GPU.
  precision:           # int8, fp16 or fp32. Default: int8 on tensorrt, fp32 on onnxruntime.
  threads: 1           # For each network, on onnxruntime.

record:
  enabled: true
  video: false         # true: keep the incoming H.264 as well, about 6 GB an hour from an H20T.
  quota_mb: 20000      # The oldest video goes first, then the oldest messages.
  keep_free_mb: 500    # Left on the disk for findings and the system.

limits:
  hot_c: 90            # From here inspection and preview slow down.
  critical_c: 97       # From here they pause. An Orin lowers its clocks at 99.
  stuck_s: 10          # A stage that makes no progress for this long ends the process.

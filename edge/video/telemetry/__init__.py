"""Live telemetry: where the camera is and where it looks, from another program on this machine."""

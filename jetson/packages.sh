#!/bin/sh
# What the native install and the container share: JetPack's packages, a venv that sees them, and a user.
set -eu
umask 022
project=$(cd "$(dirname "$0")/.." && pwd)
venv=/opt/hubwatch/venv

apt-get update
# NVIDIA's decoder calls kmod's lsmod, and fails without it.
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends --no-upgrade \
    kmod python3-venv python3-libnvinfer libopencv-python python3-gi gir1.2-gst-plugins-base-1.0 \
    gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-libav "$@"

/usr/bin/python3 -m venv --system-site-packages "$venv"
pip() { "$venv/bin/python" -m pip install --no-cache-dir "$@"; }
# Ubuntu 22.04's pip lets the system's old packages into a build.
pip --upgrade pip
pip --only-binary :all: --requirement "$project/jetson/requirements.txt"
pip --no-deps "$project"
# Not tensorrt: while an image is being built, the GPU's libraries are not mounted.
"$venv/bin/python" -I -c "import cv2, gi, cuda.bindings.runtime; from edge.runtime.bundle import read_bundle; read_bundle()"

groupadd --force --system render
id hubwatch >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir /var/lib/hubwatch --shell /usr/sbin/nologin hubwatch
usermod --append --groups video,render hubwatch
install --directory --owner hubwatch --group hubwatch --mode 750 /var/lib/hubwatch

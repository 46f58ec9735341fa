#!/bin/sh
# Installs or upgrades hubwatch on JetPack 6.1, 6.2 or 7.2. Settings, records and installed bundles are kept.
set -eu
umask 022
project=$(cd "$(dirname "$0")/.." && pwd)
refuse() { echo "error: $1" >&2; exit 1; }

l4t=$(dpkg-query --show --showformat '${Version}' nvidia-l4t-core 2>/dev/null) ||
    refuse 'This is not a Jetson. On other machines, run: pip install .'
dpkg --compare-versions "$l4t" ge 36.4 || refuse "Jetson Linux $l4t is too old. Flash JetPack 6.1, 6.2 or 7.2."
[ "$(id -u)" = 0 ] || refuse "Run this as root: sudo $0"

case $l4t in
    # TensorRT 10.3 cannot be imported without it. Any other version would upgrade the whole board.
    36.*) "$project/jetson/packages.sh" "nvidia-l4t-dla-compiler=$l4t" ;;
    *) "$project/jetson/packages.sh" cuda-cudart-13-2 ;;
esac

# With these, whoever installs can copy the records off: see docs/aircraft.md.
apt-get install --yes --no-install-recommends --no-upgrade rsync
[ -z "${SUDO_USER:-}" ] || usermod --append --groups hubwatch "$SUDO_USER"

ln --symbolic --force /opt/hubwatch/venv/bin/edge /opt/hubwatch/venv/bin/edge-bench /usr/local/bin/
# Engines and installed bundles belong to a user, and those that matter are the service's.
install --mode 755 /dev/stdin /usr/local/bin/edge-export <<'END'
#!/bin/sh
[ "$(id -un)" = hubwatch ] || exec sudo --set-home --user hubwatch "$0" "$@"
exec /opt/hubwatch/venv/bin/edge-export "$@"
END

[ -e /etc/hubwatch/hubwatch.yaml ] ||
    install -D --mode 644 "$project/systemd/hubwatch.yaml" /etc/hubwatch/hubwatch.yaml
install --mode 644 "$project/systemd/hubwatch.service" "$project/systemd/hubwatch-psdk.service" /etc/systemd/system/
systemctl daemon-reload
[ -e /etc/udev/rules.d/70-hubwatch.rules ] || install --mode 644 "$project/jetson/70-hubwatch.rules" /etc/udev/rules.d/
udevadm control --reload && udevadm trigger --subsystem-match tty

echo 'Installed. Next: edge-export engine, then the rest of docs/aircraft.md.'

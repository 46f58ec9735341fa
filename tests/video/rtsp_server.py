"""rtsp_server.py PORT tcp|udp LAUNCH [USER PASSWORD]: serves /live on 127.0.0.1, and prints the port."""

import itertools
import sys

import gi

gi.require_versions({"Gst": "1.0", "GstRtsp": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402


def require_login(server, factory, user, password):
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "pilot")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(user, password), token)
    server.set_auth(auth)
    role = "pilot, media.factory.access=true, media.factory.construct=true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))


def stamp_frames(_, media):
    """Raw H.264 has no timestamps, without which it would be sent all at once."""
    if clock := media.get_element().get_by_name("clock"):
        numbers = itertools.count()

        def stamp(_, buffer):
            buffer.pts = buffer.dts = next(numbers) * Gst.SECOND // 30

        clock.connect("handoff", stamp)


def main(port, protocol, launch, *login):
    Gst.init(None)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(f"( {launch} )")
    factory.set_protocols(getattr(GstRtsp.RTSPLowerTrans, protocol.upper()))
    factory.connect("media-configure", stamp_frames)
    if login:
        require_login(server, factory, *login)
    server.get_mount_points().add_factory("/live", factory)
    server.attach(None)
    print(server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main(*sys.argv[1:])

import pytest

from edge.video import passwords
from edge.video.passwords import escape_password, redact, remember_secrets


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://pilot:s3cret@cam:8554/live", "rtsp://pilot:***@cam:8554/live"),
        ("rtsp://pilot:p@ss/w#rd? 1@cam/live", "rtsp://pilot:***@cam/live"),
        ("rtsp://me@site.org:s3cret@cam/live", "rtsp://me@site.org:***@cam/live"),
        ("rtsp://:s3cret@cam", "rtsp://:***@cam"),
        ("rtsp:/pilot:s3cret@cam", "rtsp:/pilot:***@cam"),
        ("rtmp://relay/live?user=a&pass=s3cret&b=1", "rtmp://relay/live?user=a&pass=***&b=1"),
        ('gst:rtspsrc user-pw="s3 cret" ! fakesink', "gst:rtspsrc user-pw=*** ! fakesink"),
        ("gst:rtspsrc location=rtsp://a:b@c ! x", "gst:rtspsrc location=rtsp://a:***@c ! x"),
        ("rtsp://cam:8554/live", "rtsp://cam:8554/live"),
        ("pilot:s3cret@cam/live", "pilot:***@cam/live"),
        ("cannot read //pilot:p@ss/w:rd@cam:554/live", "cannot read //pilot:***@cam:554/live"),
        ("gst:rtspsrc location=pilot:s3cret@cam ! x", "gst:rtspsrc location=pilot:***@cam ! x"),
        ("error: write to me@site.org", "error: write to me@site.org"),
        ('{"a":1,"b":"rtsp://c:s3cret@cam"}', '{"a":1,"b":"rtsp://c:***@cam"}'),
        ("udp://@:5000", "udp://@:5000"),
    ],
)
def test_redact(text, shown):
    assert redact(text) == shown


def test_a_secret_quoted_out_of_its_url(monkeypatch):
    monkeypatch.setattr(passwords, "_known", set())
    remember_secrets("rtsp://pilot:p@ssword@cam")
    assert redact("bad 'p@ssword', p%40ssword or cGlsb3Q6cEBzc3dvcmQ=") == "bad '***', *** or ***"


@pytest.mark.parametrize("password", ["p@ss/w#rd", "p%40ss%2Fw%23rd"])
def test_escaping_leaves_the_host_unambiguous(password):
    assert escape_password(f"rtsp://a:{password}@cam/live") == "rtsp://a:p%40ss%2Fw%23rd@cam/live"

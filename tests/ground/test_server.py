import http.client
import threading
from contextlib import closing

import pytest

from edge.ground.access import Access, stored_token
from edge.ground.server import PageServer
from edge.ground.station import Station
from edge.logbook.book import Logbook


@pytest.fixture
def server(tmp_path):
    with (
        closing(Logbook(tmp_path / "logbook.sqlite")) as logbook,
        PageServer(("127.0.0.1", 0), Station(logbook), Access()) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def ask(server, path, body=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(http.client.HTTPConnection(*server.server_address, timeout=20)) as connection:
        connection.request("GET" if body is None else "POST", path, body, {"Host": "localhost:1"} | headers)
        return connection.getresponse()


def test_a_site_that_points_its_name_at_loopback_is_refused(server):
    assert ask(server, "/state").status == 200
    assert ask(server, "/state", Host="site.example:8080").status == 403


@pytest.mark.parametrize(
    "path, body, headers, status",
    [
        ("/visit", '{"name": "T"}', {"Origin": "null"}, 403),
        ("/visit", '{"name": "T"}', {"Origin": "http://localhost:2"}, 403),
        ("/visit", "{", {}, 400),
        ("/visit", b'{"name": "\xff"}', {}, 400),
        ("/visit", '{"name": "' + "T" * 81 + '"}', {}, 400),
        ("/visit", "", {"Content_Length": "999999999"}, 413),
        ("/review", '{"finding_id": "a-1", "verdict": "maybe"}', {}, 400),
        ("/review", '{"finding_id": "a-1"}', {}, 409),
        ("/rename", '{"visit_id": "x", "name": "T"}', {}, 409),
        ("/../logbook.py", None, {}, 404),
        ("/evidence?id=../lock", None, {}, 404),
    ],
)
def test_bad_requests_change_nothing(server, path, body, headers, status):
    assert ask(server, path, body, **{"Origin": "http://localhost:1"} | headers).status == status
    assert server.station.page_state()["logbook"]["visits"] == []


def test_with_a_token_every_request_needs_it(server, tmp_path):
    server.access = Access(token := stored_token(tmp_path))
    assert stored_token(tmp_path) == token
    assert (tmp_path / "tablet-token").stat().st_mode & 0o777 == 0o600
    for path in "/", "/state", "/page.js", "/?token=", "/?token=%C3%A9", f"/?token={token[:-1]}":
        assert ask(server, path).status == 403
    assert ask(server, "/visit", '{"name": "T"}', Origin="http://localhost:1").status == 403

    cookie = ask(server, f"/?token={token}", Host="laptop").headers["Set-Cookie"].split(";")[0]
    tablet = {"Host": "laptop", "Cookie": f"other=1; {cookie}"}
    assert ask(server, "/visit", '{"name": "T"}', Origin="http://site.example", **tablet).status == 403
    assert ask(server, "/visit", '{"name": "T"}', Origin="http://laptop", **tablet).status == 200

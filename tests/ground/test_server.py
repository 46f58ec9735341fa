import hashlib
import http.client
import os
import threading
from contextlib import closing

import pytest
from msgspec.structs import replace

from benchmarks.made_up.aircraft import JPEG
from benchmarks.made_up.cards import card, photo
from edge.ground.access import Access, stored_token
from edge.ground.page_api import PageApi
from edge.ground.server import PageServer
from edge.ground.station import Station
from edge.logbook.book import Logbook


@pytest.fixture
def server(tmp_path):
    with (
        closing(Logbook(tmp_path / "logbook.sqlite")) as logbook,
        PageServer(("127.0.0.1", 0), PageApi(logbook, Station(logbook)), Access()) as server,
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
        ("/verdict", '{"defect_id": "a-1", "verdict": "maybe"}', {}, 400),
        ("/verdict", '{"defect_id": "a-1", "verdict": "confirmed"}', {}, 409),
        ("/kind", '{"defect_id": "a-1", "kind": "=1+1"}', {}, 400),
        ("/replay", '{"paused": true}', {}, 404),
        ("/rename", '{"inspection_id": "x", "name": "T"}', {}, 409),
        ("/../logbook.py", None, {}, 404),
        ("/evidence?id=../lock", None, {}, 404),
        ("/original?id=../lock", None, {}, 404),
    ],
)
def test_bad_requests_change_nothing(server, path, body, headers, status):
    assert ask(server, path, body, **{"Origin": "http://localhost:1"} | headers).status == status
    assert server.api.logbook.inspections() == []


def test_with_a_token_every_request_needs_it(server, tmp_path):
    server.access = Access(token := stored_token(tmp_path))
    assert stored_token(tmp_path) == token
    assert (tmp_path / "tablet-token").stat().st_mode & 0o777 == 0o600
    for path in "/", "/state", "/page.js", "/?token=", "/?token=%C3%A9", f"/?token={token[:-1]}":
        assert ask(server, path).status == 403
    assert ask(server, "/visit", '{"name": "T"}', Origin="http://localhost:1").status == 403

    cookie = ask(server, f"/?token={token}", Host="laptop").headers["Set-Cookie"].split(";")[0]
    other_station = Access("other").cookie(server.server_address[1] + 1)
    assert other_station.partition("=")[0] != cookie.partition("=")[0], "a browser would keep just one"
    tablet = {"Host": "laptop", "Cookie": f"{other_station.split(';')[0]}; {cookie}"}
    assert ask(server, "/visit", '{"name": "T"}', Origin="http://site.example", **tablet).status == 403
    assert ask(server, "/visit", '{"name": "T"}', Origin="http://laptop", **tablet).status == 200


@pytest.mark.parametrize(
    "case, status", [("inspected", 200), ("from Windows", 200), ("another's", 404), ("replaced", 404)]
)
def test_an_original_is_served_only_if_it_is_the_photo_that_was_inspected(server, tmp_path, case, status):
    (path := tmp_path / "a.jpg").write_bytes(JPEG)
    entry, (line,) = photo("a.jpg")
    entry.path, entry.size, entry.modified_ns = str(path), len(JPEG), path.stat().st_mtime_ns
    if (
        case != "another's"
    ):  # Its results can name a private file, with its size and time, but not its digest.
        entry.digest = hashlib.sha256(JPEG).hexdigest()
    if case == "replaced":
        path.write_bytes(JPEG[:-3] + b"new")
        os.utime(path, ns=(entry.modified_ns, entry.modified_ns))
    if case == "from Windows":  # Its photos came along, in a copy that kept no times.
        entry.path, entry.modified_ns = "D:\\Jobs\\May\\card\\a.jpg", 5
        (tmp_path / "card").mkdir()
        path.rename(tmp_path / "card" / "a.jpg")
    logbook = server.api.logbook
    logbook.add([card(tmp_path / "results", [(entry, [replace(line, digest=entry.digest)])])])
    (picture,) = logbook.pictures(logbook.inspections()[0].id)
    assert ask(server, f"/original?id={picture.id}").status == status
    assert ask(server, f"/picture?id={picture.id}").status == 200

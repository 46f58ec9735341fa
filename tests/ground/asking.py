"""Asks a ground station over HTTP, as its page does."""

import json
import urllib.request

from tests.waiting import wait_for

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def page_state(url, name="state"):
    with _direct.open(url + name, timeout=20) as response:
        return json.load(response)


def listed_inspections(url):
    return page_state(url, "flight")["content"]["visits"]


def act(url, action, **body):
    request = urllib.request.Request(url + action, json.dumps(body).encode(), {"Origin": url.rstrip("/")})
    _direct.open(request, timeout=20).close()


def findings_by_inspection(url):
    visits = [visit for visit in listed_inspections(url) if visit["findings"]]
    return {visit["name"]: [one["id"] for one in visit["findings"]] for visit in visits}


def until(condition, timeout_s=40):
    return wait_for(condition, timeout_s)

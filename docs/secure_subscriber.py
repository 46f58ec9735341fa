"""Saves every finding's evidence in findings/: python secure_subscriber.py HOST 5555 keys/ground.key"""

import base64
import json
import sys
from pathlib import Path

import zmq

host, port, keys = sys.argv[1], int(sys.argv[2]), json.loads(Path(sys.argv[3]).read_text())
folder = Path("findings")
folder.mkdir(exist_ok=True)


def connect(kind, port):
    socket = zmq.Context.instance().socket(kind)
    socket.curve_serverkey = keys["aircraft"].encode()
    socket.curve_publickey, socket.curve_secretkey = keys["public"].encode(), keys["secret"].encode()
    # Notice a dead connection within seconds, and try again without long pauses.
    socket.tcp_keepalive = socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = 1
    socket.tcp_maxrt, socket.connect_timeout, socket.linger = 3000, 800, 0
    socket.connect(f"tcp://{host}:{port}")
    return socket


def catch_up(requests):
    def ask(**request):
        requests.send_json(request)
        return requests.recv_json()

    for boot, last in ask(ask="index")["findings"].items():
        have = max((int(path.stem.split("-")[1]) for path in folder.glob(f"{boot}-*.jpg")), default=0)
        while have < last:
            reply = ask(ask="finding", boot=boot, after=have)
            if reply["topic"] == "finding":
                (folder / "next").write_bytes(base64.b64decode(reply["evidence_jpeg"]))
                (folder / "next").replace(folder / f"{reply['id']}.jpg")
                print("finding", reply["id"], reply["kind"])
                have = reply["seq"]
            elif not reply["busy"]:
                break


feed, caught_up = connect(zmq.SUB, port), None
feed.subscribe("")
while True:
    message = feed.recv_json()
    if message["topic"] == "mask":
        print("mask", message["frame"], message["hub_box"])
    elif message["topic"] == "health" and (news := (message["boot"], message["findings"])) != caught_up:
        with connect(zmq.REQ, port + 100) as requests:
            requests.rcvtimeo = 10_000
            try:
                catch_up(requests)
                caught_up = news
            except zmq.Again:
                print("no answer: the next health message starts another try")

"""edge listen"""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edge.link.config import DEFAULT_ADDRESS
from edge.link.options import BindOption, EndpointArgument, KeysOption, OpenOption

if TYPE_CHECKING:
    from edge.link.subscriber import Received, Subscriber

log = logging.getLogger(__name__)

SILENCE_NOTICE_S = 3.0


def listen(
    endpoint: EndpointArgument = DEFAULT_ADDRESS,
    bind: BindOption = False,
    keys: KeysOption = None,
    open: OpenOption = False,
    previews: Annotated[bool, typer.Option("--previews", help="Fetch and print previews too.")] = False,
    keep: Annotated[
        Path | None, typer.Option(help="Add findings to this file, and go on after those already in it.")
    ] = None,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after so many lines.")] = None,
) -> None:
    """Print the aircraft's messages, one JSON line each."""
    from edge.link.keep_file import KeepFile
    from edge.link.lines import json_line
    from edge.link.messages import FindingMessage
    from edge.link.subscriber import Subscriber

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        kept = KeepFile(stack.enter_context(keep.open("a+b"))) if keep else None
        cursors = kept.cursors if kept else {}
        link = stack.enter_context(
            Subscriber(endpoint, bind=bind, keys=keys, open=open, previews=previews, cursors=cursors)
        )
        for received in islice(_messages(link, endpoint), count):
            line = json_line(received)
            if kept and isinstance(received.message, FindingMessage):
                kept.append(line)
                typer.echo(line)
                kept.sync()
                link.confirm(received.message)
            else:
                typer.echo(line)


def _messages(link: "Subscriber", endpoint: str) -> "Iterator[Received]":
    """Every message, with a line on stderr whenever there is a new reason for silence."""
    started_s, told = time.monotonic(), None
    while True:
        if received := link.receive(0.25):
            yield received
        silent = min(link.silence_s, time.monotonic() - started_s) > SILENCE_NOTICE_S
        notice = link.problem or (f"Waiting for the aircraft at {endpoint}" if silent else None)
        if notice and notice != told:
            log.warning(notice)
        told = notice

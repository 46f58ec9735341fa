"""edge listen"""

import signal
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from edge.link.config import DEFAULT_ADDRESS
from edge.options import BindOption, KeysOption, OpenOption


def listen(
    endpoint: Annotated[
        str, typer.Argument(help="The link's address: tcp://HOST:PORT or ipc://PATH.")
    ] = DEFAULT_ADDRESS,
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
    from edge.link.listening import keep_receiving
    from edge.link.messages import FindingMessage
    from edge.link.subscriber import Subscriber

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        kept = KeepFile(stack.enter_context(keep.open("a+b"))) if keep else None
        cursors = kept.cursors if kept else {}
        link = stack.enter_context(
            Subscriber(endpoint, bind=bind, keys=keys, open=open, previews=previews, cursors=cursors)
        )
        for received in islice(keep_receiving(link, endpoint), count):
            line = json_line(received)
            if kept and isinstance(received.message, FindingMessage):
                kept.append(line)
                typer.echo(line)
                kept.sync()
                link.confirm(received.message)
            else:
                typer.echo(line)

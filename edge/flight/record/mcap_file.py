"""One MCAP file that stays readable however it is cut off."""

import io
import logging
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC, Writer
from zstandard import ZstdError

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.formats import check_format

log = logging.getLogger(__name__)

FORMAT = 1
MAX_RECORD_BYTES = 16 * 2**20
DAMAGE = McapError, ZstdError, struct.error, ValueError, OverflowError, MemoryError


class Entry(NamedTuple):
    topic: str
    schema_name: str
    schema: bytes
    time_ns: int
    data: bytes


class McapWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._writer = Writer(file)
        self._channels: dict[str, int] = {}
        self._writer.start()
        self._writer.add_metadata("hubwatch", {"format": str(FORMAT)})

    def add(self, entry: Entry) -> None:
        if entry.topic not in self._channels:
            schema = self._writer.register_schema(entry.schema_name, "jsonschema", entry.schema)
            self._channels[entry.topic] = self._writer.register_channel(entry.topic, "json", schema)
        self._writer.add_message(self._channels[entry.topic], entry.time_ns, entry.data, entry.time_ns)

    def flush(self) -> None:
        self._writer.flush()

    def finish(self) -> None:
        self._writer.finish()


def read_entries(path: Path) -> Iterator[Entry]:
    """All that is whole. Each chunk has a checksum, so a torn one is never misread."""
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, tuple[str, str, bytes]] = {}
    ours = False
    for record in _records(path):
        if isinstance(record, records.Metadata) and record.name == "hubwatch":
            ours = True
            version = record.metadata.get("format", "")
            check_format(path, int(version) if version.isdecimal() else FORMAT, FORMAT)
        elif isinstance(record, records.Schema | records.Channel | records.Message) and not ours:
            raise HubwatchError(f"{path} is an MCAP file, but not a hubwatch flight record.")
        elif isinstance(record, records.Schema):
            schemas[record.id] = record
        elif isinstance(record, records.Channel) and record.schema_id in schemas:
            channels[record.id] = record.topic, schemas[record.schema_id].name, schemas[record.schema_id].data
        elif isinstance(record, records.Message) and record.channel_id in channels:
            yield Entry(*channels[record.channel_id], record.log_time, record.data)


def _records(path: Path) -> Iterator[records.McapRecord]:
    with path.open("rb") as file:
        # A power cut can leave a new file empty, or full of zeros.
        if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC)).rstrip(b"\0")):
            raise HubwatchError(f"{path} is not an MCAP file. Give a flight record's folder or segment.")
        file.seek(0)
        with suppress(*DAMAGE):
            for record in StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES).records:
                yield from _unpacked(record, path) if isinstance(record, records.Chunk) else [record]


def _unpacked(chunk: records.Chunk, path: Path) -> list[records.McapRecord]:
    with suppress(*DAMAGE):
        if chunk.uncompressed_size <= MAX_RECORD_BYTES:
            return breakup_chunk(chunk, validate_crc=True)
    log.warning("%s: a damaged part was passed over.", path)
    return []


def is_finished(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(len(MCAP0_MAGIC), path.stat().st_size - len(MCAP0_MAGIC)))
        return file.read() == MCAP0_MAGIC


def mend(path: Path) -> None:
    """Give a cut-off file the index and ending that other programs expect."""
    mended = io.BytesIO()
    writer = McapWriter(mended)
    for entry in read_entries(path):
        writer.add(entry)
    writer.finish()
    write_atomically(path, mended.getvalue())

"""One MCAP file that stays readable however it is cut off."""

import io
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap import records
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import MCAP0_MAGIC, Writer
from zstandard import ZstdError

from edge.atomic import write_atomically
from edge.errors import HubwatchError
from edge.formats import check_format
from edge.version import __version__

FORMAT = 1
MAX_RECORD_BYTES = 16 * 2**20
DAMAGE = McapError, ZstdError, struct.error, ValueError, OverflowError, MemoryError
RECORD_HEAD = struct.Struct("<BQ")
DATA_END = RECORD_HEAD.pack(Opcode.DATA_END, 4)
CHUNK_SIGN, CHUNK_SIGN_AT = b"\4\0\0\0zstd", 37
"""Every chunk names its compression so many bytes in, which is how the next is found after a hole."""


class Entry(NamedTuple):
    topic: str
    """This and the schema are empty where a hole took their definitions."""
    schema_name: str
    schema: bytes
    time_ns: int
    data: bytes


class Hole(NamedTuple):
    size_bytes: int


class McapWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._writer = Writer(file)
        self._channels: dict[str, int] = {}
        self._writer.start()
        self._writer.add_metadata("hubwatch", {"format": str(FORMAT), "release": __version__})

    def add(self, entry: Entry) -> None:
        if entry.topic not in self._channels:
            schema = self._writer.register_schema(entry.schema_name, "jsonschema", entry.schema)
            self._channels[entry.topic] = self._writer.register_channel(entry.topic, "json", schema)
        self._writer.add_message(self._channels[entry.topic], entry.time_ns, entry.data, entry.time_ns)

    def flush(self) -> None:
        self._writer.flush()

    def finish(self) -> None:
        self._writer.finish()


def read_entries(path: Path) -> Iterator[Entry | Hole]:
    """All that is whole, and the holes between. Each chunk has a checksum, so none is ever misread."""
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, tuple[str, str, bytes]] = {}
    may_be_ours = False
    for record in _records(path):
        if isinstance(record, Hole):
            may_be_ours = True  # It may have taken the first schema.
            yield record
        elif isinstance(record, records.Metadata) and record.name == "hubwatch":
            version = record.metadata.get("format", "")
            check_format(path, int(version) if version.isdecimal() else FORMAT, FORMAT)
        elif isinstance(record, records.Schema) and (may_be_ours or record.name.startswith("hubwatch.")):
            may_be_ours = True  # Not by the metadata, which has no checksum.
            schemas[record.id] = record
        elif isinstance(record, records.Schema | records.Channel | records.Message) and not may_be_ours:
            raise HubwatchError(f"{path} is an MCAP file, but not a hubwatch flight record.")
        elif isinstance(record, records.Channel) and record.schema_id in schemas:
            channels[record.id] = record.topic, schemas[record.schema_id].name, schemas[record.schema_id].data
        elif isinstance(record, records.Message):
            yield Entry(*channels.get(record.channel_id, ("", "", b"")), record.log_time, record.data)


def _records(path: Path) -> Iterator[records.McapRecord | Hole]:
    if not path.stat().st_size:  # A power cut can leave a new file empty, or full of zeros.
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        at = len(MCAP0_MAGIC)
        if not MCAP0_MAGIC.startswith(content[:at].rstrip(b"\0")) and content.find(CHUNK_SIGN, 0) < 0:
            raise HubwatchError(f"{path} is not an MCAP file. Give a flight record's folder or segment.")
        while at < len(content) and content[at : at + RECORD_HEAD.size] != DATA_END:
            try:
                whole, at = _record_at(content, at)
            except DAMAGE:
                resume = content.find(CHUNK_SIGN, at + CHUNK_SIGN_AT + 1) - CHUNK_SIGN_AT
                if resume < 0:  # Only a file that was closed has lost anything that it once held.
                    resume = len(content)
                    if not is_finished(path):
                        return
                yield Hole(resume - at)
                at = resume
            else:
                yield from whole


def _record_at(content: mmap.mmap, at: int) -> tuple[list[records.McapRecord], int]:
    """What the record there holds, and where the next one starts."""
    opcode, size = RECORD_HEAD.unpack_from(content, at)
    end = at + RECORD_HEAD.size + size
    if Opcode(opcode) is Opcode.FOOTER or size > MAX_RECORD_BYTES or end > len(content):
        raise ValueError("no record")
    if opcode == Opcode.MESSAGE_INDEX:
        return [], end
    stream = io.BytesIO(content[at:end])
    record = next(StreamReader(stream, skip_magic=True, emit_chunks=True).records)
    if not isinstance(record, records.Chunk):
        return [record], end
    if record.uncompressed_size > MAX_RECORD_BYTES:
        raise ValueError("no chunk")
    return breakup_chunk(record, validate_crc=True), end


def is_finished(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(len(MCAP0_MAGIC), path.stat().st_size - len(MCAP0_MAGIC)))
        return file.read() == MCAP0_MAGIC


def mend(path: Path) -> None:
    """Give a cut-off file the index and ending that other programs expect."""
    mended = io.BytesIO()
    writer = McapWriter(mended)
    for entry in read_entries(path):
        if isinstance(entry, Hole):
            return  # Rewriting it would hide the loss.
        writer.add(entry)
    writer.finish()
    write_atomically(path, mended.getvalue())

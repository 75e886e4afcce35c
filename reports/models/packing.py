"""Large values are kept in the database, so that several machines share them, as compressed JSON."""

import zlib
from typing import TypeVar

import msgspec

T = TypeVar("T")


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.json.encode(value), level=1)


def unpack(packed: bytes | memoryview, kind: type[T]) -> T:
    return msgspec.json.decode(zlib.decompress(packed), type=kind)

"""Files that were joined end to end, as by `cat`. Libraries read most of them only in part."""

import io
import os
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

from asr.formats.audio_names import ID3_TAG, signature_of

Value = TypeVar("Value")

_BLOCK, _LONGEST_SIGNATURE = 1 << 20, 16
_SHORTEST_PART = 128  # bytes; the streams of one Ogg file begin closer together than this
_MOST_REMEMBERED = 64
_remembered: dict[tuple[Any, ...], Any] = {}


def find_parts(file: io.FileIO, head: bytes) -> list[range]:
    """The bytes of each part. A new one begins wherever the file's signature comes again."""
    size = file.seek(0, os.SEEK_END)
    signature = signature_of(head) or ID3_TAG

    def search() -> list[range]:
        found = [0]
        for block in range(0, size, _BLOCK):
            file.seek(block)
            data = file.read(min(size - block, _BLOCK + _LONGEST_SIGNATURE))
            found += [block + match.start() for match in signature.finditer(data)]
        starts = [start for before, start in pairwise(found) if start - before > _SHORTEST_PART]
        return [range(*ends) for ends in pairwise([0, *starts, size])]

    return search() if size < _BLOCK else remembered(file, "parts", search)


def remembered(file: io.FileIO, name: str, compute: Callable[[], Value]) -> Value:
    """A result of reading a whole file, kept so that each of its segments need not do it again."""
    status = os.fstat(file.fileno())
    key = name, file.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if (value := _remembered.get(key)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        value = _remembered[key] = compute()
    return value


class Part:
    """Some of a file's bytes, as a file of their own."""

    def __init__(self, file: io.FileIO, span: range) -> None:
        self._file, self._span, self._position = file, span, 0
        self.is_whole_file = len(span) == os.fstat(file.fileno()).st_size

    def __len__(self) -> int:
        return len(self._span)

    def read(self, count: int) -> bytes:
        left = len(self._span) - self._position
        if left <= 0:
            return b""
        self._file.seek(self._span.start + self._position)
        data = self._file.read(min(count, left))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, len(self._span))[whence])
        return self._position

    def tell(self) -> int:
        return self._position

"""The lines of a file, a pipe or standard input, as often as they are asked for."""

import io
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import IO, Any

from matchmaker.encoding import encoding_of, undecodable
from matchmaker.errors import Invalid

MAX_LINE_LENGTH = 1 << 20


class Source:
    """Nothing is read before the first pass. What can be read only once is then copied to disk."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(path)
        printable = self._path if self._path.isprintable() else repr(self._path)
        self.name = "standard input" if self._path == "-" else printable
        self._file: IO[bytes] | None = None
        self._encoding = ""
        self._version = (0, 0)

    def error(self, line: int, cause: object) -> Invalid:
        return Invalid(f"{self.name}, line {line}: {cause}")

    def lines(self) -> Iterator[str]:
        for number, line in enumerate(self._pieces(io.TextIOWrapper.readline), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise self.error(number, f"is over {MAX_LINE_LENGTH} characters; put one row a line")
            # Files that were joined end to end have a byte-order mark at each seam.
            yield line.removeprefix("\ufeff")

    def start(self) -> str:
        """The first line that is not empty, or as much of it as a line may have."""
        pieces = (piece.removeprefix("\ufeff").strip() for piece in self._pieces(io.TextIOWrapper.readline))
        return next(filter(None, pieces), "")

    def blocks(self) -> Iterator[str]:
        """The text in pieces, for a file whose lines may be of any length."""
        return (block.removeprefix("\ufeff") for block in self._pieces(io.TextIOWrapper.read))

    def _pieces(self, read: Callable[[Any, int], str]) -> Iterator[str]:
        number = 0
        try:
            if self._file is None:
                self._file = self._open()
                weakref.finalize(self, self._file.close)
                self._version = _version(self._file)
            if _version(self._file) != self._version:
                raise Invalid(
                    f"{self.name}: the file changed while it was being read; try again once it is saved"
                )
            self._encoding = self._encoding or encoding_of(self._file, self.name)
            with io.TextIOWrapper(io.BufferedReader(_Cursor(self._file)), self._encoding) as text:
                while piece := read(text, MAX_LINE_LENGTH):
                    number += piece.count("\n")
                    yield piece
        except UnicodeDecodeError as error:
            raise undecodable(error, self.name, self._encoding, number) from None
        except OSError as error:
            raise Invalid(f"{self.name}: cannot be read: {error.strerror or error}") from None

    def _open(self) -> IO[bytes]:
        if self._path == "-":
            return _copy(sys.stdin.buffer)
        if stat.S_ISREG(os.stat(self._path).st_mode):
            return open(self._path, "rb")
        with open(self._path, "rb") as pipe:
            return _copy(pipe)


class _Cursor(io.RawIOBase):
    """A place of its own in a shared file, so that passes may overlap."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offset = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._offset)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)


def _copy(pipe: IO[bytes]) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as its Source.
    shutil.copyfileobj(pipe, copy)
    copy.flush()
    return copy


def _version(file: IO[bytes]) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns

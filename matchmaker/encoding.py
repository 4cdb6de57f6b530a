"""Turns a user's file into text. chardet tells which encoding it is in."""

import io
from functools import partial
from typing import IO

import chardet

from matchmaker.errors import Invalid

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE_BYTES = 4_096


def encoding_of(stream: IO[bytes], name: str) -> str:
    """The encoding of a seekable stream, which is left anywhere."""
    stream.seek(0)
    lines = iter(partial(stream.readline, _SAMPLE_BYTES), b"")
    # Lines of plain ASCII tell nothing. Given more than one other, chardet takes a mix for Windows-1252.
    sample = next((line for line in lines if not line.isascii() or b"\0" in line), b"")
    if b"\0" in sample:  # In UTF-16 and UTF-32, a line's bytes are not whole characters.
        stream.seek(0)
        sample = stream.read(_SAMPLE_BYTES)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        what = found["mime_type"]
        raise Invalid(f"{name}: the file is not text ({what}); unpack an archive, or save a workbook as text")
    return found["encoding"]


def decode(data: bytes, name: str) -> str:
    """The text of a small file, with every line ending in `\\n`."""
    encoding = encoding_of(io.BytesIO(data), name)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeDecodeError as error:
        raise undecodable(error, name, encoding) from None


def undecodable(error: UnicodeDecodeError, name: str, encoding: str, lines_read: int = 0) -> Invalid:
    line = lines_read + error.object.count(b"\n", 0, error.start) + 1
    byte = f"0x{error.object[error.start]:02x}"
    return Invalid(f"{name}, line {line}: the byte {byte} is not {encoding.upper()}; save the file as UTF-8")

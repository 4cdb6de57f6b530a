"""Turns a user's file into text. chardet tells which encoding it is in."""

import io
from typing import IO

from matchmaker.errors import Invalid

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# A larger file is streamed, and is never in memory whole.
_MOST_BYTES = 16 * 2**20


def encoding_of(stream: IO[bytes], name: str) -> str:
    """The encoding of a seekable stream, which is left anywhere."""
    import chardet

    stream.seek(0)
    found = chardet.detect(
        stream.read(_MOST_BYTES), max_bytes=_MOST_BYTES, include_encodings=_ENCODINGS, compat_names=False
    )
    if (what := str(found["mime_type"])).startswith("application/"):
        raise Invalid(f"{name}: the file is not text ({what}); unpack an archive, or save a workbook as text")
    # chardet takes a title such as "BMX cup" for the start of a picture.
    return found["encoding"] or "utf-8"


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

"""Which encoding a user's file is in: the one that its mark names, else UTF-8, else Windows-1252."""

import codecs
import io
import re
from typing import IO

from matchmaker.errors import Invalid

_CHUNK_BYTES = 1 << 16
_SAVE_AGAIN = "save the file as UTF-8"
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_OPENINGS = {
    re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"): "utf-32",
    re.compile(rb"\xff\xfe|\xfe\xff"): "utf-16",
    re.compile(rb"\xef\xbb\xbf"): "utf-8-sig",
    re.compile(rb"[^\0]\0[^\0]\0"): "utf-16-le",
    re.compile(rb"\0[^\0]\0[^\0]"): "utf-16-be",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive; save or unpack it as text",
    b"\xd0\xcf\x11\xe0": "a workbook; save it as text",
    b"\x1f\x8b": "compressed; unpack it first",
}


def detect_encoding(stream: IO[bytes], name: str) -> str:
    """An encoding that decodes all of a seekable stream, or `Invalid`. The stream is left anywhere."""
    stream.seek(0)
    opening = stream.read(len(codecs.BOM_UTF32))
    for signature, what in _NOT_TEXT.items():
        if opening.startswith(signature):
            raise Invalid(f"{name}: the file is {what}")
    marked = next((encoding for mark, encoding in _OPENINGS.items() if mark.match(opening)), None)
    fault = _first_fault(stream, marked or "utf-8")
    if fault is None:
        return marked or "utf-8"
    if marked:
        raise Invalid(f"{name}, {fault} is not {marked.removesuffix('-sig').upper()}; {_SAVE_AGAIN}")
    if _holds_utf8(stream):
        raise Invalid(f"{name}, {fault} is not UTF-8, though other text in the file is; {_SAVE_AGAIN}")
    if fault := _first_fault(stream, "cp1252"):
        raise Invalid(f"{name}, {fault} is neither UTF-8 nor Windows-1252; {_SAVE_AGAIN}")
    return "cp1252"


def decode(data: bytes, name: str) -> str:
    """The text of a small file, with every line ending in `\\n`."""
    encoding = detect_encoding(io.BytesIO(data), name)
    return io.TextIOWrapper(io.BytesIO(data), encoding).read()


def _first_fault(stream: IO[bytes], encoding: str) -> str | None:
    stream.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    while True:
        chunk = stream.read(_CHUNK_BYTES)
        state = decoder.getstate()
        try:
            line += decoder.decode(chunk, final=not chunk).count("\n")
        except UnicodeDecodeError as error:
            decoder.setstate(state)
            decoder.errors = "replace"
            sound = max(0, len(chunk) - len(error.object) + error.start)
            line += decoder.decode(chunk[:sound]).count("\n")
            return f"line {line}: the byte 0x{error.object[error.start]:02x}"
        if not chunk:
            return None


def _holds_utf8(stream: IO[bytes]) -> bool:
    """Whether some bytes spell a UTF-8 character, which Windows-1252 would garble without a word."""
    stream.seek(0)
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    return any(not decoder.decode(chunk).isascii() for chunk in iter(lambda: stream.read(_CHUNK_BYTES), b""))

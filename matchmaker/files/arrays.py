"""The items of a JSON array, one at a time, so that a long file need not fit in memory."""

import json
import re
from collections.abc import Iterator

from matchmaker.errors import shorten
from matchmaker.files.source import MAX_LINE_LENGTH, Source

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")


def array_items(source: Source) -> Iterator[tuple[int, str]]:
    """Each item's first line, and its text."""
    window = _Window(source)
    window.take("[")
    closed = window.take("]")
    while not closed:
        yield window.item()
        if not (closed := window.take("]")) and not window.take(","):
            raise source.error(window.line, f"the JSON array lacks a ',' or its ']' before {window.next}")
    if window.text[window.at :]:
        raise source.error(window.line, f"{window.next} comes after the JSON array; keep one array a file")


class _Window:
    """Holds enough of the file for the longest item, and always stands at something other than a space."""

    def __init__(self, source: Source) -> None:
        self._source, self._blocks = source, source.blocks()
        self.text, self.at, self.line = "", 0, 1
        self._move_to(0)

    @property
    def next(self) -> str:
        return shorten(self.text[self.at : self.at + 40]) if self.at < len(self.text) else "the end"

    def take(self, mark: str) -> bool:
        if found := self.text.startswith(mark, self.at):
            self._move_to(self.at + 1)
        return found

    def item(self) -> tuple[int, str]:
        try:
            _, end = _DECODER.raw_decode(self.text, self.at)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too large or too deeply nested")
            cut = len(self.text) - self.at >= MAX_LINE_LENGTH
            fix = "check its commas and quotes" + f", and keep it under {MAX_LINE_LENGTH} characters" * cut
            raise self._source.error(self.line, f"{self.next} is not JSON ({cause}); {fix}") from None
        found = self.line, self.text[self.at : end]
        self._move_to(end)
        return found

    def _move_to(self, place: int) -> None:
        while True:
            space = _SPACE.match(self.text, place)
            place = space.end() if space else place
            self.line, self.at = self.line + self.text.count("\n", self.at, place), place
            if len(self.text) - place >= MAX_LINE_LENGTH or not (block := next(self._blocks, "")):
                return
            self.text, self.at, place = self.text[place:] + block, 0, 0

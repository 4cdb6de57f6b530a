"""The one way in for files of rows: CSV, JSON Lines or a JSON array, told apart by their content."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from matchmaker.errors import Invalid, shorten
from matchmaker.files.arrays import array_items
from matchmaker.files.columns import Column, Layout
from matchmaker.files.header import HEADER_WITHIN_LINES, find_header
from matchmaker.files.source import Source
from matchmaker.files.table import Table

Record = dict[str, Any]

_Model = TypeVar("_Model", bound=BaseModel)
_JSON_ARRAY = re.compile(r"\[\s*(?:[{\]]|$)")
_COMMENT = ("#", "//")
_KEY_SETS_REMEMBERED = 256


class Records:
    """Each row's line, and its values under the layout's names. Empty cells and nulls are left out.

    A JSON row with the key `verbatim` is not flat, and is passed on as it is.
    """

    def __init__(self, path: str | os.PathLike[str], layout: Layout, verbatim: str | None = None) -> None:
        self.source = Source(path)
        self._layout = layout
        self._verbatim = verbatim
        self._columns_of = lru_cache(_KEY_SETS_REMEMBERED)(layout.columns)

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        if _JSON_ARRAY.match(self.source.start()):
            return self._objects(array_items(self.source), "an array of objects")
        opening = list(islice(self.source.lines(), HEADER_WITHIN_LINES))
        content = (line for line in map(str.strip, self.source.lines()) if line)
        first = next((line for line in content if not line.startswith(_COMMENT)), "")
        if first.startswith("{"):
            return self._objects(enumerate(map(str.strip, self.source.lines()), 1), "one object a line")
        if not any(map(str.strip, opening)):
            cause = f"has no header in its first {HEADER_WITHIN_LINES} lines" if first else "is empty"
            raise Invalid(f"{self.source.name}: the file {cause}")
        table = Table(self.source, find_header(self.source, opening, self._layout), self._layout)
        return ((line, self.read(line, table.columns, row)) for line, row in table.rows())

    def read(self, line: int, columns: Iterable[Column | None], values: Iterable[Any]) -> Record:
        record: Record = {}
        for column, value in zip(columns, values):
            if column is None or value is None or value == "":
                continue
            heading, field, key, read = column
            try:
                value = read(value)
            except Invalid:
                raise
            except ValueError as error:
                name = heading if heading.isprintable() else shorten(heading)
                raise self.source.error(line, f"{name} {shorten(value)} {error}") from None
            if key is None and field not in record:
                record[field] = value
                continue
            known, more = record.get(field, {}), value if key is None else {key: value}
            if not (isinstance(known, dict) and isinstance(more, dict)) or known.keys() & more.keys():
                raise self.source.error(line, f"{field} is given twice, or is not a JSON object")
            record[field] = known | more
        return record

    def validate(self, line: int, model: type[_Model], record: Record) -> _Model:
        try:
            return model.model_validate(record)
        except ValidationError as error:
            raise self.source.error(line, Invalid.from_validation(error)) from None

    def _objects(self, texts: Iterable[tuple[int, str]], form: str) -> Iterator[tuple[int, Record]]:
        for line, text in texts:
            if not text or text.startswith(_COMMENT):
                continue
            try:
                row = from_json(text)
            except ValueError as error:
                cause = str(error).replace("line 1 column", "column")
                raise self.source.error(
                    line, f"{shorten(text)} is not JSON ({cause}); write {form}"
                ) from None
            if not isinstance(row, dict):
                raise self.source.error(line, f"{shorten(text)} is not an object; write {form}")
            if self._verbatim in row:
                yield line, row
                continue
            try:
                columns = self._columns_of(tuple(row))
            except ValueError as error:
                raise self.source.error(line, error) from None
            yield line, self.read(line, columns, row.values())

"""Tables and JSON lines. Users' text is shown as text, never as markup or terminal codes."""

from collections.abc import Iterable, Sequence

import click
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Into a pipe a row stays on one line, so that grep and awk can use it.
_PIPE_WIDTH = 10_000


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = _PIPE_WIDTH
    return made


def plain(value: object) -> str:
    text = "-" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def json_line(value: object) -> None:
    click.echo(to_json(value).decode())


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, title_justify="left")
    made.title = Text(plain(title), style="bold") if title else None
    for column in columns:
        made.add_column(Text(plain(column)), overflow="fold")
    for row in rows:
        made.add_row(*[cell if isinstance(cell, Text) else Text(plain(cell)) for cell in row])
    return made

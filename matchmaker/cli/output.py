"""Tables and JSON lines. Users' text is shown as text, never as markup or terminal codes."""

import errno
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from matchmaker.errors import MatchmakerError

# Into a pipe a row stays on one line, so that grep and awk can use it.
_PIPE_WIDTH = 10_000
# Fewer rows than this are done before a bar could be read.
_LONG_RUN = 2_000


class Interrupted(MatchmakerError):
    """Ctrl-C or SIGTERM came before a command had finished."""

    code = "interrupted"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")


def console(*, stderr: bool = False) -> Console:
    made = _Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = _PIPE_WIDTH
    return made


def plain(value: object) -> str:
    text = "-" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def json_line(value: object) -> None:
    click.echo(to_json(value).decode())


def show_error(fields: Mapping[str, object], *, as_json: bool) -> None:
    line = json.dumps(fields) if as_json else f"error: {fields['code']}: {plain(fields['message'])}"
    # By name each time, since a progress bar puts its own stream there.
    print(line, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function that advances a bar, which shows only for a long run in a terminal."""
    from rich.progress import MofNCompleteColumn, Progress

    screen = console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = total < _LONG_RUN or not screen.is_terminal
    with Progress(*columns, console=screen, transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda count: bar.advance(task, count)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, title_justify="left")
    made.title = Text(plain(title), style="bold") if title else None
    for column in columns:
        made.add_column(Text(plain(column)), overflow="fold")
    for row in rows:
        made.add_row(*[cell if isinstance(cell, Text) else Text(plain(cell)) for cell in row])
    return made

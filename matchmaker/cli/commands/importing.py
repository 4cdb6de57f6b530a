"""`matchmaker import`."""

from pathlib import Path

import click

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import json_line, plain
from matchmaker.encoding import decode
from matchmaker.errors import Invalid
from matchmaker.importers.flexmatch import translate
from matchmaker.importers.flexmatch.source import MAX_CHARACTERS
from matchmaker.models.fields import NAME, checked

# Enough to see that a file is too long, in any encoding.
_MOST_BYTES = 4 * (MAX_CHARACTERS + 2)


@click.group("import")
def import_() -> None:
    """Translate another matchmaker's rules into a configuration."""


@import_.command()
@click.argument("file")
@click.option("--queue", metavar="NAME", help="The queue's name. Default: the rule set's, else the file's.")
@pass_context
def flexmatch(context: Context, file: str, queue: str | None) -> None:
    """Print a FlexMatch rule set as a configuration for `apply`.

    FILE is the rule set's JSON, or - for standard input. Whatever is only approximate is said on standard
    error, and in a comment. Redis is not needed.
    """
    if queue is not None:
        checked(NAME, queue, "--queue")
    name = "standard input" if file == "-" else file
    try:
        with click.open_file(file, "rb") as stream:
            text = decode(stream.read(_MOST_BYTES), name)
    except OSError as error:
        raise Invalid(f"{name}: cannot be read: {error.strerror or error}") from None
    try:
        imported = translate(text, queue, unnamed=Path(file).stem)
    except Invalid as error:
        raise Invalid(f"{name}: {error}") from None
    if context.json:
        return json_line(imported._asdict())
    # As bytes, since TOML is UTF-8 whatever the terminal's encoding is.
    click.echo(imported.toml.encode(), nl=False)
    for note in imported.notes:
        click.echo(f"note: {plain(note)}", err=True)

"""`matchmaker init`."""

from importlib.resources import files
from pathlib import Path

import click

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import json_line, plain
from matchmaker.errors import Conflict
from matchmaker.schemas.configuration import config_schema

_TEMPLATES = files("matchmaker.cli") / "templates"
KINDS = sorted(file.name.removesuffix(".toml") for file in _TEMPLATES.iterdir())
_SCHEMA_FILE = "matchmaker.schema.json"


@click.command()
@click.argument("kind", type=click.Choice(KINDS, case_sensitive=False), default="duel")
@click.option(
    "--output", "-o", default="matchmaker.toml", show_default=True, metavar="FILE", help="- prints it."
)
@click.option("--force", is_flag=True, help="Replace the file if there is one.")
@pass_context
def init(context: Context, kind: str, output: str, force: bool) -> None:
    """Write a commented configuration for a kind of game: a duel by default.

    Beside it goes the JSON Schema with which editors complete and check it.
    """
    template = (_TEMPLATES / f"{kind}.toml").read_text(encoding="utf-8")
    if output == "-":
        return click.echo(template, nl=False)
    file = Path(output)
    try:
        with file.open("w" if force else "x", encoding="utf-8") as opened:
            opened.write(f"#:schema ./{_SCHEMA_FILE}\n{template}")
    except FileExistsError:
        raise Conflict(f"{output} exists; choose another with --output, or replace it with --force") from None
    schema = file.with_name(_SCHEMA_FILE)
    schema.write_text(config_schema(), encoding="utf-8")
    if context.json:
        return json_line({"kind": kind, "config": str(file), "schema": str(schema)})
    click.echo(plain(f"Wrote {file}, and {schema} for your editor. Next:"))
    click.echo(plain(f"  matchmaker simulate {file}       # what it would do to players"))
    click.echo(plain(f"  matchmaker up --config {file}    # run it on this machine"))

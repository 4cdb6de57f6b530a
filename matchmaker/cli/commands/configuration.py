"""`matchmaker apply` and `matchmaker config`."""

import click
import tomli_w

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import json_line, plain
from matchmaker.config import Config


@click.command()
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@pass_context
def apply(context: Context, file: str, dry_run: bool) -> None:
    """Make a TOML file the realm's configuration.

    It replaces the whole configuration at once, and running workers follow. A queue with active tickets
    cannot be removed or change its structure; drain it first.
    """
    changes = context.client.apply(Config.load(file), dry_run=dry_run)
    if context.json:
        return json_line({"changes": changes, "dry_run": dry_run})
    for change in changes:
        click.echo(plain(change))
    if not changes:
        click.echo("Nothing to change.")
    else:
        click.echo("Dry run: nothing was changed." if dry_run else f"Applied to realm {context.realm}.")


@click.group()
def config() -> None:
    """Read the applied configuration."""


@config.command()
@click.option("--defaults", is_flag=True, help="Also show the keys that have their default.")
@pass_context
def show(context: Context, defaults: bool) -> None:
    """Print the configuration, as TOML that `apply` reads back."""
    applied = context.client.get_config()
    values = applied.model_dump(mode="json", exclude_defaults=not defaults)
    if context.json:
        json_line(values)
    elif values:
        click.echo(tomli_w.dumps(_without_nulls(values)), nl=False)
    else:
        click.echo(f"Realm {context.realm} has no configuration; run `matchmaker apply FILE`.", err=True)


def _without_nulls(values: dict[str, object]) -> dict[str, object]:
    """TOML has no null. Leaving a key out means the same, except where its default is a limit."""
    return {
        key: _without_nulls(value) if isinstance(value, dict) else float("inf") if value is None else value
        for key, value in values.items()
        if value is not None or key == "ticket_ttl"
    }

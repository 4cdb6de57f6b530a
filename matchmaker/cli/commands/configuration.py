"""`matchmaker apply` and `matchmaker config`."""

import click
import tomli_w

from matchmaker.cli.asking import confirm, on_terminal, yes_option
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import json_line, plain
from matchmaker.config import Config
from matchmaker.store.configuration.losses import WARNING


@click.command()
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@yes_option
@pass_context
def apply(context: Context, file: str, dry_run: bool, yes: bool) -> None:
    """Make a TOML file the realm's configuration.

    It replaces the whole configuration at once, and running workers follow. A queue with active tickets
    cannot be removed or change its structure; drain it first. On a terminal, it asks before a change that
    purges records or ends tickets.
    """
    new = Config.load(file)
    if on_terminal() and not (dry_run or yes):
        planned = context.client.apply(new, dry_run=True)
        if any(change.startswith(WARNING) for change in planned):
            confirm(f"Apply this to realm {context.realm}?", *planned)
    changes = context.client.apply(new, dry_run=dry_run)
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

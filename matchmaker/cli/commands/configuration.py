"""`matchmaker apply` and `matchmaker config`."""

from typing import Any

import click
import tomli_w

from matchmaker.cli.arguments import audit_options, key_option
from matchmaker.cli.asking import confirm, on_terminal
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.wording import moment
from matchmaker.config import Config
from matchmaker.schemas.configuration import config_schema
from matchmaker.store.configuration.losses import WARNING

_yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Go ahead without asking, even if records are lost."
)


@click.command()
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@audit_options(required=False)
@_yes_option
@pass_context
def apply(context: Context, file: str, dry_run: bool, by: str, reason: str, yes: bool) -> None:
    """Make a TOML file the realm's configuration.

    It replaces the whole configuration at once, and running workers follow. A queue with active tickets
    cannot be removed or change its structure; drain it first. A change that purges records or ends
    tickets needs --yes; on a terminal, it asks.
    """
    new = Config.load(file)
    if on_terminal() and not (dry_run or yes):
        planned = context.client.apply(new, dry_run=True)
        if any(change.startswith(WARNING) for change in planned):
            confirm(f"Apply this to realm {context.realm}?", *planned)
            yes = True
    changes = context.client.apply(new, dry_run=dry_run, force=yes, by=by, reason=reason)
    _show_changes(context, changes, dry_run)


def _show_changes(context: Context, changes: list[str], dry_run: bool) -> None:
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
    """Read the applied configuration and its history, and roll it back."""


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


@config.command()
@pass_context
def history(context: Context) -> None:
    """List the last configurations, newest first: who applied each, when, and what it changed."""
    versions = context.client.config_history()
    if context.json:
        for version in versions:
            json_line(version)
        return
    rows = [
        row
        for one in versions
        for row in [
            (one.version, moment(one.at), one.by, one.reason, next(iter(one.changes), None)),
            *[("", "", "", "", change) for change in one.changes[1:]],
        ]
    ]
    console().print(
        table(["Version", "When", "By", "Reason", "Changes"], rows) if rows else "No configuration."
    )


@config.command()
@click.argument("version", type=int, required=False)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@audit_options(required=False)
@key_option
@_yes_option
@pass_context
def rollback(context: Context, /, version: int | None, dry_run: bool, yes: bool, **how: Any) -> None:
    """Apply an earlier configuration again: by default, the one before the present.

    That makes a new version, so a second rollback undoes the first.
    """
    if (
        on_terminal()
        and not (dry_run or yes)
        and (planned := context.client.rollback(version, dry_run=True, **how))
    ):
        confirm(f"Roll realm {context.realm} back?", *planned)
        yes = any(change.startswith(WARNING) for change in planned)
    _show_changes(context, context.client.rollback(version, dry_run=dry_run, force=yes, **how), dry_run)


@config.command()
def schema() -> None:
    """Print the configuration's JSON Schema, for editors."""
    click.echo(config_schema(), nl=False)


def _without_nulls(value: Any) -> Any:
    """TOML has no null. Leaving a key out means the same, except where its default is a limit."""
    if isinstance(value, dict):
        kept = {key: item for key, item in value.items() if item is not None or key == "ticket_ttl"}
        return {key: _without_nulls(item) for key, item in kept.items()}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return float("inf") if value is None else value

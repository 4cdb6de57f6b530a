"""`matchmaker match`."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import click

from matchmaker.cli.arguments import LIMIT, OFFSET, audit_options, pairs, the_one
from matchmaker.cli.asking import confirm, on_terminal, yes_option
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, table
from matchmaker.cli.wording import compact, line_up, moment, outcome, seat_name, show_facts, with_reason
from matchmaker.errors import Invalid
from matchmaker.models.matches import Match, MatchStatus, RatingChange, TimelineEntry
from matchmaker.models.realm import AuditEntry

_LINE_UP_LENGTH = 100
_attribute_option = click.option(
    "--attribute", "attributes", multiple=True, metavar="NAME=VALUE", help="Such as its map. May be repeated."
)


@click.group()
def match() -> None:
    """Find, inspect, make, change, void, invalidate and correct matches."""


@match.command("list")
@click.option("--queue", "-q", metavar="NAME", help="Only this queue.")
@click.option("--status", type=click.Choice(get_args(MatchStatus)), help="Only with this status.")
@click.option("--kind", type=click.Choice(["human", "bot"]), help="Only without bots, or only with.")
@click.option("--flagged", is_flag=True, help="Only those that a game server has flagged.")
@click.option("--limit", type=LIMIT, default=20, show_default=True, help="The most to show.")
@click.option("--offset", type=OFFSET, default=0, metavar="N", help="Skip the newest N.")
@pass_context
def list_matches(context: Context, /, **filters: Any) -> None:
    """List the latest matches, newest first."""
    found = context.client.list_matches(**filters)
    # A queue that was removed may still have matches.
    if not found and filters["queue"] is not None:
        config = context.client.get_config()
        the_one("queue", filters["queue"], [*config.queues, *map("ladder:{}".format, config.ladders)])
    if context.json:
        for one in found:
            json_line(one)
    elif found:
        rows = [(m.id, m.queue, m.status, _kind(m), moment(m.created_at), _brief(m)) for m in found]
        console().print(table(["Match", "Queue", "Status", "Kind", "Made", "Players"], rows))
    else:
        click.echo("No matches.")


@match.command()
@click.argument("match_id", metavar="ID")
@pass_context
def show(context: Context, match_id: str) -> None:
    """Show a match's teams, result, flags and whole timeline."""
    (json_line if context.json else _show)(context.client.get_match(match_id))


@match.command()
@click.argument("teams", nargs=-1, required=True)
@click.option("--queue", "-q", metavar="NAME", help="Needed if the realm has several.")
@click.option("--rated", is_flag=True, help="Count its result on the queue's board.")
@click.option("--id", "match_id", help="The match's id, which makes a repeat safe.")
@click.option("--region", metavar="NAME", help="Where it should be hosted.")
@_attribute_option
@pass_context
def create(
    context: Context,
    /,
    teams: tuple[str, ...],
    queue: str | None,
    attributes: tuple[str, ...],
    **options: Any,
) -> None:
    """Start a private match. Each of TEAMS is players' ids, separated by commas.

    \b
      matchmaker match create ann,bob cy,di --rated --id final
    """
    made = context.client.create_match(
        the_one("queue", queue, context.client.get_config().queues),
        [[player_id.strip() for player_id in team.split(",")] for team in teams],
        attributes=dict(pairs("--attribute", attributes)),
        **options,
    )
    (json_line if context.json else _show)(made)


@match.command()
@click.argument("match_id", metavar="ID")
@click.argument("player_id", metavar="PLAYER")
@pass_context
def eliminate(context: Context, match_id: str, player_id: str) -> None:
    """Knock a player out. They may queue again, and their team's place rates them."""
    (json_line if context.json else _show)(context.client.eliminate(match_id, player_id))


@match.command()
@click.argument("match_id", metavar="ID")
@click.option("--open/--close", "is_open", default=None, help="Whether strangers may take its open seats.")
@click.option("--replace-bots/--keep-bots", default=None, help="Whether its bots' seats count as open.")
@_attribute_option
@pass_context
def backfill(
    context: Context,
    match_id: str,
    is_open: bool | None,
    replace_bots: bool | None,
    attributes: tuple[str, ...],
) -> None:
    """Change what a live match offers to waiting players. What is left out stays as it is."""
    client = context.client
    if is_open is None:
        is_open = client.get_match(client.get_match(match_id).backfill_of or match_id).backfill_open
    values = dict(pairs("--attribute", attributes))
    changed = client.set_backfill(match_id, is_open, attributes=values, replace_bots=replace_bots)
    (json_line if context.json else _show)(changed)


@match.command()
@click.argument("match_id", metavar="ID")
@audit_options(required=False)
@yes_option
@pass_context
def void(context: Context, match_id: str, by: str, reason: str, yes: bool) -> None:
    """End a live match without a result. No rating changes."""
    if on_terminal() and not yes:
        confirm("End this match without a result?", _brief(context.client.get_match(match_id)))
    voided = context.client.void(match_id, reason or "operator", by=by)
    (json_line if context.json else _show)(voided)


@match.command()
@click.argument("match_id", metavar="ID")
@audit_options(required=True)
@pass_context
def invalidate(context: Context, match_id: str, by: str, reason: str) -> None:
    """Reverse a result's rating and XP changes.

    It takes effect once, however often it is run, and is written to the audit trail.
    """
    (json_line if context.json else _show)(context.client.invalidate(match_id, by=by, reason=reason))


@match.command()
@click.argument("match_id", metavar="ID")
@click.argument("ranks", nargs=-1, required=True)
@audit_options(required=True)
@pass_context
def correct(context: Context, match_id: str, ranks: Sequence[str], by: str, reason: str) -> None:
    """Take a result back and enter the true one.

    RANKS are the teams' places, by name as in blue=2 orange=1, or in the match's order as in 2 1. It takes
    effect once, however often it is run, and is written to the audit trail.
    """
    (json_line if context.json else _show)(context.client.correct(match_id, _ranks(ranks), by, reason))


def _ranks(words: Sequence[str]) -> list[int] | dict[str, int]:
    parts = [part.strip().rpartition("=") for word in words for part in word.split(",") if part.strip()]
    if all(re.fullmatch("[0-9]{1,9}", place) for *_, place in parts):
        by_name = {name: int(place) for name, _, place in parts if name}
        if len(by_name) in (0, len(parts)):
            return by_name or [int(place) for *_, place in parts]
    raise Invalid("ranks: give each team's place once, as in blue=2 orange=1, or just 2 1")


@match.command()
@click.argument("match_id", metavar="[ID]", required=False)
@pass_context
def audit(context: Context, match_id: str | None) -> None:
    """Show the audit trail: who did what, when and why. ID keeps one match, player or board."""
    entries: list[AuditEntry] = []
    while page := context.client.audit_trail(entries[-1].id if entries else "0"):
        entries += page
    entries = [entry for entry in entries if match_id in (None, entry.subject)]
    if context.json:
        for entry in entries:
            json_line(entry)
    elif entries:
        rows = [(moment(e.at), e.action, e.subject, e.by, e.reason, _changes(e)) for e in entries]
        console().print(
            table(["When", "Action", "Subject", "By", "Reason", "Ratings, before and after"], rows)
        )
    else:
        click.echo("No audit entries.")


def _changes(entry: AuditEntry) -> str:
    return ", ".join(
        f"{one['player_id']} {one['before']['rating']:.1f} -> {one['after']['rating']:.1f}"
        + (f" as {one['role']}" if one.get("role") else "")
        + (f" on {one['board']}" if one.get("board") else "")
        for one in entry.changes
    )


def _change(made: RatingChange) -> str:
    tier = "" if made.tier_before == made.tier_after else f", now {made.tier_after or 'in no tier'}"
    before, after = round(made.before, 1), round(made.after, 1)
    return f"{before} -> {after} ({made.after - made.before:+.1f}){tier}"


def _detail(entry: TimelineEntry) -> str | None:
    times = {key: moment(at) for key, at in entry.detail.items() if key == "reconnect_by"}
    return compact(entry.detail | times or None)


def _kind(found: Match) -> str:
    marks = {
        "bot" if found.bots else "human": True,
        "rated": found.rated,
        "private": found.private,
        "backfill": found.backfill_of,
        "open to backfill": found.backfill_open,
        "bots give way": found.replace_bots and not found.final,
        "flagged": any(entry.type == "flagged" for entry in found.timeline),
        "invalidated": found.result and found.result.invalidated,
        "corrected": found.result and found.result.corrected,
    }
    return ", ".join(mark for mark, applies in marks.items() if applies)


def _brief(found: Match) -> str:
    whole = line_up(found)
    return whole if len(whole) <= _LINE_UP_LENGTH else f"{len(found.player_ids)} players, {found.bots} bots"


def _show(found: Match) -> None:
    show_facts(
        [
            ("Match", found.id),
            ("Queue", found.queue),
            ("Status", with_reason(found.status, found.reason)),
            ("Kind", _kind(found)),
            ("Ended", moment(found.ended_at)),
            ("Board", found.board),
            ("Backfill of", found.backfill_of),
            ("Region", found.region),
            ("Quality", ", ".join(f"{name} {value:g}" for name, value in found.quality)),
            (
                "Cost",
                found.cost
                and ", ".join(f"{name} {cost:g}" for name, cost in found.cost if cost or name == "total"),
            ),
            ("Attributes", compact(found.attributes or None)),
            ("Assignment", compact(found.assignment)),
        ]
    )
    result = found.result
    undone = ", invalidated (reversed)" if result and result.invalidated else ""
    changes = {c.player_id: _change(c) + undone for c in result.changes} if result else {}
    given = {"Score": result.scores, "Stats": result.stats} if result else {}
    reported = {heading: values for heading, values in given.items() if values}
    seats = [
        (
            team.name,
            f"{team.win_probability:.0%}" if len(found.teams) > 1 else None,
            outcome(result.ranks, number) if result else None,
            seat_name(seat),
            f"{seat.rating} +{seat.bonus}" if seat.bonus else seat.rating,
            f"{seat.role} (off-role)" if seat.off_role else seat.role,
            seat.state
            + (", backfilled" if seat.backfilled else "")
            + (" for a bot" if seat.replaces else ""),
            changes.get(seat.id),
            *[compact(values.get(seat.id)) for values in reported.values()],
        )
        for number, team in enumerate(found.teams)
        for seat in team.players
    ]
    timeline = [
        (moment(found.created_at), "made", None, None),
        *[(moment(e.at), e.type, e.player_id, _detail(e)) for e in found.timeline],
    ]
    of_seats = ["Team", "Win chance", "Result", "Player", "Matched at", "Role", "State", "Board rating"]
    for columns, rows in (([*of_seats, *reported], seats), (["When", "What", "Player", "Detail"], timeline)):
        click.echo()
        console().print(table(columns, rows))

"""`matchmaker player` and `matchmaker history`."""

from typing import Any, get_args

import click

from matchmaker.cli.arguments import LIMIT
from matchmaker.cli.asking import confirm, on_terminal, yes_option
from matchmaker.cli.commands.tickets import show_past_tickets
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.wording import counted, moment, outcome, show_facts, with_reason
from matchmaker.models.matches import Match, MatchStatus, Penalty, PlayerState
from matchmaker.models.players import PlayerInvalidation
from matchmaker.models.ratings import board_and_role

_player = click.argument("player_id", metavar="PLAYER")
_by = click.option("--by", required=True, metavar="WHO", help="For the audit trail.")
_reason = click.option("--reason", required=True, metavar="WHY", help="For the audit trail.")
_DATE = "such as 2026-03-01 or 2026-03-01T18:00, in UTC"


@click.group()
def player() -> None:
    """See a player's state and past, and moderate or erase them."""


@player.command()
@_player
@pass_context
def show(context: Context, player_id: str) -> None:
    """Show a player's ticket, live matches, offences and lock-outs."""
    state = context.client.get_player(player_id)
    if context.json:
        return json_line(state)
    ticket = state.ticket
    show_facts(
        [
            ("Player", state.id),
            ("Ticket", f"{ticket.id}, {ticket.status} in {ticket.queue}" if ticket else "none"),
            ("Ladder", state.ladder),
            ("Lobby", state.lobby_id),
            ("Match", ", ".join(f"{match.id} in {match.queue}" for match in state.matches) or "none"),
            *_penalty(state, ""),
            *[fact for name, own in state.penalties.items() for fact in _penalty(own, f" in {name}")],
        ]
    )


def _penalty(standing: PlayerState | Penalty, where: str) -> list[tuple[str, object]]:
    offences = ", ".join(f"{kind} {count}" for kind, count in standing.offences.items())
    return [
        (f"Offences{where}", offences or "none"),
        (f"Locked out{where}", standing.locked_until and f"until {moment(standing.locked_until)}"),
    ]


@player.command("history")
@_player
@click.option("--limit", type=LIMIT, default=20, show_default=True, help="The most to show.")
@click.option("--before", metavar="MATCH", help="Only those that ended before this one.")
@click.option("--status", type=click.Choice(get_args(MatchStatus)), help="Only with this status.")
@click.option("--queue", "-q", metavar="NAME", help="Only this queue.")
@click.option("--compact", is_flag=True, help="Print JSON that is fit to pass on to the player.")
@pass_context
def match_history(context: Context, /, player_id: str, compact: bool, **filters: Any) -> None:
    """List a player's ended matches, newest first."""
    if compact:
        if filters.pop("status"):
            raise click.UsageError("--compact has every match that was played, so leave out --status")
        for summary in context.client.match_summaries(player_id, **filters):
            json_line(summary)
        return
    found = context.client.match_history(player_id, **filters)
    if context.json:
        for match in found:
            json_line(match)
    elif found:
        rows = [(m.id, m.queue, moment(m.ended_at), *_outcome(m, player_id)) for m in found]
        console().print(table(["Match", "Queue", "Ended", "Outcome", "Rating"], rows))
    else:
        click.echo("No matches.")


@player.command("tickets")
@_player
@click.option("--limit", type=LIMIT, default=20, show_default=True, help="The most to show.")
@click.option("--before", metavar="TICKET|DATE", help="Only those that came before this one, or this time.")
@pass_context
def ticket_history(context: Context, player_id: str, limit: int, before: str | None) -> None:
    """List a player's ended tickets, newest first, and how long each waited."""
    found = context.client.ticket_history(player_id, limit, before)
    if context.json:
        for ticket in found:
            json_line(ticket)
    elif found:
        show_past_tickets(found)
    else:
        click.echo("No tickets.")


def _outcome(match: Match, player_id: str) -> tuple[str, str | None]:
    if match.result is None:
        return with_reason(match.status, match.reason), None
    (team,) = [n for n, team in enumerate(match.teams) if any(seat.id == player_id for seat in team.players)]
    word = outcome(match.result.ranks, team)
    changes = (_move(c.before, c.after) for c in match.result.changes if c.player_id == player_id)
    return with_reason(word, "invalidated" if match.result.invalidated else match.reason), next(changes, None)


def _move(before: float | None, after: float | None) -> str | None:
    if after is None:
        return None
    return f"{after:.1f}" if before is None else f"{after:.1f} ({after - before:+.1f})"


@player.command()
@_player
@click.argument("board")
@click.option("--limit", type=LIMIT, default=100, show_default=True, help="The most to show.")
@click.option("--before", metavar="DATE", help=f"Only earlier changes; {_DATE}.")
@click.option("--role", metavar="NAME", help="Only this role, on a board with by_role.")
@pass_context
def ratings(
    context: Context, player_id: str, board: str, limit: int, before: str | None, role: str | None
) -> None:
    """List the changes to a player's rating, newest first."""
    points = context.client.rating_history(board, player_id, limit, before, role=role)
    if context.json:
        for point in points:
            json_line(point)
    elif points:
        causes = [
            with_reason(p.cause + f" as {p.role}" * bool(p.role), "invalidated" if p.invalidated else None)
            for p in points
        ]
        rows = [(moment(p.at), _move(p.before, p.rating), why, p.match_id) for p, why in zip(points, causes)]
        console().print(table(["When", "Rating", "Cause", "Match"], rows))
    else:
        click.echo("No changes.")


@player.command()
@_player
@_by
@_reason
@yes_option
@pass_context
def pardon(context: Context, player_id: str, by: str, reason: str, yes: bool) -> None:
    """Forget a player's offences, and lift their lock-out."""
    if on_terminal() and not yes:
        confirm(f"Forget the offences of {plain(player_id)}, and lift any lock-out and quit penalty?")
    pardoned = context.client.pardon(player_id, by, reason)
    if context.json:
        json_line({"pardoned": pardoned})
    context.say(f"{plain(player_id)} {'is pardoned' if pardoned else 'has no offence or penalty'}.")


@player.command()
@_player
@_by
@_reason
@click.option("--since", metavar="DATE", help=f"Only results from then on; {_DATE}.")
@click.option("--dry-run", is_flag=True, help="Only show what would be taken back.")
@yes_option
@pass_context
def invalidate(context: Context, /, player_id: str, yes: bool, dry_run: bool, **how: Any) -> None:
    """Take back a player's results, and refund their opponents.

    Each result is taken back once. If it is interrupted, run it again.
    """
    if on_terminal() and not (yes or dry_run):
        planned = context.client.invalidate_player(player_id, **how, dry_run=True)
        confirm(f"Take back {counted(len(planned.match_ids), 'result')}?", *_out_of_reach(planned))
    done = context.client.invalidate_player(player_id, **how, dry_run=dry_run)
    if context.json:
        return json_line(done)
    if rows := [
        (board_and_role(one.board, one.role), one.player_id, f"{one.rating:+.1f}", one.xp)
        for one in done.refunds
    ]:
        console().print(table(["Board", "Player", "Rating", "XP"], rows))
    click.echo(f"{'Would take' if dry_run else 'Took'} back {counted(len(done.match_ids), 'result')}.")
    for line in _out_of_reach(done):
        click.echo(line)


def _out_of_reach(done: PlayerInvalidation) -> list[str]:
    games = counted(done.out_of_reach, "game")
    line = f"Out of reach: {games}, whose results are no longer kept or were imported. They still count."
    return [line] if done.out_of_reach else []


@player.command()
@_player
@pass_context
def export(context: Context, player_id: str) -> None:
    """Print all that is held on a player, as JSON."""
    click.echo(context.client.export_player(player_id).model_dump_json(indent=None if context.json else 2))


@player.command()
@_player
@click.option("--by", default="", metavar="WHO", help="For the audit trail.")
@click.option("--reason", default="", metavar="WHY", help="For the audit trail.")
@yes_option
@pass_context
def erase(context: Context, player_id: str, by: str, reason: str, yes: bool) -> None:
    """Remove a player from Redis and the history, for good.

    Others' records keep a placeholder. If it is interrupted, run it again.
    """
    if on_terminal() and not yes:
        confirm(f"Erase {plain(player_id)} for good?")
    done = context.client.erase_player(player_id, by=by, reason=reason)
    if context.json:
        return json_line(done)
    counts = (
        counted(len(done.boards), "rating"),
        counted(done.matches, "match", "matches"),
        counted(done.tickets, "ticket"),
        counted(done.audit_entries, "audit entry", "audit entries"),
    )
    click.echo(f"Erased from {', '.join(counts)}. Events that name them go with event_retention.")


@click.group()
def history() -> None:
    """Manage the SQL history. For a player's matches, see `matchmaker player history`."""


@history.command()
@click.option("--dry-run", is_flag=True, help="Say what would come back, and change nothing.")
@pass_context
def restore(context: Context, dry_run: bool) -> None:
    """Roll Redis forward to what its history has.

    Use it after Redis has started empty or from a snapshot. Workers that have the history's URL do the same
    by themselves. If it is interrupted, run it again.
    """
    done = context.client.restore_history(dry_run=dry_run)
    if context.json:
        return json_line(done)
    if not done.behind:
        return click.echo("Redis is not behind its history, so there is nothing to restore.")
    counts = (
        counted(done.ratings, "rating"),
        counted(done.offences, "record of offences", "records of offences"),
        counted(done.audit_entries, "audit entry", "audit entries"),
        counted(done.erasures, "erasure"),
    )
    click.echo(f"Redis {'is' if dry_run else 'was'} {counted(done.changes, 'change')} behind its history.")
    click.echo(f"{'Would restore' if dry_run else 'Restored'} the configuration, {', '.join(counts)}.")
    if done.merged:
        click.echo(
            f"{'Would merge' if dry_run else 'Merged'} {counted(done.merged, 'change')} that only Redis had."
        )


@history.command()
@yes_option
@pass_context
def detach(context: Context, yes: bool) -> None:
    """Give up the history's database, for good or for a new one.

    First take its URL from every worker, or give them all the new one. The next worker that has a URL makes
    its database the history.
    """
    backlog = context.client.status().history
    if backlog and backlog.unarchived and on_terminal() and not yes:
        waiting = counted(backlog.unarchived, "match", "matches")
        confirm("Detach the history?", f"Unless the workers have a new one, {waiting} will not be archived.")
    context.client.detach_history()
    if context.json:
        json_line({"detached": backlog is not None})
    context.say("The history is detached." if backlog else "The realm has no history.")

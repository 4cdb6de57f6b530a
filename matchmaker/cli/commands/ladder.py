"""`matchmaker ladder`: look at a ladder, and drive it by hand."""

import click
from rich.table import Table

from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.models.ladders import Arena, LadderPlace, LadderState

_NAME = click.argument("name")
_PLAYERS = click.argument("players", nargs=-1, required=True)


@click.group()
def ladder() -> None:
    """Look at a 1v1 ladder, and drive it by hand. NAME is that of [ladders.NAME]."""


@ladder.command()
@_NAME
@_PLAYERS
@pass_context
def join(context: Context, name: str, players: tuple[str, ...]) -> None:
    """Put players in line for the next round, in order."""
    for player_id in players:
        _show_place(context, context.client.ladder(name).join(player_id))


@ladder.command()
@_NAME
@_PLAYERS
@pass_context
def heartbeat(context: Context, name: str, players: tuple[str, ...]) -> None:
    """Keep players for another heartbeat_ttl, and show where they are."""
    for player_id in players:
        _show_place(context, context.client.ladder(name).heartbeat(player_id))


@ladder.command()
@_NAME
@_PLAYERS
@pass_context
def leave(context: Context, name: str, players: tuple[str, ...]) -> None:
    """Take players off the ladder. Their opponents move up."""
    for player_id in players:
        _show_place(context, context.client.ladder(name).leave(player_id))


@ladder.command()
@_NAME
@click.argument("round", type=int)
@click.argument("winners", nargs=-1, required=True)
@pass_context
def report(context: Context, name: str, round: int, winners: tuple[str, ...]) -> None:
    """Report the winners of duels in ROUND, which must be the current one."""
    for winner_id in winners:
        arena = context.client.ladder(name).report(round, winner_id)
        if context.json:
            json_line(arena)
        else:
            rated = f", rated as match {arena.match_id}" if arena.match_id else ""
            click.echo(plain(f"{winner_id} won at rank {arena.rank} in round {round}{rated}"))


@ladder.command()
@_NAME
@click.option("--round", type=int, help="End only this round, so that a repeat is safe.")
@pass_context
def advance(context: Context, name: str, round: int | None) -> None:
    """Start the next round now. CT wins the duels that are still open, unrated."""
    _show_state(context, context.client.ladder(name).advance(round))


@ladder.command()
@_NAME
@pass_context
def show(context: Context, name: str) -> None:
    """Show the round, its arenas from the top, and the line."""
    _show_state(context, context.client.ladder(name).state())


def _show_place(context: Context, place: LadderPlace) -> None:
    if context.json:
        return json_line(place)
    if place.rank:
        where = f"is at rank {place.rank} in round {place.round}"
    else:
        where = f"is number {place.position} in line" if place.position else "has left"
    click.echo(plain(f"{place.player_id} {where}"))


def _show_state(context: Context, state: LadderState) -> None:
    if context.json:
        return json_line(state)
    click.echo(f"ladder {state.name}, round {state.round}" + ("" if state.arenas else ": nobody is playing"))
    if state.arenas:
        console().print(_arenas(state))
    if state.waiting:
        click.echo(plain("waiting: " + ", ".join(f"{n}. {who}" for n, who in enumerate(state.waiting, 1))))


def _arenas(state: LadderState) -> Table:
    return table(["rank", "arena", "CT", "T", "winner", "CT spawn", "T spawn"], map(_row, state.arenas))


def _row(arena: Arena) -> list[object]:
    players = dict(zip(arena.sides, arena.player_ids))
    spawns = {side: "{:.10g} {:.10g} {:.10g}".format(*at) for side, at in zip(arena.sides, arena.spawns)}
    return [
        arena.rank,
        arena.name,
        players.get("ct"),
        players.get("t"),
        arena.winner_id,
        spawns.get("ct"),
        spawns.get("t"),
    ]

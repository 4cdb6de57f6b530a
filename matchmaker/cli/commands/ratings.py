"""`matchmaker ratings`."""

from collections.abc import Sequence
from typing import Any

import click

from matchmaker.cli.arguments import LIMIT, OFFSET, TakesNegatives, audit_options, key_option, number
from matchmaker.cli.asking import confirm, on_terminal, yes_option
from matchmaker.cli.commands.backtest import backtest
from matchmaker.cli.commands.rating_files import export, import_
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, plain, table
from matchmaker.cli.wording import counted, moment
from matchmaker.errors import NotFound, shorten
from matchmaker.models.ratings import Rating

_ALWAYS_SHOWN = ("Rank", "Player", "Rating", "Games", "XP", "Percentile")
_role = click.option("--role", metavar="NAME", help="Only this role, on a board with by_role.")


@click.group(commands=[import_, export, backtest])
def ratings() -> None:
    """Read and change a board's ratings, start a season, or compare rating models."""


@ratings.command()
@click.argument("board")
@click.argument("player")
@_role
@pass_context
def show(context: Context, board: str, player: str, role: str | None) -> None:
    """Show one player's rating, rank and percentile, overall and in each of their roles."""
    rating = context.client.get_rating(board, player, role=role)
    _show(context, [rating] if role else [*context.client.internal.ratings_of(board, player).values()])
    if rating.provisional:
        context.say("This player has no rank until they have played their placement games.")
    elif rating.inactive:
        context.say("This player is inactive, and has no rank until they play again.")
    elif rating.rank is None:
        context.say("This player is not on the board yet, and would start with this rating.")


@ratings.command()
@click.argument("board")
@click.option("--limit", type=LIMIT, default=20, show_default=True, help="The most to show.")
@click.option("--offset", type=OFFSET, default=0, metavar="N", help="Skip the best N.")
@click.option("--around", metavar="PLAYER", help="Show the page that has this player in its middle.")
@click.option("--player", "players", multiple=True, metavar="ID", help="Show only these. May be repeated.")
@_role
@pass_context
def top(
    context: Context,
    board: str,
    limit: int,
    offset: int,
    around: str | None,
    players: Sequence[str],
    role: str | None,
) -> None:
    """Show a page of the leaderboard."""
    _show(
        context,
        context.client.leaderboard(board, limit, offset, around=around, players=players or None, role=role),
    )


@ratings.command(cls=TakesNegatives)
@click.argument("board")
@click.argument("player")
@click.argument("delta")
@_role
@audit_options(required=True)
@key_option
@yes_option
@pass_context
def adjust(
    context: Context, /, board: str, player: str, delta: str, role: str | None, yes: bool, **how: Any
) -> None:
    """Add DELTA points to a player's rating, and keep their games and XP."""
    points = number("delta", delta)
    if on_terminal() and not yes:
        now = context.client.get_rating(board, player, role=role).rating
        confirm(f"Move the rating of {plain(player)} on {plain(board)} from {now:.1f} to {now + points:.1f}?")
    _show(context, [context.client.adjust_rating(board, player, points, role=role, **how)])


@ratings.command()
@click.argument("board")
@click.argument("player")
@audit_options(required=False)
@pass_context
def erase(context: Context, board: str, player: str, by: str, reason: str) -> None:
    """Remove a player's rating from a board, for good."""
    if not context.client.erase_rating(board, player, by=by, reason=reason):
        raise NotFound(f"player {shorten(player)} is not on board {board!r}; nothing was erased")
    context.tell(f"Erased {player} from {board}.", board=board, erased=player)


@ratings.command("start-season")
@click.argument("old")
@click.argument("new")
@click.option(
    "--keep",
    default=0.5,
    show_default=True,
    help="The share of their distance from the mean that players keep.",
)
@audit_options(required=False)
@yes_option
@pass_context
def start_season(context: Context, old: str, new: str, keep: float, by: str, reason: str, yes: bool) -> None:
    """Carry board OLD over into NEW, and point its queues and ladders there.

    Play goes on meanwhile. If it is cut short, run it again.
    """
    if on_terminal() and not yes:
        confirm(
            f"Carry board {plain(old)} over into {plain(new)}?",
            f"Players keep {keep:.0%} of their distance from the mean. The queues cannot be pointed back.",
        )
    season = context.client.start_season(old, new, keep, by=by, reason=reason)
    sentence = f"Carried {counted(season.players, 'player')} from {old} into {new}."
    if moved := ", ".join(season.queues + season.ladders):
        sentence += f' In your configuration file, set rating = "{new}" for {moved}.'
    context.tell(sentence, **season.model_dump())


def _show(context: Context, found: Sequence[Rating]) -> None:
    if context.json:
        for rating in found:
            json_line(rating)
        return
    if not found:
        return click.echo("No ratings.")
    rows = [_cells(rating) for rating in found]
    columns = [name for name in rows[0] if name in _ALWAYS_SHOWN or any(row[name] for row in rows)]
    console().print(table(columns, [[row[name] for name in columns] for row in rows]))


def _cells(r: Rating) -> dict[str, object]:
    numbers = {"Rating": r.rating, "Mu": r.mu, "Sigma": r.sigma, "Deviation": r.deviation}
    return {
        "Rank": r.rank,
        "Player": r.player_id,
        "Role": r.role,
        **{name: None if value is None else f"{value:.2f}" for name, value in numbers.items()},
        "Games": r.games,
        "XP": r.xp,
        "Percentile": r.percentile,
        "Tier": r.tier,
        "Last played": r.last_played and moment(r.last_played),
    }

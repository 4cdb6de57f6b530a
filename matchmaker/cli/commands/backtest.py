"""`matchmaker ratings backtest`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

import click

from matchmaker.cli.arguments import column_option
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import console, json_line, progress, table
from matchmaker.config import Config
from matchmaker.config.boards import BoardConfig
from matchmaker.config.queues import MAX_EDGE, QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.files.results import lookalikes, read_results
from matchmaker.rating import backtest as replay
from matchmaker.rating.models import MODELS


@click.command()
@click.argument("file")
@click.option("--config", metavar="TOML", help="Compare this file's boards, not each model's defaults.")
@click.option(
    "--player-worth",
    type=float,
    default=QueueConfig().player_worth,
    show_default=True,
    metavar="POINTS",
    help="What one more player is worth to a team.",
)
@click.option("--home-advantage", default=0.0, metavar="POINTS", help="For a file of home and away sides.")
@click.option(
    "--skip", type=click.IntRange(0), default=0, metavar="N", help="Rate the first N games unscored."
)
@click.option("--use-scores", is_flag=True, help="Also try each board with use_scores.")
@column_option
@pass_context
def backtest(
    context: Context,
    file: str,
    config: str | None,
    player_worth: float,
    home_advantage: float,
    skip: int,
    use_scores: bool,
    columns: dict[str, str],
) -> None:
    """Replay past results under each rating model, and show how well it foretold them.

    FILE has a row for each player (game, player, team, and score, rank or result) or for each game (winner,
    loser; white, black, result; or home, away, home_score, away_score), and perhaps a date.
    It needs no Redis.
    """
    for option, points, least in (
        ("--player-worth", player_worth, 0),
        ("--home-advantage", home_advantage, -MAX_EDGE),
    ):
        if not least <= points <= MAX_EDGE:
            raise Invalid(f"{option}: must be from {least:,} to {MAX_EDGE:,} points")
    boards = {name: BoardConfig.model_validate({"model": name}) for name in MODELS}
    if config and not (boards := Config.load(config).ratings):
        raise Invalid(f"{config}: has no board to try; add one, such as [ratings.ranked]")
    games = read_results(file, columns)
    if home_advantage and not any(game.at_home for game in games):
        raise Invalid("--home-advantage: the file has no home and away columns; leave it out")
    scored = any(game.scores for game in games)
    if use_scores:
        if not scored:
            raise Invalid("--use-scores: the file has no score for each player; leave it out")
        boards |= {
            f"{name}+scores": board.model_copy(update={"use_scores": True})
            for name, board in boards.items()
            if not board.use_scores
        }
    if alike := lookalikes(games):
        more = f", as do {len(alike) - 1:,} more such names" if alike[1:] else ""
        names = " and ".join(map(shorten, alike[0][:2]))
        click.echo(f"note: {names} count as two players{more}; if they are one, spell them alike", err=True)
    with progress("Replaying", len(games) * len(boards)) as advance:
        found = {
            name: replay.backtest(_counted(games, advance), board, player_worth, home_advantage, skip)
            for name, board in boards.items()
        }
    if context.json:
        for name, figures in found.items():
            json_line({"board": name, "model": boards[name].model, **asdict(figures)})
        return
    _show(found)
    if lone := sum(len(game.teams) < 2 for game in games):
        click.echo(f"\nGames left out for having no result or only one team: {lone:,}.")
    if scored and not any(board.use_scores for board in boards.values()):
        click.echo("\nThe file has players' scores. Add --use-scores to see whether they help.")


def _counted(games: Sequence[replay.Game], advance: Callable[[int], None]) -> Iterator[replay.Game]:
    for game in games:
        yield game
        advance(1)


def _show(found: dict[str, replay.Backtest]) -> None:
    summary = [
        (
            name,
            f"{one.games:,}",
            None if one.accuracy is None else f"{one.accuracy:.1%}",
            f"{one.log_loss:.4f}",
            f"{one.calibration_error:.1%}",
        )
        for name, one in found.items()
    ]
    console().print(table(["Model", "Games", "Accuracy", "Log loss", "Calibration error"], summary))
    click.echo("\nA lower log loss is better; a coin has 0.6931.\n")
    bands = [
        (
            name,
            f"{b.least:.0%} to {b.least + 0.1:.0%}",
            f"{b.calls:,}",
            f"{b.predicted:.1%}",
            f"{b.scored:.1%}",
        )
        for name, one in found.items()
        for b in one.calibration
    ]
    console().print(
        table(["Model", "Favourite's chance", "Calls", "Predicted", "Scored"], bands, "Calibration")
    )

"""`matchmaker ratings`."""

import io
import os
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from matchmaker.cli.arguments import LIMIT, OFFSET
from matchmaker.cli.batches import nothing_done
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import Interrupted, console, json_line, plain, progress, table
from matchmaker.cli.wording import counted
from matchmaker.client import Client
from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Invalid, NotFound, Unavailable, shorten
from matchmaker.files.ratings import FORMATS, RatingFile, write_ratings
from matchmaker.models.ratings import Rating
from matchmaker.rating.skill import Skill
from matchmaker.store.ratings.boards import imported, standing
from matchmaker.store.realm import unknown

_ROWS_PER_CALL = 5_000


@click.group()
def ratings() -> None:
    """Read, import, export and erase a board's ratings."""


@ratings.command()
@click.argument("board")
@click.argument("player")
@pass_context
def show(context: Context, board: str, player: str) -> None:
    """Show one player's rating, rank and percentile."""
    rating = context.client.get_rating(board, player)
    _show(context, [rating])
    if rating.rank is None and not context.json:
        click.echo("This player is not on the board yet, and would start with this rating.")


@ratings.command()
@click.argument("board")
@click.option("--limit", type=LIMIT, default=20, show_default=True, help="The most to show.")
@click.option("--offset", type=OFFSET, default=0, metavar="N", help="Skip the best N.")
@pass_context
def top(context: Context, board: str, limit: int, offset: int) -> None:
    """Show a page of the leaderboard."""
    _show(context, context.client.leaderboard(board, limit, offset))


@ratings.command("import")
@click.argument("board")
@click.argument("file")
@pass_context
def import_(context: Context, board: str, file: str) -> None:
    """Set ratings from a CSV or JSON Lines file.

    A bad file changes nothing. Players who are not in it keep their ratings, and importing it again is
    safe. FILE may be - for standard input.
    """
    boards, rows = context.client.get_config().ratings, RatingFile(file)
    if board not in boards:
        raise NotFound(unknown("board", board, boards))
    with nothing_done("imported"):
        total = _count_valid(rows, board, boards[board])
    done, remaining = 0, (row for _, row in rows)
    try:
        with progress("Importing", total) as advance:
            while batch := list(islice(remaining, _ROWS_PER_CALL)):
                done += context.client.import_ratings(board, batch)
                advance(len(batch))
    except (Unavailable, KeyboardInterrupt) as error:
        so_far = f"the first {done:,} of {total:,} were imported, and perhaps more; import the file again"
        raise (Unavailable(f"{error} ({so_far})") if str(error) else Interrupted(so_far)) from None
    _say(context, f"Imported {counted(done, 'rating')} into {board}.", board=board, imported=done)


def _count_valid(rows: RatingFile, name: str, board: BoardConfig) -> int:
    lines: dict[str, int] = {}
    for line, row in rows:
        try:
            imported(name, board, row)
            if (first := lines.setdefault(row.player_id, line)) != line:
                raise Invalid(f"player {shorten(row.player_id)} is on line {first} too; keep one row")
        except Invalid as error:
            raise Invalid(f"{rows.name}, line {line}: {error}") from None
    return len(lines)


@ratings.command()
@click.argument("board")
@click.argument("file", default="-")
@click.option("--format", "form", type=click.Choice(FORMATS), help="By default from FILE's name, else csv.")
@pass_context
def export(context: Context, board: str, file: str, form: str | None) -> None:
    """Write a whole board, best first, to FILE or standard output.

    Every player is in it once, even while results come in. `ratings import` reads it back exactly.
    """
    lines = context.json if file == "-" else file.lower().endswith((".jsonl", ".ndjson", ".json"))
    form = form or ("jsonl" if lines else "csv")
    rows = _ranked(_whole_board(context.client, board))
    if file == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_ratings(rows, sys.stdout, form)
        sys.stdout.flush()
        return
    count = _write_file(Path(file), rows, form)
    _say(context, f"Exported {counted(count, 'rating')} to {file}.", board=board, exported=count)


def _write_file(path: Path, rows: Iterator[Rating], form: str) -> int:
    """An export that fails leaves the last one as it was."""
    target = path.resolve()
    direct = path.exists() and not path.is_file()
    draft = path if direct else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            count = write_ratings(rows, stream, form)
        if not direct:
            draft.replace(target)
    except OSError as error:
        raise Invalid(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        if not direct and draft.exists():
            draft.unlink()
    return count


def _whole_board(client: Client, board: str) -> dict[str, Skill]:
    """By a scan, since results move players between the leaderboard's pages."""
    skills: dict[str, Skill] = {}
    cursor: str | None = "0"
    while cursor is not None:
        cursor, some = client.internal.scan_ratings(board, cursor)
        skills |= some
    return skills


def _ranked(skills: dict[str, Skill]) -> Iterator[Rating]:
    rising, total = sorted(skill.rating for skill in skills.values()), len(skills)
    for name in sorted(skills, key=lambda name: (skills[name].rating, name), reverse=True):
        skill = skills[name]
        below, not_above = bisect_left(rising, skill.rating), bisect_right(rising, skill.rating)
        yield standing(name, skill, total - not_above, below, total)


@ratings.command()
@click.argument("board")
@click.argument("player")
@pass_context
def erase(context: Context, board: str, player: str) -> None:
    """Remove a player's rating from a board, for good."""
    if not context.client.erase_rating(board, player):
        raise NotFound(f"player {shorten(player)} is not on board {board!r}; nothing was erased")
    _say(context, f"Erased {player} from {board}.", board=board, erased=player)


def _say(context: Context, sentence: str, **fields: object) -> None:
    if context.json:
        json_line(fields)
    else:
        click.echo(plain(sentence))


def _show(context: Context, found: Sequence[Rating]) -> None:
    if context.json:
        for rating in found:
            json_line(rating)
        return
    if not found:
        return click.echo("No ratings.")
    skill = ["Mu", "Sigma"] if found[0].mu is not None else []
    rows = [
        (
            r.rank,
            r.player_id,
            *[f"{n:.2f}" for n in (r.rating, r.mu, r.sigma) if n is not None],
            r.games,
            r.xp,
            r.percentile,
        )
        for r in found
    ]
    console().print(table(["Rank", "Player", "Rating", *skill, "Games", "XP", "Percentile"], rows))

"""`matchmaker ratings import` and `export`."""

import io
import os
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import click

from matchmaker.cli.arguments import audit_options, column_option
from matchmaker.cli.batches import nothing_done
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.output import Interrupted, progress
from matchmaker.cli.wording import counted
from matchmaker.client import Client
from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Invalid, NotFound, Unavailable, shorten
from matchmaker.files.ratings import FORMATS, OPTIONAL_COLUMNS, RatingFile, write_ratings
from matchmaker.models.ratings import Rating, RatingRow
from matchmaker.rating.standings import Standings
from matchmaker.store.ratings.boards import Scanned
from matchmaker.store.ratings.editing import imported, unused_by
from matchmaker.store.realm import unknown

_ROWS_PER_CALL = 5_000


@click.command("import")
@click.argument("board")
@click.argument("file")
@column_option
@audit_options(required=False)
@pass_context
def import_(context: Context, board: str, file: str, columns: dict[str, str], by: str, reason: str) -> None:
    """Set ratings from a CSV or JSON Lines file.

    A bad file changes nothing. Players who are not in it keep their ratings, and importing it again is
    safe. FILE may be - for standard input.
    """
    config, rows = context.client.get_config(), RatingFile(file, columns)
    boards = config.ratings
    if board not in boards:
        raise NotFound(unknown("board", board, boards))
    standings, skipped = Standings(boards[board]), set[str]()

    def fitted(row: RatingRow) -> RatingRow:
        """A file is often another system's export, so columns that the board has no use for are no error."""
        skipped.update(unused := unused_by(standings, row))
        return row.model_copy(update=dict.fromkeys(unused)) if unused else row

    with nothing_done("imported"):
        total = _count_valid(
            ((line, fitted(row)) for line, row in rows), rows.name, standings, config.roles_on(board)
        )
    for name in sorted(skipped):
        cause = "board lacks by_role" if name == "role" else f"board's model is {boards[board].model}"
        click.echo(f"note: {name} is skipped, since the {cause}", err=True)
    done, remaining = 0, (fitted(row) for _, row in rows)
    try:
        with progress("Importing", total) as advance:
            while batch := list(islice(remaining, _ROWS_PER_CALL)):
                done += context.client.import_ratings(board, batch, by=by, reason=reason)
                advance(len(batch))
    except (Unavailable, KeyboardInterrupt) as error:
        so_far = f"the first {done:,} of {total:,} were imported, and perhaps more; import the file again"
        raise (Unavailable(f"{error} ({so_far})") if str(error) else Interrupted(so_far)) from None
    context.tell(f"Imported {counted(done, 'rating')} into {board}.", board=board, imported=done)


def _count_valid(
    rows: Iterable[tuple[int, RatingRow]], file: str, standings: Standings, roles: Sequence[str]
) -> int:
    lines: dict[tuple[str, str | None], int] = {}
    for line, row in rows:
        try:
            imported(standings, row, roles)
            if (first := lines.setdefault((row.player_id, row.role), line)) != line:
                raise Invalid(f"player {shorten(row.player_id)} is on line {first} too; keep one row")
        except Invalid as error:
            raise Invalid(f"{file}, line {line}: {error}") from None
    return len(lines)


@click.command()
@click.argument("board")
@click.argument("file", default="-")
@click.option("--format", "form", type=click.Choice(FORMATS), help="By default from FILE's name, else csv.")
@pass_context
def export(context: Context, board: str, file: str, form: str | None) -> None:
    """Write a whole board, best first, to FILE or standard output.

    Every player is in it once, even while results come in. `ratings import` reads it back exactly. On a
    board with by_role, each role's ratings follow the overall ones.
    """
    lines = context.json if file == "-" else file.lower().endswith((".jsonl", ".ndjson", ".json"))
    form = form or ("jsonl" if lines else "csv")
    skills = _whole_board(context.client, board)
    standings = Standings(context.client.internal.settings.for_matches.ratings.get(board) or BoardConfig())
    rows = (row for role, own in skills.items() for row in _ranked(standings, own, role))
    optional = _optional_columns(standings, skills[None]) + ["role"] * (len(skills) > 1)
    if file == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_ratings(rows, sys.stdout, form, optional)
        sys.stdout.flush()
        return
    count = _write_file(Path(file), rows, form, optional)
    context.tell(f"Exported {counted(count, 'rating')} to {file}.", board=board, exported=count)


def _write_file(path: Path, rows: Iterator[Rating], form: str, optional: Sequence[str]) -> int:
    """An export that fails leaves the last one as it was."""
    target = path.resolve()
    direct = path.exists() and not path.is_file()
    draft = path if direct else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            count = write_ratings(rows, stream, form, optional)
        if not direct:
            draft.replace(target)
    except OSError as error:
        raise Invalid(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        if not direct and draft.exists():
            draft.unlink()
    return count


def _whole_board(client: Client, board: str) -> dict[str | None, Scanned]:
    """By a scan, since results move players between the leaderboard's pages."""
    skills: dict[str | None, Scanned] = {None: {}}
    cursor: str | None = "0"
    while cursor is not None:
        cursor, some = client.internal.scan_ratings(board, cursor)
        for role, own in some.items():
            skills.setdefault(role, {}).update(own)
    return skills


def _optional_columns(standings: Standings, skills: Scanned) -> list[str]:
    found = {name for skill, _ in islice(skills.values(), 1) for name in skill.shown()}
    if any(skill.played_ms for skill, _ in skills.values()):
        found.add("last_played")
    if standings.board.tiers:
        found.add("tier")
    return [name for name in OPTIONAL_COLUMNS if name in found]


def _ranked(standings: Standings, skills: Scanned, role: str | None) -> Iterator[Rating]:
    rising = sorted(skill.rating for skill, ranked in skills.values() if ranked)
    for name in sorted(skills, key=lambda name: (skills[name][0].rating, name), reverse=True):
        (skill, ranked), total = skills[name], len(rising)
        below, not_above = bisect_left(rising, skill.rating), bisect_right(rising, skill.rating)
        yield standings.shown(name, skill, (total - not_above, below, total) if ranked else None, role)

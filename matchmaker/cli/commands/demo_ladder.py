"""`matchmaker demo --ladder`: made-up players climb and fall, round by round."""

import random
from collections.abc import Iterator, Mapping

import click
from rich.table import Table

from matchmaker.cli.context import Context
from matchmaker.cli.devstack.stack import Stack, local_stack
from matchmaker.cli.output import console, json_line, table
from matchmaker.models.ladders import LadderState

_WORKERS = 2
_ROUNDS = 6
_ARENAS = ("pit", "bridge", "yard", "roof")
# Weakest first, so that the strong have to climb. There is one player more than the arenas hold.
_PLAYERS = ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo")
_UPSET_CHANCE = 0.15
_LEAVER, _LEAVES_IN_ROUND = "Cleo", 3
_ARENA_SPACING = 2_000
_CONFIG = {
    "ratings": {"aim": {}},
    "ladders": {
        "aim": {
            "rating": "aim",
            "arenas": [
                {"name": name, "ct": [[n * _ARENA_SPACING, 0, 0]], "t": [[n * _ARENA_SPACING, 900, 0]]}
                for n, name in enumerate(_ARENAS)
            ],
        }
    },
}


def demo_ladder(context: Context) -> None:
    with local_stack() as stack:
        context.say(f"Started {stack.description} at {stack.url}. Starting {_WORKERS} workers.")
        stack.client.apply(_CONFIG)
        for player_id in _PLAYERS:
            stack.client.ladder("aim").join(player_id)
        stack.start_workers(_WORKERS)
        context.say(
            f"{len(_PLAYERS)} made-up players share {len(_ARENAS)} arenas. Winners move up and losers down.\n"
            "The results are made up too; a worker starts each round when its last duel is decided."
        )
        problems: list[str] = []
        ranks: dict[str, int] = {}
        for state in _play(stack):
            problems += _miscounts(state)
            json_line(state) if context.json else _show(state, ranks)
            ranks = {player_id: arena.rank for arena in state.arenas for player_id in arena.player_ids}
        problems += stack.client.check().violations
        leaders = stack.client.leaderboard("aim")
    if context.json:
        json_line({"redis": stack.description, "rounds": _ROUNDS, "problems": problems})
    if problems:
        context.say("\n" + "\n".join(f"violation: {problem}" for problem in problems))
        raise click.exceptions.Exit(1)
    context.say("\nRatings: " + ", ".join(f"{row.player_id} {row.rating:.0f}" for row in leaders))
    context.say(
        f"Checked: in each of the {_ROUNDS} rounds every player had one place and no arena was used twice,\n"
        "and the audit found no violations. Next, try `matchmaker ladder --help`."
    )


def _play(stack: Stack) -> Iterator[LadderState]:
    """Yield each round as it begins, with the winners that are then reported."""
    ladder, rng = stack.client.ladder("aim"), random.Random()
    for number in range(1, _ROUNDS + 1):
        stack.wait_until(lambda: ladder.state().round >= number)  # noqa: B023 - called at once.
        state = ladder.state()
        for arena in state.arenas:
            if number == _LEAVES_IN_ROUND and _LEAVER in arena.player_ids:
                ladder.leave(_LEAVER)
                [arena.winner_id] = set(arena.player_ids) - {_LEAVER}
            else:
                weaker, stronger = sorted(arena.player_ids, key=_PLAYERS.index)
                winner_id = weaker if rng.random() < _UPSET_CHANCE else stronger
                decided = ladder.report(number, winner_id)
                arena.winner_id, arena.match_id = decided.winner_id, decided.match_id
        yield state


def _miscounts(state: LadderState) -> Iterator[str]:
    placed = [*[player_id for arena in state.arenas for player_id in arena.player_ids], *state.waiting]
    expected = set(_PLAYERS) - ({_LEAVER} if state.round > _LEAVES_IN_ROUND else set())
    if sorted(placed) != sorted(expected):
        yield f"round {state.round} has the players {', '.join(placed)}"
    if len({arena.name for arena in state.arenas}) < len(state.arenas):
        yield f"round {state.round} uses an arena twice"


def _show(state: LadderState, earlier_ranks: Mapping[str, int]) -> None:
    click.echo(
        f"\nRound {state.round}" + (f" (waiting: {', '.join(state.waiting)})" if state.waiting else "")
    )
    console().print(_moves(state, earlier_ranks))
    if state.round == _LEAVES_IN_ROUND:
        click.echo(f"{_LEAVER} left during this round, which frees a place for the front of the line.")


def _moves(state: LadderState, earlier_ranks: Mapping[str, int]) -> Table:
    def moved(player_id: str, rank: int) -> str:
        if player_id not in earlier_ranks:
            return f"{player_id} (new)" if earlier_ranks else player_id
        before = earlier_ranks[player_id]
        return player_id + (" (up)" if rank < before else " (down)" if rank > before else "")

    rows = [
        (arena.rank, arena.name, *[moved(name, arena.rank) for name in arena.player_ids], arena.winner_id)
        for arena in state.arenas
    ]
    return table(["rank", "arena", "CT", "T", "winner"], rows)

"""`matchmaker demo`."""

import random
import time
from collections import Counter
from collections.abc import Iterator

import click

from matchmaker.cli.commands.demo_ladder import demo_ladder
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.devstack.stack import STAND_IN, Stack, local_stack
from matchmaker.cli.devstack.traffic import made_up_ticket
from matchmaker.cli.output import json_line
from matchmaker.cli.wording import line_up
from matchmaker.config import Config
from matchmaker.models.matches import Match

_WORKERS = 2
_WINDOW = {0: 100, 1: 300, 2: "inf"}
_CONFIG = Config.model_validate(
    {"queues": {"duel": {"window": _WINDOW}, "2v2": {"team_size": 2, "window": _WINDOW}}, "delivery": {}}
)
# Whole matches of each, so that nobody is left over.
_PLAYERS = {"duel": 28, "2v2": 20}
_TOTAL = sum(_PLAYERS.values())
_ARRIVAL_SECONDS = 0.1
_PATIENCE_SECONDS = 30


@click.command()
@click.option("--ladder", is_flag=True, help="Show a 1v1 ladder, round by round.")
@pass_context
def demo(context: Context, ladder: bool) -> None:
    """See it work, in about ten seconds, with nothing to set up.

    Starts a Redis of its own and two workers, sends test players, shows their matches and checks them.
    It never uses your Redis, whatever --redis says, and leaves nothing behind.
    """
    if ladder:
        return demo_ladder(context)
    with local_stack() as stack:
        context.say(f"Started {stack.description} at {stack.url}. Starting {_WORKERS} workers.")
        stack.client.internal.apply_if_empty(_CONFIG, scratch=True)
        stack.start_workers(_WORKERS, "--game-server", STAND_IN)
        context.say(
            f"Sending {_TOTAL} made-up test players. Their rating window starts at {_WINDOW[0]} and widens.\n"
            "RQ jobs take each match to a stand-in game server, which starts no game.\n",
        )
        matches = []
        for match in _play(stack):
            matches.append(match)
            if context.json:
                json_line(match)
            context.say(f"  {match.queue:<5} {line_up(match)}")
        problems = [
            *_miscounts(matches),
            *_archive(context, stack, matches),
            *stack.client.check().violations,
        ]
    if context.json:
        json_line(
            {"redis": stack.description, "players": _TOTAL, "matches": len(matches), "problems": problems}
        )
    if problems:
        context.say("\n" + "\n".join(f"violation: {problem}" for problem in problems))
        raise click.exceptions.Exit(1)
    context.say(
        f"\nChecked: each of the {_TOTAL} players is in exactly one of the {len(matches)} matches,\n"
        "every match has its assignment, and the audit found no violations.\n"
        "Next, try `matchmaker up`.",
    )


def _play(stack: Stack) -> Iterator[Match]:
    """Send the players, and yield their matches as they become ready."""
    rng, arrivals = random.Random(), list(Counter(_PLAYERS).elements())
    rng.shuffle(arrivals)
    after, sent, seated, give_up = "0", 0, 0, time.monotonic() + _PATIENCE_SECONDS
    while seated < len(arrivals) and time.monotonic() < give_up:
        stack.require_running()
        if sent < len(arrivals):
            queue, sent = arrivals[sent], sent + 1
            stack.client.submit(made_up_ticket(queue, _CONFIG.queues[queue], rng, f"{sent:02}"))
        time.sleep(_ARRIVAL_SECONDS)
        for event in stack.client.read_events(after):
            after = event.id
            if event.type == "match.ready":
                match = Match.model_validate(event.data)
                seated += len(match.player_ids)
                yield match


def _archive(context: Context, stack: Stack, matches: list[Match]) -> Iterator[str]:
    """Report results, and yield a problem for each that does not come back from the history."""
    if not stack.history:
        return
    client = stack.client
    for match in matches:
        client.report(match.id, random.sample([1, 2], 2))
    stack.wait_until(lambda: (backlog := client.status().history) is not None and not backlog.unarchived)
    context.say("\nThe matches got made-up results, and the workers archived them in SQLite.")
    for match in matches:
        if match.id not in [past.id for past in client.match_history(match.player_ids[0])]:
            yield f"match {match.id} is not in its player's history"


def _miscounts(matches: list[Match]) -> Iterator[str]:
    seats = Counter(player for match in matches for player in match.player_ids)
    if len(seats) != _TOTAL:
        yield f"{len(seats)} of {_TOTAL} players were matched"
    yield from (f"{player} is in {count} matches" for player, count in seats.items() if count > 1)
    yield from (f"match {match.id} has no assignment" for match in matches if not match.assignment)

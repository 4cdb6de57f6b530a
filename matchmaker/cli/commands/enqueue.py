"""`matchmaker enqueue`."""

import random
from collections.abc import Iterator
from typing import Any

import click
from pydantic import TypeAdapter

from matchmaker.cli import arguments
from matchmaker.cli.asking import confirm, on_terminal, yes_option
from matchmaker.cli.batches import Numbered, count_valid, nothing_done, submit_all
from matchmaker.cli.context import Context, pass_context
from matchmaker.cli.devstack.traffic import made_up_ticket
from matchmaker.cli.output import json_line
from matchmaker.cli.wording import show_ticket
from matchmaker.config import Config
from matchmaker.errors import Conflict
from matchmaker.files.attributes import typed_for_its_queues
from matchmaker.files.tickets import TicketFile
from matchmaker.models.fields import checked
from matchmaker.models.tickets import Player, Ticket
from matchmaker.store.realm import Settings
from matchmaker.store.tickets.submitting import pack

_TICKET = TypeAdapter(Ticket)
_PLAYER = TypeAdapter(Player)
_OF_ONE_TICKET = ("id", "mates", "mu", "sigma")


@click.command(cls=arguments.TakesNegatives)
@click.argument("player", required=False)
@click.argument("rating", required=False)
@click.option("--queue", "-q", metavar="NAME", help="Needed if the realm has several.")
@click.option("--also", multiple=True, metavar="QUEUE", help="Search this queue too, with the one ticket.")
@click.option("--random", "count", type=click.IntRange(min=1), metavar="N", help="Make up N test players.")
@click.option("--seed", type=int, help="Makes --random repeat its ratings, roles and pings.")
@click.option("--file", metavar="PATH", help="CSV or JSON Lines; - is standard input.")
@click.option("--id", help="The ticket's id, which makes a repeat safe.")
@click.option("--with", "mates", multiple=True, metavar="PLAYER[=RATING]", help="A party's other member.")
@click.option("--mu", metavar="NUMBER", help="With --sigma, an OpenSkill rating in place of RATING.")
@click.option("--sigma", metavar="NUMBER", help="The uncertainty of --mu.")
@click.option("--role", "roles", multiple=True, metavar="NAME", help="Preferred first. None: any.")
@click.option("--rtt", "--ping", multiple=True, metavar="REGION=MS", help="The ping to a region.")
@click.option("--region", metavar="NAME", help="The region, when there are no pings.")
@click.option("--attribute", "attributes", multiple=True, metavar="NAME=VALUE", help="Repeat for a list.")
@click.option("--team", "teams", multiple=True, metavar="NAME", help="An acceptable side.")
@click.option("--loadout", metavar="NAME", help="One of the queue's loadouts.")
@click.option("--block", "blocked", multiple=True, metavar="PLAYER", help="Never meet this player.")
@click.option("--max-gap", metavar="POINTS", help="A limit that never relaxes.")
@click.option("--allow-bots", is_flag=True, help="Consent to a match with bots.")
@click.option("--no-fill", is_flag=True, help="Have no strangers on the party's team.")
@click.option("--join", metavar="MATCH", help="Take open seats in this live match, and nowhere else.")
@click.option("--guest", is_flag=True, help="Play unrated, and store nothing.")
@yes_option
@pass_context
def enqueue(
    context: Context,
    /,
    player: str | None,
    rating: str | None,
    queue: str | None,
    count: int | None,
    seed: int | None,
    file: str | None,
    yes: bool,
    **options: Any,
) -> None:
    """Submit one ticket, made-up ones, or a file of them.

    Without RATING, the player's stored rating is used. A bad file enqueues nothing. A ticket that is
    refused later, as when its player is already queued, is named by its line, and the rest go on.
    --random needs your consent or --yes, except in a realm that `up` or `demo` made.

    \b
      matchmaker enqueue ann 1500
      matchmaker enqueue bob -40 --queue arena --role tank --rtt eu=30 --rtt us=110
      matchmaker enqueue cy 1500 --queue ranked --also casual
      matchmaker enqueue --random 1000
      matchmaker enqueue --file tickets.csv
    """
    given = {name: value for name, value in options.items() if value not in (None, False, ())}
    if sum(way is not None for way in (player, count, file)) != 1:
        raise click.UsageError("give one of PLAYER [RATING], --random N and --file PATH")
    if file is not None and given:
        raise click.UsageError("a file describes its own tickets; only --queue goes with --file")
    if count and given.keys() & _OF_ONE_TICKET:
        raise click.UsageError("--id, --with, --mu and --sigma describe one ticket, not --random")
    of_player, of_ticket = _fields(given)
    if player is not None:
        players = [_player(player, rating, of_player), *_mates(given.get("mates", ()), of_player)]
        return _one(context, queue, {"players": players, **of_ticket})
    config = context.client.get_config()
    if file is not None:
        # Rows may name their own queues.
        needed = queue is not None or len(config.queues) <= 1
        tickets = TicketFile(
            file, arguments.the_one("queue", queue, config.queues) if needed else None, config.queues
        )
        total = count_valid(tickets, config)
        submit_all(context, ((row.line, row.ticket) for row in tickets), total, tickets.name)
    elif count:
        queue = arguments.the_one("queue", queue, config.queues)
        with nothing_done("enqueued"):
            _, sample = next(_made_up(config, queue, 1, seed, of_player, of_ticket))
            pack(Settings(config=config), sample)
        if not (yes or context.client.internal.is_scratch()):
            _ask_first(context, count, queue, [*_real_effects(config, [queue, *sample.also])])
        submit_all(context, _made_up(config, queue, count, seed, of_player, of_ticket), count)


def _ask_first(context: Context, count: int, queue: str, effects: list[str]) -> None:
    if not on_terminal():
        raise Conflict(f"nothing was enqueued. {' '.join(effects)} Give --yes to go ahead.")
    confirm(f"Put {count:,} made-up players into queue {queue} of realm {context.realm}?", *effects)


def _real_effects(config: Config, queues: list[str]) -> Iterator[str]:
    yield "Any real players in this realm would be matched with made-up ones."
    if config.delivery:
        yield "This realm has [delivery], so their matches will start game servers."
    boards = sorted({board for name in queues if (board := config.queues[name].rating)})
    for board in boards:
        yield f"Their results, and those of the players who meet them, will count on board {board}."


def _one(context: Context, queue: str | None, fields: dict[str, Any]) -> None:
    if queue is None:
        queue = arguments.the_one("queue", None, context.client.get_config().queues)
    ticket = checked(_TICKET, {"queue": queue, **fields}, "ticket")
    if ticket.attributes:
        ticket = typed_for_its_queues(ticket, context.client.get_config().queues)
    state = context.client.submit(ticket)
    (json_line if context.json else show_ticket)(state)


def _fields(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options as fields of a player, and of a ticket."""
    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
    for name, read in (("mu", arguments.number), ("sigma", arguments.number), ("max_gap", arguments.whole)):
        if name in fields:
            fields[name] = read(name, given[name])
    if "rtt" in fields:
        fields["rtt"] = {r: arguments.number("--rtt", ms) for r, ms in arguments.pairs("--rtt", given["rtt"])}
    if "attributes" in fields:
        lists: dict[str, list[str]] = {}
        for name, value in arguments.pairs("--attribute", given["attributes"]):
            lists.setdefault(name, []).append(value)
        fields["attributes"] = {name: some if len(some) > 1 else some[0] for name, some in lists.items()}
    of_ticket = {name: fields.pop(name) for name in fields.keys() & Ticket.model_fields.keys()}
    return {name: value for name, value in fields.items() if name in Player.model_fields}, of_ticket


def _player(name: str, rating: str | None, fields: dict[str, Any]) -> Player:
    rated = {} if rating is None else {"rating": arguments.whole("rating", rating)}
    return checked(_PLAYER, {"id": name, **rated, **fields}, "player")


def _mates(texts: tuple[str, ...], of_player: dict[str, Any]) -> Iterator[Player]:
    """They share the first player's pings, and take any role."""
    for text in texts:
        name, rating = text.rsplit("=", 1) if "=" in text else (text, None)
        yield _player(name, rating, {"rtt": of_player.get("rtt", {})})


def _made_up(
    config: Config,
    queue: str,
    count: int,
    seed: int | None,
    of_player: dict[str, Any],
    of_ticket: dict[str, Any],
) -> Iterator[Numbered]:
    rng, rules = random.Random(seed), config.queues[queue]
    for number in range(1, count + 1):
        fields = made_up_ticket(queue, rules, rng)
        player, attributes = fields["players"][0], fields.get("attributes", {})
        if "region" in of_ticket:
            player.pop("rtt", None)
        if "teams" in of_ticket:
            player.pop("roles", None)
        player |= of_player
        fields |= of_ticket
        if attributes:
            fields["attributes"] = attributes | fields["attributes"]
        for name in of_ticket.get("attributes", ()):
            player.get("attributes", {}).pop(name, None)
        yield number, typed_for_its_queues(checked(_TICKET, fields, "ticket"), config.queues)

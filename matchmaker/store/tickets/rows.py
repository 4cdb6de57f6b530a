"""Checks a ticket against its queue, and packs it into the line that `join.lua` reads."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from matchmaker.errors import Invalid, shorten
from matchmaker.lifecycle.loadouts import check_loadouts
from matchmaker.matching.pool.entries import Member
from matchmaker.models.fields import MAX_TICKET_BYTES, POINTS_PER_MU
from matchmaker.models.tickets import Player, Ticket
from matchmaker.rating.skill import initial_skill, points
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import ITEM
from matchmaker.store.planning.candidates import SEAT_EXTRAS, worst_pings

_BARE_TICKET = frozenset({"id", "queue", "players"})
_BARE_PLAYER = frozenset({"id", "rating"})
_TABS_IN_A_ROW = 11
_STORED = "?"

# Sorted, so that the same content is the same text.
_canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
).encode


def pack(queue: Queue, ticket: Ticket, replaces: str = "") -> tuple[str, str, bool]:
    """The ticket's pool, its line, and whether that is plain enough for `include/shortcut.lua`."""
    players = ticket.players
    if (
        queue.takes_bare_tickets
        and len(players) == 1
        and (rating := players[0].rating) is not None
        and ticket.__pydantic_fields_set__ <= _BARE_TICKET
        and players[0].__pydantic_fields_set__ <= _BARE_PLAYER
    ):
        pool, plain = queue.name, True
        row = f"{ticket.id}\t{replaces}\t{rating:d}\t{pool}\t1\t\t\t\t{players[0].id}\t\t\t"
    else:
        pool, row, plain = _pack_in_full(queue, ticket, replaces)
    # `model_copy` and `model_construct` skip validation, and a stray separator would corrupt the record.
    if row.count("\t") != _TABS_IN_A_ROW or "\n" in row:
        raise Invalid(f"ticket {shorten(ticket.id)}: ids and names must not contain control characters")
    return pool, row + "\n", plain


def _pack_in_full(queue: Queue, ticket: Ticket, replaces: str) -> tuple[str, str, bool]:
    _check(queue, ticket)
    players, config = ticket.players, queue.config
    shared = (
        _canonical({name: ticket.attributes[name] for name in config.split_by}) if config.split_by else ""
    )
    pool = f"{queue.name}:{hashlib.sha256(shared.encode()).hexdigest()[:20]}" if shared else queue.name

    skills = [_skill(queue, player) for player in players]
    rating = ""
    if _STORED not in skills and not queue.percentile:
        ratings = [int(skill.partition(",")[0]) for skill in skills]
        mean = (2 * sum(ratings) + len(ratings)) // (2 * len(ratings))
        rating = str(max(ratings) if config.party_rating == "max" else mean)

    content = _given(ticket, "id", "queue")
    content["players"] = [_given(player, "id") for player in players]
    # The same ticket is the same line, whether or not its defaults were spelled out.
    bare = (
        queue.takes_bare_tickets
        and len(content) == 1
        and [list(p) for p in content["players"]] == [["rating"]]
    )
    body = "" if bare else _canonical(content)
    if len(body) * 4 > MAX_TICKET_BYTES and (size := len(body.encode())) > MAX_TICKET_BYTES:
        raise Invalid(
            f"the ticket is {size:,} bytes, over the limit of {MAX_TICKET_BYTES:,}; trim its attributes"
        )

    on_arrival = queue.shape is not None and len(players) == 1
    extras = {name: value for name, value in content["players"][0].items() if name in SEAT_EXTRAS}
    kind, connection = _kind(queue, ticket), ticket.connection_id or ""
    own_skills = "" if skills == [rating] else ";".join(skills)
    facts = _facts(ticket, shared) if on_arrival else ""
    seat = "," + _canonical(extras)[1:-1] if on_arrival and extras else ""
    names = ITEM.join([player.id for player in players])
    filing = (pool, str(len(players)), kind, connection)
    row = "\t".join((ticket.id, replaces, rating, *filing, own_skills, names, facts, seat, body))
    return pool, row, on_arrival and not (kind or connection or own_skills or facts)


def _given(model: BaseModel, *left_out: str) -> dict[str, Any]:
    """The fields that differ from their defaults, all of which are empty, None or False."""
    return {
        name: value
        for name, value in model.__dict__.items()
        if (value or type(value) in (int, float)) and name not in left_out
    }


def _check(queue: Queue, ticket: Ticket) -> None:
    config = queue.config
    if len({player.id for player in ticket.players}) < len(ticket.players):
        raise Invalid("players: one player is on the ticket twice")
    check_loadouts(config, ticket.players)
    for name in config.split_by:
        if not isinstance(ticket.attributes.get(name), str):
            raise Invalid(f"attributes.{name}: queue {queue.name!r} is split by it; give one text value")
    for name in config.overlap:
        if name not in ticket.attributes:
            raise Invalid(
                f"attributes.{name}: queue {queue.name!r} matches on it; give the acceptable values"
            )
    if len(ticket.players) > 1 or ticket.teams or ticket.players[0].roles:
        members = [Member(player.id, 0, roles=tuple(player.roles)) for player in ticket.players]
        if problem := queue.rules.misfit(members, ticket.teams):
            raise Invalid(f"the ticket can never be matched in queue {queue.name!r}: {problem}")


def _skill(queue: Queue, player: Player) -> str:
    """`rating`, or `rating,mu,sigma` on an OpenSkill board."""
    rating, mu, sigma = player.rating, player.mu, player.sigma
    if (mu is None) != (sigma is None):
        raise Invalid(f"player {shorten(player.id)}: mu and sigma go together; give both or neither")
    if rating is None and mu is None:
        if queue.board is None:
            raise Invalid(
                f"player {shorten(player.id)} needs a rating, since queue {queue.name!r} has no board"
            )
        if not player.guest:
            return _STORED
        initial = initial_skill(queue.board)
        rating, mu, sigma = points(initial.rating), initial.mu, initial.sigma
    if mu is not None and (queue.openskill or rating is None):
        rating = round(POINTS_PER_MU * mu)
    if queue.board is None or not queue.openskill:
        return f"{rating:d}"
    if mu is None:
        mu, sigma = (rating or 0) / POINTS_PER_MU, queue.board.sigma
    return f"{rating:d},{mu!r},{sigma!r}"


def _kind(queue: Queue, ticket: Ticket) -> str:
    """What, beside pool, size and rating, makes two tickets' waits alike."""
    config, first = queue.config, ticket.players[0]
    role = first.roles[0] if first.roles and len(ticket.players) == 1 else ""
    region = ""
    if config.max_rtt:
        pings = worst_pings([player.rtt for player in ticket.players])
        region = min(pings, key=pings.__getitem__) if pings else ticket.region or ""
    bots = "bots" if ticket.allow_bots and config.bots_after is not None else ""
    return ITEM.join((role, region, bots, *ticket.teams[:1])).rstrip(ITEM)


def _facts(ticket: Ticket, shared: str) -> str:
    """What `include/pairing.lua` needs to know of a solo ticket."""
    player = ticket.players[0]
    facts = (
        "" if ticket.max_gap is None else str(ticket.max_gap),
        "guest" if player.guest else "",
        ticket.region or "",
        ITEM.join([f"{region}{ITEM}{ping!r}" for region, ping in player.rtt.items()]),
        shared,
        ITEM + ITEM.join(player.blocked) + ITEM if player.blocked else "",
    )
    return "\x1e".join(facts) if any(facts) else ""

"""Where a valid ticket waits: in which pool, and at what rating."""

from typing import NamedTuple

from matchmaker.models.tickets import Player, Ticket
from matchmaker.rating.skill import points
from matchmaker.rules.attributes import attributes_of
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import ITEM, canonical_json, joiners_pool, split_pool
from matchmaker.store.planning.candidates import worst_pings

# Asks `join.lua` to look the player up on the board.
_STORED = "?"


class Filing(NamedTuple):
    pool: str
    split_values: str  # The ticket's `split_by` attributes, as JSON.
    skills: list[str]  # One for each player.
    rating: str  # Empty if it depends on the board, which only `join.lua` reads.
    kind: str  # Tickets of one pool, size, rating and kind share an estimate of their wait.


def file_ticket(queue: Queue, ticket: Ticket) -> Filing:
    split_values = ""
    if split_by := queue.config.split_by:
        attributes = queue.config.defaults | ticket.attributes
        split_values = canonical_json({name: attributes[name] for name in split_by})
    pool = joiners_pool(queue.name, ticket.join) if ticket.join else split_pool(queue.name, split_values)
    players = ticket.players if queue.config.rating_from is None else _rated_by_attribute(queue, ticket)
    skills = [_skill(queue, player) for player in players]
    return Filing(pool, split_values, skills, _rating(queue, skills), _kind(queue, ticket))


def _rated_by_attribute(queue: Queue, ticket: Ticket) -> list[Player]:
    """Stored ratings are whole. The planner reads the fraction from the attribute again."""
    name, players = queue.config.rating_from, []
    for player in ticket.players:
        rating = (
            attributes_of(player.attributes, ticket.attributes, queue.config.defaults)[name] if name else 0
        )
        players.append(Player(id=player.id, rating=points(rating)))
    return players


def _skill(queue: Queue, player: Player) -> str:
    """`rating`, or `rating,mu,sigma` if the model says how sure it is. `mu` may be empty."""
    skill = queue.model.declared(player)
    if skill is None:
        if not player.guest:
            return _STORED
        skill = queue.model.initial()
    if skill.sigma is None:
        return str(points(skill.rating))
    return f"{points(skill.rating)},{'' if skill.mu is None else skill.mu},{skill.sigma}"


def _rating(queue: Queue, skills: list[str]) -> str:
    if _STORED in skills or queue.percentile:
        return ""
    ratings = [int(skill.partition(",")[0]) for skill in skills]
    if queue.config.party_rating == "max":
        return str(max(ratings))
    # The mean, with halves rounded up as in Lua.
    return str((2 * sum(ratings) + len(ratings)) // (2 * len(ratings)))


def _kind(queue: Queue, ticket: Ticket) -> str:
    config, first = queue.config, ticket.players[0]
    role = first.roles[0] if first.roles and len(ticket.players) == 1 else ""
    region = ""
    if config.max_rtt:
        pings = worst_pings([player.rtt for player in ticket.players])
        region = min(pings, key=pings.__getitem__) if pings else ticket.region or ""
    bots = "bots" if ticket.allow_bots and config.bots_after is not None else ""
    return ITEM.join((role, region, bots, *ticket.teams[:1])).rstrip(ITEM)

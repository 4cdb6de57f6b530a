"""Refuses a ticket that its queue could never match."""

from collections.abc import Mapping, Sequence
from typing import Any

from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Invalid, shorten
from matchmaker.lifecycle.loadouts import check_loadouts
from matchmaker.matching.pool.entries import Candidate, Member
from matchmaker.models.fields import MAX_RATING
from matchmaker.models.tickets import Player, Ticket
from matchmaker.rules.attributes import NUMBER, attributes_of, problem_with
from matchmaker.rules.hopeless import never_met
from matchmaker.rules.keys.max_rtt import reach
from matchmaker.rules.protocol import TOLERANCE
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.planning.candidates import keep_to_regions, team_sizes_for, worst_pings


def check_ticket(queue: Queue, ticket: Ticket) -> None:
    config = queue.config
    if queue.lacks:
        raise Invalid(queue.lacks)
    if len({player.id for player in ticket.players}) < len(ticket.players):
        raise Invalid("players: one player is on the ticket twice")
    check_loadouts(config, ticket.players)
    if ticket.join and (ticket.also or ticket.no_fill):
        raise Invalid("join: the ticket is for one match's open seats, so it takes neither also nor no_fill")
    attributes = config.defaults | ticket.attributes
    for name in config.split_by:
        if not isinstance(attributes.get(name), str):
            raise Invalid(f"attributes.{name}: queue {queue.name!r} is split by it; give one text value")
    for name in () if ticket.join else config.overlap:
        if not (isinstance(attributes.get(name), str | list) and attributes[name] != []):
            raise Invalid(
                f"attributes.{name}: queue {queue.name!r} matches on it; give the acceptable values"
            )
    if len(ticket.players) > 1 or ticket.teams or ticket.players[0].roles:
        members = [Member(player.id, 0, roles=tuple(player.roles)) for player in ticket.players]
        if problem := queue.rules.misfit(members, ticket.teams):
            raise Invalid(f"the ticket can never be matched in queue {queue.name!r}: {problem}")
    if ticket.no_fill:
        _check_no_fill(config, ticket)
    for player in ticket.players:
        if config.rules or config.rating_from:
            _check_attributes(
                queue, player, attributes_of(player.attributes, ticket.attributes, config.defaults)
            )
        if config.rating_from is None:
            _check_rating(queue, player)
    if config.rating_from and config.max_party_spread is not None:
        _check_party_spread(queue, ticket, config.rating_from, config.max_party_spread)
    if not ticket.also:
        check_hope([queue], ticket)


def check_hope(queues: Sequence[Queue], ticket: Ticket) -> None:
    """Refuses a ticket that, by itself, breaks a rule in each of its queues that never relaxes enough."""
    for queue in reversed(queues):
        if not (rule := _never_met(queue, ticket)):
            return
    who = "the party" if len(ticket.players) > 1 else "the player"
    raise Invalid(
        f"the ticket can never be matched in queue {queue.name!r}: {who} breaks the rule {rule!r}, whoever"
        " else plays and however long they wait"
    )


def _never_met(queue: Queue, ticket: Ticket) -> str | None:
    config, players = queue.config, ticket.players
    by_ping = config.max_rtt and (len(players) > 1 or config.regions)
    rules = queue.rules_of_one_ticket if len(players) > 1 else queue.rules_of_one_player
    if not (by_ping or rules):
        return None
    members = tuple(
        Member(p.id, 0, rtt=p.rtt, attributes=attributes_of(p.attributes, ticket.attributes, config.defaults))
        for p in players
    )
    pings = worst_pings([player.rtt for player in players])
    sides = tuple(ticket.teams) if isinstance(config.teams, list) else ()
    party = Candidate(ticket.id, 0, 0, 0, members, pings, region=ticket.region, sides=sides)
    if config.regions:
        keep_to_regions(config, party)
    if by_ping and config.max_rtt and reach(party, config.max_rtt.values[-1]) == []:
        if len(players) > 1:
            return "max_rtt"
        if not party.rtt:
            return "regions"
    try:
        return never_met(rules, party, queue.team_sizes)
    except Exception:
        # A plug-in's fault is no fault of the ticket's. The planner holds the ticket, and says why.
        return None


def _check_no_fill(config: QueueConfig, ticket: Ticket) -> None:
    if len(config.layout) == 1:
        raise Invalid("no_fill: the queue has one team, so the party would play alone; use create_match")
    if len(team_sizes_for(config, len(ticket.players), ticket.teams)) > 1:
        raise Invalid("no_fill: the queue's teams differ in size, so say in teams which one the party wants")


def _check_party_spread(queue: Queue, ticket: Ticket, name: str, most: float) -> None:
    """`join.lua` checks other queues, but sees only whole ratings."""
    own = [
        attributes_of(p.attributes, ticket.attributes, queue.config.defaults)[name] for p in ticket.players
    ]
    if (spread := max(own) - min(own)) > most + TOLERANCE:
        raise Invalid(
            f"the party's ratings span {spread:.10g} points, but queue {queue.name!r} has a "
            f"max_party_spread of {most:.10g}; split the party, or choose another queue"
        )


def _check_attributes(queue: Queue, player: Player, attributes: Mapping[str, Any]) -> None:
    problem = queue.rules.named_rules.problem_with(attributes)
    if not problem and (name := queue.config.rating_from):
        if wrong := problem_with(attributes, name, NUMBER):
            problem = f"attributes.{name}: rating_from {wrong}"
        elif abs(attributes[name]) > MAX_RATING:
            problem = f"attributes.{name}: is the rating, so it must be within ±{MAX_RATING:,}"
    if problem:
        raise Invalid(f"player {shorten(player.id)}: {problem}")


def _check_rating(queue: Queue, player: Player) -> None:
    if (player.mu is None) != (player.sigma is None):
        raise Invalid(f"player {shorten(player.id)}: mu and sigma go together; give both or neither")
    if player.rating is None and player.mu is None and queue.board is None:
        raise Invalid(f"player {shorten(player.id)} needs a rating, since queue {queue.name!r} has no board")

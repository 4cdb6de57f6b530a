"""Turns stored tickets and live matches into what the planner reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from matchmaker.config.queues import QueueConfig
from matchmaker.lifecycle.backfill import seats_taken
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.matching.pool.entries import Candidate, Member, Opening
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.rating.skill import points
from matchmaker.rules.attributes import attributes_of
from matchmaker.store.format.records import ITEM, StoredTicket
from matchmaker.store.planning.casts import casts_of

SEAT_EXTRAS = frozenset({"guest", "loadout", "attributes"})
_NO_ATTRIBUTES: Mapping[str, Any] = {}


def worst_pings(measured: Sequence[Mapping[str, float]]) -> Mapping[str, float] | None:
    if not any(measured):
        return None
    worst = measured[0]
    for pings in measured[1:]:
        if pings != worst:
            worst = {r: ping if ping > pings[r] else pings[r] for r, ping in worst.items() if r in pings}
    return worst


def candidate(config: QueueConfig, ticket_id: str, stored: StoredTicket) -> Candidate:
    rating = int(stored.rating)
    body, rtt = stored.body, None
    members: tuple[Member, ...]
    if not body:
        members = (Member(stored.players, rating),)
    else:
        content = from_json(body)
        players = content["players"]
        if len(players) == 1:
            members = (_member(stored.players, stored.skills or stored.rating, players[0]),)
            rtt = players[0].get("rtt")
        else:
            members = tuple(map(_member, stored.players.split(ITEM), stored.skills.split(";"), players))
            rtt = worst_pings([player.get("rtt", {}) for player in players]) if '"rtt"' in body else None
    entry = Candidate(ticket_id, int(stored.seq, 16), int(stored.created), rating, members, rtt)
    if stored.penalty:
        entry.penalty_until_ms = int(stored.penalty)
    if stored.not_before:
        entry.not_before_ms = int(stored.not_before)
    if config.rules or config.rating_from:
        _add_attributes(config, entry, content if body else {"players": [{}]})
    if not body:
        return entry
    if len(members) > 1 and rtt:
        for member, player in zip(members, players):
            member.rtt = player.get("rtt")
    if '"blocked"' in body:
        entry.blocked = frozenset(name for player in players for name in player.get("blocked", ()))
    if len(content) > 1:
        entry.region = content.get("region")
        entry.sides = tuple(content.get("teams", ()))
        entry.max_gap = content.get("max_gap")
        entry.allow_bots = "allow_bots" in content
        entry.join = content.get("join")
        if "no_fill" in content:
            entry.vacancies = min(team_sizes_for(config, len(members), entry.sides)) - len(members)
    if config.regions:
        keep_to_regions(config, entry)
    if config.overlap:
        given = content.get("attributes", {})
        values = [given.get(name, config.defaults.get(name, ())) for name in config.overlap]
        entry.overlap = tuple((value,) if isinstance(value, str) else tuple(value) for value in values)
    if stored.skills.endswith(",") or ",;" in stored.skills:
        entry = _in_roles(config, entry, stored.skills.split(";"))
    if len(members) > 1 and config.party_bonus:
        for party in (entry, *entry.casts):
            _add_bonus(config, party)
    return entry


def _in_roles(config: QueueConfig, ticket: Candidate, skills: Sequence[str]) -> Candidate:
    """With several casts, the ticket itself has the ratings of the first, and all its wishes."""
    casts = casts_of(config, ticket, skills)
    if len(casts) < 2:
        return casts[0] if casts else ticket
    pairs = zip(casts[0].members, ticket.members)
    members = tuple([replace(first, roles=own.roles, role_place=0) for first, own in pairs])
    return replace(ticket, rating=casts[0].rating, members=members, casts=tuple(casts))


def team_sizes_for(config: QueueConfig, party: int, sides: Sequence[str]) -> set[int]:
    """Of the teams that such a party could be on."""
    if isinstance(config.teams, int):
        return {config.team_size}
    return {team.size for team in config.teams if team.size >= party and (team.name in sides or not sides)}


def keep_to_regions(config: QueueConfig, ticket: Candidate) -> None:
    """Forgets the regions where the queue has no servers. An empty `rtt` reaches none within any limit."""
    if ticket.rtt:
        ticket.rtt = {region: ping for region, ping in ticket.rtt.items() if region in config.regions}
    if ticket.region and ticket.region not in config.regions:
        ticket.region, ticket.rtt = None, ticket.rtt or {}


def _add_attributes(config: QueueConfig, ticket: Candidate, content: dict[str, Any]) -> None:
    shared, defaults = content.get("attributes", {}), config.defaults
    for member, player in zip(ticket.members, content["players"]):
        own = player.get("attributes", _NO_ATTRIBUTES)
        member.attributes = attributes_of(own, shared, defaults) if shared or defaults else own
        member.rtt = player.get("rtt")
    if name := config.rating_from:
        for member in ticket.members:
            # A default may have changed since the ticket was stored, or have gone.
            exact = (member.attributes or {}).get(name)
            member.exact_rating = exact if exact is not None and points(exact) == member.rating else None
        ratings = [member.points for member in ticket.members]
        ticket.rating = max(ratings) if config.party_rating == "max" else sum(ratings) / len(ratings)


def _add_bonus(config: QueueConfig, party: Candidate) -> None:
    if not (bonus := config.bonus_for(len(party.members))):
        return
    if config.match_by != "percentile":
        party.rating += bonus
    for member in party.members:
        # The seat shows the player's own rating.
        shown: dict[str, Any] = {"rating": member.rating, "bonus": bonus}
        member.rating, member.bonus = member.rating + bonus, bonus
        if member.mu is not None:
            shown["mu"], member.mu = member.mu, member.mu + bonus / POINTS_PER_MU
        member.extras = {**(member.extras or {}), **shown}


def _member(player_id: str, skill: str, player: dict[str, Any]) -> Member:
    roles = tuple(player["roles"]) if "roles" in player else ()
    if "," in skill:
        rating, mu, sigma = skill.split(",", 3)[:3]
        member = Member(
            player_id, int(rating), float(mu) if mu else None, float(sigma) if sigma else None, roles
        )
    else:
        member = Member(player_id, int(skill), None, None, roles)
    if not SEAT_EXTRAS.isdisjoint(player):
        member.extras = {name: value for name, value in player.items() if name in SEAT_EXTRAS}
    return member


def opening(config: QueueConfig, record: MatchRecord, to_strangers: bool = True) -> Opening:
    match, books = record.match, record.books
    taken: dict[str, list[str | None]] = {team.name: [] for team in config.layout}
    # By player, their team and the ticket that brought them. One who returned has an earlier ticket too.
    places: dict[str, tuple[str, str | None]] = {}
    roles: dict[str, str | None] = {}
    for team, seat in seats_taken(record):
        taken.setdefault(team, []).append(seat.role)
        places[seat.id], roles[seat.id] = (team, seat.ticket_id), seat.role
    seated: dict[str, list[Candidate]] = {}
    for ticket_id, text in books.tickets.items():
        stored = StoredTicket.parse(text)
        if staying := [
            one for one in stored.player_ids if one in places and places[one][1] in (ticket_id, None)
        ]:
            ticket, team = candidate(config, ticket_id, stored), places[staying[0]][0]
            for cast in reversed(ticket.casts):
                if all(roles.get(one.id) in (None, *one.roles) for one in cast.members):
                    ticket = cast
            if len(staying) < len(ticket.members):
                ticket = _without_leavers(ticket, stored, staying)
            seated.setdefault(team, []).append(ticket)
            if ticket.vacancies and to_strangers:
                taken[team] = next(one.seats for one in config.layout if one.name == team)
    everyone = frozenset([*match.player_ids, *places])
    return Opening(match.id, match.region, match.attributes, taken, seated, everyone)


def _without_leavers(party: Candidate, stored: StoredTicket, staying: list[str]) -> Candidate:
    """They neither block anyone, nor can be blocked. The party keeps the rating that it was matched by."""
    players = zip(party.members, stored.content()["players"])
    members, given = zip(*[(member, player) for member, player in players if member.id in staying])
    blocked = frozenset(name for player in given for name in player.get("blocked", ()))
    return replace(party, members=members, blocked=blocked)

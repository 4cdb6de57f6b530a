"""A ticket under each choice of its players' roles, where their ratings depend on that."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from urllib.parse import unquote

from matchmaker.config.queues import QueueConfig, TeamConfig
from matchmaker.matching.teams.roles import assign_roles
from matchmaker.rating.roles import new_role
from matchmaker.rating.skill import Skill, points
from matchmaker.rules.candidates import Candidate, Member

# Five players who each take any of five roles have 120.
_MOST_CASTS = 128
# A party with more ways than this to choose gets only the one that it likes best.
_MOST_TRIED = 5_000


_Roles = Callable[[str], Skill]


def _by_role(stored: str) -> _Roles | None:
    """Reads what `admission.lua` writes, each field ending in a comma.

    First come the overall rating, mu and sigma, and a newcomer's sigma; then each role's name and its three.
    """
    if not stored.endswith(","):
        return None
    fields = stored.split(",")

    def at(start: int) -> Skill:
        rating, mu, sigma = fields[start : start + 3]
        return Skill(float(rating), float(mu) if mu else None, float(sigma) if sigma else None)

    roles = {unquote(fields[start]): at(start + 1) for start in range(4, len(fields) - 1, 4)}
    return lambda role: roles.get(role) or new_role(at(0), float(fields[3] or 0))


def casts_of(config: QueueConfig, ticket: Candidate, stored: Sequence[str]) -> list[Candidate]:
    """The best liked first. A rating that a player has brought themselves holds for any role."""
    skills = list(map(_by_role, stored))
    teams = [team for team in config.layout if team.name in (ticket.sides or [team.name])]
    with_roles = [team for team in teams if team.roles]
    offered = list(dict.fromkeys([role for team in with_roles for role in team.roles]))
    options = [
        {role: _as(member, skill, role) for role in member.roles or offered if role in offered}
        for member, skill in zip(ticket.members, skills)
    ]
    if not all(options):
        return []
    if all(len({(one.rating, one.sigma) for one in own.values()}) == 1 for own in options):
        # No role makes a difference, so the split can give them out.
        firsts = [next(iter(own.values())) for own in options]
        lineups = [tuple([replace(one, roles=own.roles) for one, own in zip(firsts, ticket.members)])]
    else:
        choices = _choices([tuple(own) for own in options], ticket.members, with_roles)
        lineups = [tuple([own[role] for own, role in zip(options, roles)]) for roles in choices]
    plain = [team for team in teams if not team.roles]
    casts = [_cast(config, ticket, members, with_roles if plain else ()) for members in lineups]
    return casts + ([_cast(config, ticket, ticket.members, plain)] if plain else [])


def _as(member: Member, skill: _Roles | None, role: str) -> Member:
    place = member.roles.index(role) if member.roles else 0
    if skill is None:
        return replace(member, roles=(role,), role_place=place)
    rating, mu, sigma, *_ = skill(role)
    return replace(member, rating=points(rating), mu=mu, sigma=sigma, roles=(role,), role_place=place)


def _choices(
    wishes: Sequence[tuple[str, ...]], members: Sequence[Member], teams: Sequence[TeamConfig]
) -> list[Sequence[str]]:
    """The ways to give out roles that fit one of the teams."""
    seats = list({tuple(team.roles.items()): team.roles for team in teams}.values())
    if math.prod(map(len, wishes)) > _MOST_TRIED:
        return list(_best_liked(wishes, seats))
    fitting = [roles for roles in product(*wishes) if any(Counter(roles) <= Counter(room) for room in seats)]
    fitting.sort(key=lambda roles: sum([m.roles.index(r) for m, r in zip(members, roles) if m.roles]))
    return [*fitting[:_MOST_CASTS]]


def _best_liked(
    wishes: Sequence[tuple[str, ...]], seats: Sequence[Mapping[str, int]]
) -> Iterator[Sequence[str]]:
    for room in seats:
        with suppress(ValueError):  # They do not fit.
            yield assign_roles(tuple(wishes), room)[0]


def _cast(
    config: QueueConfig, ticket: Candidate, members: tuple[Member, ...], only: Sequence[TeamConfig]
) -> Candidate:
    ratings, names = [member.rating for member in members], [team.name for team in only]
    rating = max(ratings) if config.party_rating == "max" else points(sum(ratings) / len(ratings))
    sides = tuple([name for name in ticket.sides or names if name in names]) if names else ticket.sides
    # Each has members of its own, since a party's bonus is added to them.
    return replace(ticket, rating=rating, members=tuple(map(replace, members)), sides=sides)

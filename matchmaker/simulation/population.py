"""Made-up tickets that every configuration in the run accepts."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from matchmaker.errors import Invalid, shorten
from matchmaker.files.ratings import RatingFile
from matchmaker.matching.pool.entries import Member
from matchmaker.models.fields import POINTS_PER_MU
from matchmaker.models.tickets import Ticket
from matchmaker.simulation.attributes import draw_party, made_up_attributes, needs_pings
from matchmaker.simulation.geography import Geography
from matchmaker.simulation.traffic import (
    DEFAULT_DURATION,
    DEFAULT_PATIENCE,
    MAX_TICKETS,
    Arrival,
    Demand,
    Traffic,
    Weights,
    arrival_times,
    describe_arrivals,
    describe_patience,
    patiences,
)
from matchmaker.simulation.variants import Variant

_DEFAULT_PARTIES = {"1": 75.0, "2": 15.0, "3": 6.0, "4": 4.0}
_ONE_VALUE = {"default": 1.0}
_DRAWS_TO_FIT = 50
_SHARES_SHOWN = 6


def generate(demand: Demand, variants: Sequence[Variant]) -> Traffic:
    duration, median = demand.duration or DEFAULT_DURATION, demand.patience or DEFAULT_PATIENCE
    if demand.rate * duration / (1 - demand.again) > MAX_TICKETS:
        raise Invalid(f"that is over the limit of {MAX_TICKETS:,} tickets; lower --rate or --duration")
    population = Population(demand, variants)
    times = enumerate(zip(arrival_times(demand, duration), patiences(demand, median)), 1)
    arrivals = [Arrival(at, population.ticket(f"t{number}"), patience) for number, (at, patience) in times]
    notes = [describe_arrivals(demand), describe_patience(median), *population.notes]
    return Traffic(arrivals, duration, notes, demand)


def read_ratings(path: str) -> list[tuple[str, dict[str, Any]]]:
    """Each player in the file, and the fields that put that rating on a ticket."""
    found = []
    for _, row in RatingFile(path):
        points = POINTS_PER_MU * (row.mu or 0) if row.rating is None else row.rating
        skill = {} if row.mu is None else {"mu": row.mu, "sigma": row.sigma}
        found.append((row.player_id, {"rating": round(points), **skill}))
    if not found:
        raise Invalid(f"{path}: has no ratings; give rows of player and rating")
    return found


class Population:
    def __init__(self, demand: Demand, variants: Sequence[Variant]) -> None:
        self._demand, self._queue = demand, variants[0].queue_name
        self._queue_rng = demand.random("queues")
        if variants[0].beside:
            # Any ticket may search any of the queues. Roles are dealt from the seats of the first.
            variants = [part for variant in variants for part in variant.parts]
            variants.sort(key=lambda part: not part.rules.seats.has_roles)
        self._variants = variants
        self._rngs = {part: demand.random(part) for part in ("party", "rating", "seat", "place", "rest")}
        self._flexible = demand.random("flexible")
        queues = [variant.queue for variant in variants]
        self._skills = [skill for _, skill in read_ratings(demand.ratings)] if demand.ratings else None
        self._needs_sigma = any(variant.needs_sigma for variant in variants)
        self._parties = demand.parties or {
            size: weight for size, weight in _DEFAULT_PARTIES.items() if not self._misfit([()] * int(size))
        }
        spreads = [queue.max_party_spread for queue in queues if queue.max_party_spread is not None]
        self._widest_party = min(spreads, default=math.inf)
        seats = Counter[str]()
        for team in queues[0].layout:
            seats.update(team.roles)
        self._roles, self._all_roles = demand.roles or seats, list(seats)
        pinged = demand.regions or demand.pings or any(q.max_rtt or needs_pings(q) for q in queues)
        self._geography = (
            Geography(demand, [region for q in queues for region in q.regions]) if pinged else None
        )
        needed = [name for queue in queues for name in (*queue.split_by, *queue.overlap)]
        self._attributes = {name: demand.attributes.get(name, _ONE_VALUE) for name in needed}
        made_up = made_up_attributes(queues, demand.attributes)
        self._of_players = {name: each for name, each in made_up.items() if name not in needed}
        self._attribute_rng = demand.random("attributes")
        self._rating_from = [queue.rating_from for queue in queues if queue.rating_from]
        self._check([*needed, *made_up])

    def _check(self, needed: Sequence[str]) -> None:
        demand, rules = self._demand, [variant.rules for variant in self._variants]
        for size in self._parties:
            if problem := self._misfit([()] * int(size)):
                raise Invalid(f"--parties: {problem.removesuffix('; split it')}; leave that size out")
        if (demand.roles or demand.flexible) and not any(one.seats.has_roles for one in rules):
            option = "--roles" if demand.roles else "--flexible"
            raise Invalid(f"{option}: the queue has no roles; leave the option out")
        if demand.sides and not any(one.named for one in rules):
            raise Invalid("--sides: the queue has no named teams; leave the option out")
        for role in demand.roles or ():
            if problem := self._misfit([(role,)]):
                raise Invalid(f"--roles: {problem}")
        for side in demand.sides or ():
            if problem := self._misfit([()], [side]):
                raise Invalid(f"--sides: {problem}")
        for name in demand.attributes:
            if name not in needed:
                raise Invalid(
                    f"--attribute: {shorten(name)} is not in the queue's split_by or overlap, or its rules"
                )

    def _misfit(self, roles: Sequence[tuple[str, ...]], sides: Sequence[str] = ()) -> str | None:
        members = [Member("", 0, roles=own) for own in roles]
        return next(filter(None, (variant.rules.misfit(members, sides) for variant in self._variants)), None)

    def ticket(self, ticket_id: str) -> Ticket:
        rngs = self._rngs
        size = int(_draw(self._parties, rngs["party"]))
        roles, sides = self._seats(size)
        players = [
            {"id": f"{ticket_id}p{number}", "roles": self._accepted(own), **skill}
            for number, (own, skill) in enumerate(zip(roles, self._party_skills(size)), 1)
        ]
        if self._of_players or self._rating_from:
            for player, own in zip(players, draw_party(self._of_players, size, self._attribute_rng)):
                player["attributes"] = dict.fromkeys(self._rating_from, player["rating"]) | own
                if self._rating_from:
                    player["rating"] = round(player["attributes"][self._rating_from[0]])
        fields: dict[str, Any] = {
            "allow_bots": rngs["rest"].random() < self._demand.allow_bots,
            "attributes": {name: _draw(values, rngs["rest"]) for name, values in self._attributes.items()},
        }
        if self._geography:
            fields["region"] = _draw(self._geography.homes, rngs["place"])
            for player in players:
                player["rtt"] = self._geography.measure(fields["region"], rngs["place"])
        fields |= {"id": ticket_id, "players": players, "teams": sides, **self._queues()}
        try:
            return Ticket.model_validate(fields)
        except ValidationError as error:
            raise Invalid.from_validation(error, "the options make a bad ticket") from None

    def _queues(self) -> dict[str, Any]:
        if not (shares := self._demand.queues):
            return {"queue": self._queue}
        own, several = _draw(shares, self._queue_rng), self._queue_rng.random() < self._demand.also
        return {"queue": own, "also": [name for name in shares if several and name != own]}

    def _seats(self, size: int) -> tuple[list[tuple[str, ...]], list[str]]:
        """A role each and a side, drawn until the party fits a team. One that never does takes any seats."""
        rng, sides = self._rngs["seat"], self._demand.sides
        for _ in range(_DRAWS_TO_FIT if self._roles or sides else 0):
            roles = self._wanted_roles(size, rng)
            side = [_draw(sides, rng)] if sides else []
            if not self._misfit(roles, side):
                return roles, side
        return [()] * size, []

    def _accepted(self, wanted: tuple[str, ...]) -> list[str]:
        """A flexible player lists the other roles after the one that they want."""
        if not wanted or self._flexible.random() >= self._demand.flexible:
            return list(wanted)
        others = [role for role in self._all_roles if role not in wanted]
        return [*wanted, *self._flexible.sample(others, len(others))]

    def _wanted_roles(self, size: int, rng: random.Random) -> list[tuple[str, ...]]:
        if self._demand.roles:
            return [(_draw(self._demand.roles, rng),) for _ in range(size)]
        # Dealt from one team's seats. Redrawing the parties that clash would leave rare roles short.
        teams = [team for team in self._variants[0].rules.layout if team.size >= size]
        (team,) = rng.choices(teams, [team.size for team in teams])
        if not team.roles:
            return [()] * size
        return [(role,) for role in rng.sample(list(team.roles), size, counts=list(team.roles.values()))]

    def _party_skills(self, size: int) -> list[dict[str, Any]]:
        """Each member is drawn again until they are within `max_party_spread` of those before."""
        skills = [self._skill()]
        while len(skills) < size:
            ratings = [skill["rating"] for skill in skills]
            low, high = max(ratings) - self._widest_party, min(ratings) + self._widest_party
            draws = (self._skill() for _ in range(_DRAWS_TO_FIT))
            skills.append(next((skill for skill in draws if low <= skill["rating"] <= high), skills[0]))
        return skills

    def _skill(self) -> dict[str, Any]:
        demand, rng = self._demand, self._rngs["rating"]
        if self._skills:
            skill = rng.choice(self._skills)
        else:
            skill = {"rating": round(rng.gauss(demand.rating_mean, demand.rating_sd))}
        # A rating alone would get a newcomer's sigma, and every match would look even.
        return (
            {"mu": skill["rating"] / POINTS_PER_MU, "sigma": demand.sigma} | skill
            if self._needs_sigma
            else skill
        )

    @property
    def notes(self) -> list[str]:
        demand = self._demand
        normal = f"normal, {demand.rating_mean:g} ± {demand.rating_sd:g}"
        ratings = f"drawn from {Path(demand.ratings).name}" if demand.ratings else normal
        notes = [f"Ratings: {ratings}{f', with a sigma of {demand.sigma:g}' if self._needs_sigma else ''}."]
        if demand.queues:
            notes.append(f"Queues: {_shares(demand.queues)}; {demand.also:.0%} of tickets search them all.")
        if list(self._parties) != ["1"]:
            within = (
                f"; each spans at most {self._widest_party:g} points" if self._widest_party < math.inf else ""
            )
            notes.append(f"Party sizes: {_shares(self._parties)}{within}.")
        if self._roles:
            flexible = f"; {demand.flexible:.0%} also accept the others"
            strict = "; one each, so chance leaves some role short (see --flexible)"
            notes.append(f"Roles: {_shares(self._roles)}{flexible if demand.flexible else strict}.")
        if any(variant.rules.named for variant in self._variants):
            notes.append(f"Sides: {_shares(demand.sides) if demand.sides else 'everyone takes any'}.")
        if self._geography:
            notes.append(f"Regions: {_shares(self._geography.homes)}; pings {self._geography.source}.")
        if any(variant.queue.bots_after is not None for variant in self._variants):
            notes.append(f"Bots: {demand.allow_bots:.0%} of tickets allow them.")
        attributes = self._attributes | {name: each.shares for name, each in self._of_players.items()}
        return notes + [f"Attribute {name}: {_shares(values)}." for name, values in attributes.items()]


def _draw(weights: Weights, rng: random.Random) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def _shares(weights: Weights) -> str:
    total = sum(weights.values())
    shares = [f"{name} ({weight / total:.0%})" for name, weight in weights.items()]
    more = f" and {len(shares) - _SHARES_SHOWN} more" if len(shares) > _SHARES_SHOWN else ""
    return ", ".join(shares[:_SHARES_SHOWN]) + more

"""Seats a lobby's members in a private match."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from matchmaker.config.queues import QueueConfig, TeamConfig
from matchmaker.errors import Conflict, Invalid, shorten
from matchmaker.lifecycle import challenges
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.matching.planner import plan
from matchmaker.matching.pool.entries import Plan
from matchmaker.matching.queue_rules import Rules
from matchmaker.models.fields import new_id
from matchmaker.models.matches import Match, Seat
from matchmaker.models.tickets import Player, Ticket
from matchmaker.rules.candidates import Candidate, Member
from matchmaker.rules.schedule import Schedule
from matchmaker.store.configuration.queues import Queue
from matchmaker.store.format.records import StoredTicket, canonical_json
from matchmaker.store.planning.candidates import worst_pings
from matchmaker.store.tickets.filing import file_ticket
from matchmaker.store.tickets.validation import check_ticket


@dataclass(frozen=True, slots=True)
class PrivateMatch:
    id: str
    players: Sequence[Player]
    # By player, the name of the team that they chose.
    chosen: Mapping[str, str]
    region: str | None
    attributes: Mapping[str, Any]
    backfill: bool

    def start(self, work: UnitOfWork, queue: Queue) -> Match:
        config = queue.config
        if self.backfill and not config.backfill:
            raise Invalid(f"backfill: queue {queue.name!r} fills no open seats; set backfill = true for it")
        match = Match(
            id=self.id,
            queue=queue.name,
            status="ready",
            teams=[],
            player_ids=[],
            ticket_ids=[],
            rated=False,
            created_at=0,
            private=True,
            attributes=_match_attributes(config, self.attributes, self.id),
            backfill_open=self.backfill,
        )
        seats = challenges.seats_for(work, match, self.players)
        lineup = self._line_up(queue, seats, work.now_ms)
        match.region = self.region or (None if config.regions else _nearest_region(self.players))
        by_id = {player.id: player for player in self.players}
        teams = [
            [
                by_id[member.id].model_copy(update={"roles": [role] if role else member.roles})
                for _, member, role in team.seats
            ]
            for team in lineup.teams
        ]
        challenges.challenge(work, match, teams, [team.name for team in lineup.teams])
        if self.backfill:
            self._open_seats(work, queue, seats)
        return match

    def _line_up(self, queue: Queue, seats: Sequence[Seat], now_ms: int) -> Plan:
        """The planner's fair teams, in the queue's layout and under none of its limits."""
        layout = self._teams_to_fill(queue)
        rules = Rules(_without_limits(queue.config, layout, len(seats)), queue.board)
        candidates = []
        for number, (player, seat) in enumerate(zip(self.players, seats)):
            member = Member(seat.id, seat.rating, seat.mu, seat.sigma or seat.deviation, tuple(player.roles))
            sides = (self.chosen[seat.id],) if seat.id in self.chosen else ()
            if problem := rules.misfit([member], sides):
                raise Conflict(f"player {shorten(seat.id)} cannot be seated: {problem}")
            candidates.append(Candidate(seat.id, number, now_ms, seat.rating, (member,), sides=sides))
        if found := next(filter(None, plan(rules, candidates, (), now_ms)), None):
            return found
        raise Conflict(f"the members' roles and teams do not fit queue {queue.name!r}; accept more roles")

    def _teams_to_fill(self, queue: Queue) -> list[TeamConfig]:
        teams, count = {team.name: team for team in queue.config.layout}, len(self.players)
        if count > (seats := queue.config.match_size):
            raise Conflict(f"queue {queue.name!r} has {seats} seats for {count} members; choose another")
        for name, wanted in Counter(self.chosen.values()).items():
            if name not in teams:
                raise Conflict(f"a member chose team {shorten(name)}; choose from {', '.join(teams)}")
            if wanted > teams[name].size:
                raise Conflict(
                    f"{wanted} members chose team {name!r}, of {teams[name].size} seats; move some"
                )
            if wanted == count:
                return [teams[name]]
        # Given several teams, the planner insists on an opponent.
        if count == 1:
            roles = self.players[0].roles
            return [max(teams.values(), key=lambda team: not team.roles.keys().isdisjoint(roles))]
        return list(teams.values())

    def _open_seats(self, work: UnitOfWork, queue: Queue, seats: Sequence[Seat]) -> None:
        """Backfill judges strangers against the tickets of those who play, so each member gets a stand-in."""
        books = work.changed[self.id].books
        books.structure = queue.structure
        for number, (player, seat) in enumerate(zip(self.players, seats)):
            rated = player if player.mu is not None else player.model_copy(update={"rating": seat.rating})
            ticket = Ticket(queue=queue.name, players=[rated], attributes=self.attributes)
            check_ticket(queue, ticket)
            books.pool = file_ticket(queue, ticket).pool
            content = {
                "players": [rated.model_dump(exclude={"id"}, exclude_defaults=True)],
                "attributes": ticket.attributes,
            }
            fields = dict.fromkeys(StoredTicket._fields, "") | {
                "status": "matched",
                "seq": f"{number:010x}",
                "created": str(work.now_ms),
                "rating": str(seat.rating),
                "pool": books.pool,
                "size": "1",
                "players": player.id,
                "body": canonical_json(content),
            }
            books.tickets[new_id()] = "\t".join(fields.values())


def _without_limits(config: QueueConfig, layout: Sequence[TeamConfig], players: int) -> QueueConfig:
    names = [team.name for team in layout]
    return QueueConfig(
        teams=[team.model_copy(update={"min_size": None}) for team in layout],
        min_players=Schedule.constant(players),
        max_size_gap=Schedule.constant(math.inf),
        team_split="fair",
        fair_weights=config.fair_weights.of_the_split(),
        fill=config.fill,
        player_worth=config.player_worth,
        advantage={name: edge for name, edge in config.advantage.items() if name in names},
    )


def _match_attributes(config: QueueConfig, given: Mapping[str, Any], seed: str) -> dict[str, str]:
    """The texts. An `overlap` attribute lists the values that the lobby accepts, best liked first."""
    values = {name: config.defaults.get(name) for name in (*config.split_by, *config.overlap)} | dict(given)
    for name in config.overlap:
        if isinstance(accepted := values[name], list) and accepted:
            values[name] = Random(seed + name).choice(accepted) if name in config.drawn else accepted[0]
    return {name: value for name, value in values.items() if isinstance(value, str)}


def _nearest_region(players: Sequence[Player]) -> str | None:
    pings = worst_pings([player.rtt for player in players])
    return min(pings, key=pings.__getitem__) if pings else None

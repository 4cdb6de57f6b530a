"""Made-up players who live whole lives: they queue, send heartbeats, accept, play, and come back."""

import random
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from statistics import fmean

from matchmaker.client import Client
from matchmaker.config import Config
from matchmaker.errors import Conflict, MatchmakerError, NotFound
from matchmaker.models.fields import new_id
from matchmaker.models.tickets import Ticket
from matchmaker.simulation.population import Population
from matchmaker.simulation.traffic import Demand
from matchmaker.simulation.variants import Variant

_PREFIX = "test-"
_GAME_SECONDS = (3, 8)
_SHARE_RETURNING = 0.7
_SHARE_FLEXIBLE = 0.3
# In rating points: how far a team plays from its strength in one game.
_LUCK = 200
_TICKETS_A_TURN = 1_000
_MOST_RESTING = 1_000
_MOST_ON_A_LADDER = 20
_LADDER_TURN_SECONDS = 1.0


class MadeUpPlayers:
    """They answer only for themselves, and leave a match with anyone else in it for that player to report."""

    def __init__(self, client: Client, rng: random.Random, clock: Callable[[], float]) -> None:
        self._client, self._rng, self._clock = client, rng, clock
        self._config = Config()
        self._populations: dict[str, Population] = {}
        self._resting: dict[str, deque[Ticket]] = {}
        self._active: dict[str, Ticket] = {}
        # By match: when its game ends, and the tickets that then rest.
        self._playing: dict[str, tuple[float, list[Ticket]]] = {}
        self._ladders_due = 0.0

    def take_turn(self, arrivals: int) -> None:
        if (config := self._client.get_config()) != self._config:
            self._follow(config)
        if arrivals and config.queues:
            self._join(arrivals)
        self._attend()
        self._finish_games()
        if self._clock() >= self._ladders_due:
            self._ladders_due = self._clock() + _LADDER_TURN_SECONDS
            for name in config.ladders:
                self._climb(name)

    def _follow(self, config: Config) -> None:
        self._config = config
        self._resting = {name: deque(maxlen=_MOST_RESTING) for name in config.queues}
        self._populations = {}
        for name, queue in config.queues.items():
            flexible = _SHARE_FLEXIBLE if any(team.roles for team in queue.layout) else 0
            demand = Demand(seed=self._rng.getrandbits(32), flexible=flexible)
            self._populations[name] = Population(demand, [Variant(name, name, config)])

    def _join(self, count: int) -> None:
        tickets = [self._ticket(name) for name in self._rng.choices([*self._populations], k=count)]
        for ticket, outcome in zip(tickets, self._client.submit_many(tickets)):
            if not isinstance(outcome, MatchmakerError):
                self._active[ticket.id] = ticket

    def _ticket(self, queue: str) -> Ticket:
        ticket_id = _PREFIX + new_id()[:8]
        if self._resting[queue] and self._rng.random() < _SHARE_RETURNING:
            return self._resting[queue].popleft().model_copy(update={"id": ticket_id})
        ticket = self._populations[queue].ticket(ticket_id)
        if loadouts := self._config.queues[queue].loadouts:
            players = [
                one.model_copy(update={"loadout": self._rng.choice(loadouts)}) for one in ticket.players
            ]
            return ticket.model_copy(update={"players": players})
        return ticket

    def _attend(self) -> None:
        """A heartbeat also says where its ticket stands. In a crowd, tickets take turns."""
        tickets = list(islice(self._active.values(), _TICKETS_A_TURN))
        accepts = []
        for ticket, state in zip(tickets, self._client.heartbeat_many([one.id for one in tickets])):
            del self._active[ticket.id]
            if isinstance(state, MatchmakerError):
                continue
            if not state.final:
                self._active[ticket.id] = ticket
            if state.status == "proposed":
                accepts += [(ticket.id, player.id) for player in ticket.players]
            elif state.status == "matched" and state.match_id:
                ends = self._clock() + self._rng.uniform(*_GAME_SECONDS)
                self._playing.setdefault(state.match_id, (ends, []))[1].append(ticket)
        self._client.accept_many(accepts)

    def _finish_games(self) -> None:
        for match_id in [one for one, (ends, _) in self._playing.items() if ends <= self._clock()]:
            _, tickets = self._playing.pop(match_id)
            # An operator may have voided it meanwhile.
            with suppress(Conflict, NotFound):
                if self._report(match_id) and tickets[0].queue in self._resting:
                    self._resting[tickets[0].queue].extend(tickets)

    def _report(self, match_id: str) -> bool:
        match = self._client.get_match(match_id)
        if match.backfill_of or not all(player.startswith(_PREFIX) for player in match.player_ids):
            return False
        self._client.begin_play(match_id)
        scores = [
            self._rng.gauss(fmean([seat.rating for seat in team.players] or [0]), _LUCK)
            for team in match.teams
        ]
        self._client.report(match_id, [sum(other >= score for other in scores) for score in scores])
        return True

    def _climb(self, name: str) -> None:
        ladder = self._client.ladder(name)
        seats = 2 * len(self._config.ladders[name].arenas)
        with suppress(MatchmakerError):
            state = ladder.state()
            for arena in state.arenas:
                ours = len(arena.player_ids) == 2 and all(one.startswith(_PREFIX) for one in arena.player_ids)
                # A duel's first report stands, and a later one is refused.
                with suppress(Conflict):
                    if ours and not arena.match_id:
                        ladder.report(state.round, self._rng.choice(arena.player_ids))
            # Joining again is a heartbeat.
            for number in range(min(seats, _MOST_ON_A_LADDER)):
                ladder.join(f"{_PREFIX}{name}-{number}")

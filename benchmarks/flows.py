"""A steady flow of tickets into one queue, and what it costs a real worker."""

import itertools
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import quantiles

import redis

from benchmarks import programs
from benchmarks.costs import cpu_us
from matchmaker import Client, Config
from matchmaker.config.queues import QueueConfig

# Tanks are short: a match has 20% of them.
WANTED_ROLES = {"tank": 16, "healer": 20, "damage": 64}
_PARTIES = {1: 85, 2: 10, 3: 5}
_REGIONS = ["us-west", "us-east", "europe"]
_ATTRIBUTES = {
    "platform": {"pc": 6, "console": 3, "mobile": 1},
    "language": {"en": 6, "es": 3, "de": 1},
    "job": {"medic": 1, "scout": 2, "gunner": 2},
    "mode": {"capture": 2, "survival": 1},
}
_OLDEST_SECONDS, _AGES = 100, 20
_WARM_UP_SECONDS = 1.5
_SHORTEST_PAUSE_SECONDS = 0.005


class Players:
    """Seeded tickets that suit a queue. Their ratings are even, and those of a backlog odd."""

    def __init__(self, name: str, queue: QueueConfig, seed: int = 1) -> None:
        self._name, self._queue, self._rng, self._numbers = (
            name,
            queue,
            random.Random(seed),
            itertools.count(),
        )
        self._has_roles = bool(queue.layout[0].roles)
        self._reads = {attribute for rule in queue.rules.values() for attribute in rule.reads()}
        most = min(max(team.size for team in queue.layout), queue.max_party_size or 3)
        self._parties = {size: weight for size, weight in _PARTIES.items() if size <= most}

    def ticket(self) -> dict:
        size, rating = self._draw(self._parties), 2 * round(self._rng.gauss(750, 150))
        roles = [self._draw(WANTED_ROLES) for _ in range(size)]
        while roles.count("tank") > 1 or roles.count("healer") > 1:
            roles = [self._draw(WANTED_ROLES) for _ in range(size)]
        return self._ticket(rating, roles)

    def unusable(self) -> dict:
        """Of the role that is in surplus; or without roles, one who will meet only their exact equals."""
        if self._has_roles:
            return self._ticket(2 * round(self._rng.gauss(750, 150)) + 1, ["damage"])
        return self._ticket(2 * next(self._numbers) % 20_000 + 1, [""]) | {"max_gap": 0}

    def _ticket(self, rating: int, roles: list[str]) -> dict:
        rng, home, number = self._rng, self._rng.randrange(len(_REGIONS)), next(self._numbers)
        pings = {region: rng.randint(10, 50) + 50 * abs(n - home) for n, region in enumerate(_REGIONS)}
        attributes = {name: self._draw(values) for name, values in _ATTRIBUTES.items()}
        attributes |= {"level": rng.randint(1, 50), "skill": rating}
        wanted = {
            name: attributes[name] for name in attributes if name in {*self._reads, self._queue.rating_from}
        }
        player = {"rating": rating, "rtt": pings, "attributes": wanted}
        if self._queue.rating_from is not None:
            del player["rating"]
        players = [
            player | {"id": f"p{number}-{seat}", "roles": [role] * self._has_roles}
            for seat, role in enumerate(roles)
        ]
        for mate in players[1:] if "job" in wanted else ():
            mate["attributes"] = wanted | {"job": "scout"}
        return {"id": f"t{number}", "queue": self._name, "players": players}

    def _draw(self, weights: dict):
        return self._rng.choices(list(weights), list(weights.values()))[0]


@dataclass
class Flow:
    """The worker's CPU for each ticket, and the median time from a match's last arrival to the match."""

    cpu_us: float
    matched: float
    delay: float


def steady(url: str, config: Config, rate: float, backlog: int, seconds: float) -> Flow:
    [(name, queue)] = config.queues.items()
    players = Players(name, queue)
    with redis.Redis.from_url(url) as connection:
        connection.flushall()
    with Client(url) as client:
        client.apply(config)
        for age in range(_AGES, 0, -1):
            with Client(url, clock=lambda age=age: time.time() - _OLDEST_SECONDS * age / _AGES) as earlier:
                earlier.submit_many([players.unusable() for _ in range(backlog // _AGES)])
        with programs.worker(url, "default") as pid:
            while not client.status().workers:
                time.sleep(0.05)
            platform = _Platform(client, players)
            platform.feed(rate, _WARM_UP_SECONDS + backlog / 4_000)
            before, platform.matched, platform.delays = cpu_us(pid), 0, []
            tickets = platform.feed(rate, seconds)
            spent = cpu_us(pid) - before
    delay = quantiles(platform.delays, n=2)[0] if len(platform.delays) > 1 else 0
    return Flow(spent / tickets, platform.matched / tickets, delay)


class _Platform:
    """Submits tickets at even intervals, and accepts every ready-check."""

    def __init__(self, client: Client, players: Players) -> None:
        self._client, self._players, self._after = client, players, "0"
        self._sent_at: dict[str, float] = {}
        self.matched, self.delays = 0, []

    def feed(self, rate: float, seconds: float) -> int:
        start, sent = time.monotonic(), 0
        while (elapsed := time.monotonic() - start) < seconds:
            tickets = [self._players.ticket() for _ in range(int(elapsed * rate) + 1 - sent)]
            self._sent_at |= dict.fromkeys([ticket["id"] for ticket in tickets], time.time())
            self._client.submit_many(tickets)
            sent += len(tickets)
            self._client.accept_many(list(self._answers()))
            time.sleep(max(start + sent / rate - time.monotonic(), _SHORTEST_PAUSE_SECONDS))
        return sent

    def _answers(self) -> Iterator[tuple[str, str]]:
        while events := self._client.read_events(self._after):
            self._after = events[-1].id
            for event in [event for event in events if event.type in ("match.proposed", "match.ready")]:
                match = event.data
                if arrivals := [
                    self._sent_at.pop(name) for name in match["ticket_ids"] if name in self._sent_at
                ]:
                    self.matched += len(match["ticket_ids"])
                    self.delays.append(match["created_at"] - max(arrivals))
                for team in match["teams"] if event.type == "match.proposed" else ():
                    yield from [(seat["ticket_id"], seat["id"]) for seat in team["players"]]

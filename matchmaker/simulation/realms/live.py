"""A whole realm on a Redis, driven through the client on a virtual clock."""

import random
from collections.abc import Iterator, Mapping, Sequence

from matchmaker.client import Client
from matchmaker.config import Config
from matchmaker.config.durations import ms
from matchmaker.models.fields import new_id
from matchmaker.models.matches import Match
from matchmaker.models.realm import RuleStatus
from matchmaker.models.tickets import Ticket
from matchmaker.simulation.realms import EPOCH_MS, Adjusted, Happening, Left, Matched


class LiveRealm:
    """`boards` has the ratings that percentiles are taken among. Each run gets a realm of its own."""

    def __init__(self, url: str, config: Config, boards: Mapping[str, Sequence[int]]) -> None:
        self.now_ms, self._last_event = EPOCH_MS, "0"
        self.client = Client(
            url, f"simulation-{new_id()}", clock=lambda: self.now_ms / 1000, rng=random.Random(0), history=""
        )
        self.client.apply(config)
        for board, ratings in boards.items():
            rows = [{"player_id": f"ranked-{n}", "rating": rating} for n, rating in enumerate(ratings)]
            self.client.import_ratings(board, rows)

    def submit(self, ticket: Ticket) -> float | None:
        return self.client.submit(ticket).estimated_wait

    def cancel(self, ticket_id: str) -> None:
        self.client.cancel(ticket_id)

    def finish(self, match_id: str) -> None:
        match = self.client.get_match(match_id)
        if not match.final:
            self.client.report(match_id, [1] * len(match.teams))

    def tick(self) -> Iterator[Happening]:
        while self.client.tick():
            pass
        while events := self.client.read_events(self._last_event):
            self._last_event = events[-1].id
            for event in events:
                if event.type == "match.ready":
                    yield Matched(ms(event.at), Match.model_validate(event.data))
                elif event.type == "queue.adjusted":
                    yield Adjusted(ms(event.at), event.data["queue"], event.data["scale"])
                elif event.type in ("ticket.cancelled", "ticket.expired"):
                    yield Left(ms(event.at), event.data["id"], event.type == "ticket.expired")

    def rule_statuses(self, queue: str) -> dict[str, RuleStatus]:
        return self.client.internal.rule_counts(queue)

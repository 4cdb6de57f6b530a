"""What the callers were told during a run, and what the realm holds after it."""

from dataclasses import dataclass, field
from typing import Any

from matchmaker.errors import MatchmakerError, Unavailable


@dataclass
class Call:
    """`outcome` is the answer or the refusal. After `Unavailable`, the call may or may not have counted."""

    name: str
    args: tuple
    outcome: Any
    repeated: bool = False

    @property
    def acknowledged(self):
        return not isinstance(self.outcome, MatchmakerError)

    @property
    def refused(self):
        """For certain: no try of it can have taken effect."""
        full = "out of memory" in str(self.outcome)
        return not (self.acknowledged or self.repeated) and (
            full or not isinstance(self.outcome, Unavailable)
        )


@dataclass
class History:
    """One realm's. `consumed` is what its consumers were given; `server_calls` is the game server's log.

    `calm` has the spans of time with traffic, and with no fault that could stop a match from starting.
    """

    calls: list = field(default_factory=list)
    consumed: list = field(default_factory=list)
    events: list = field(default_factory=list)
    tickets: dict = field(default_factory=dict)
    matches: dict = field(default_factory=dict)
    ratings: dict = field(default_factory=dict)
    server_calls: list = field(default_factory=list)
    calm: list = field(default_factory=list)
    violations: list = field(default_factory=list)

    def acknowledged(self, *names):
        return [call for call in self.calls if call.acknowledged and call.name in names]

    def of_type(self, event_type):
        return [event.data for event in self.events if event.type == event_type]

    def copy_events(self, client):
        """Add the stream's new events, which a fault may go on to trim."""
        while page := client.read_events(self.events[-1].id if self.events else "0"):
            self.events += page

    def read_realm(self, client, boards):
        self.copy_events(client)
        cursor = "0"
        while cursor:
            cursor, records = client.scan_tickets(cursor)
            self.tickets |= {record.ticket.id: record.state for record in records}
        self.matches = {match.id: match for match in client.list_matches(limit=1_000)}
        # Beyond the latest, those that anything points to.
        named = {event.data["id"] for event in self.events if event.type.startswith("match.")}
        named |= {state.match_id for state in self.tickets.values() if state.match_id}
        self.matches |= {match_id: client.get_match(match_id) for match_id in named - set(self.matches)}
        self.ratings = {
            (board, rating.player_id): rating
            for board in boards
            for rating in client.leaderboard(board, 1_000)
        }
        self.violations = client.check().violations

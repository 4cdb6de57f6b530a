"""What a step can see, and what it has decided."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matchmaker.config import Config
from matchmaker.config.queues import QueueConfig
from matchmaker.config.realm import DeliveryConfig
from matchmaker.errors import NotFound, shorten
from matchmaker.lifecycle.gates import Outcome, gates_of
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.models.matches import Match, TimelineEntry
from matchmaker.models.realm import AuditEntry
from matchmaker.rating.odds import Odds
from matchmaker.rating.skill import Skill

MAX_TIMELINE = 2_000

# A ladder's match has no queue, and a match may outlive the [delivery] under which it was made.
_DEFAULT_QUEUE = QueueConfig()
_DEFAULT_DELIVERY = DeliveryConfig()


class NotLoaded(Exception):
    """The step needs more than the snapshot has. The store loads it and runs the step again."""

    def __init__(self, matches: Iterable[str] = (), ratings: Iterable[tuple[str, str]] = ()) -> None:
        self.matches = list(matches)
        self.ratings = list(ratings)


@dataclass(slots=True)
class UnitOfWork:
    config: Config
    now_ms: int
    # Both raise NotLoaded, and give None for what does not exist.
    load_matches: Callable[[Sequence[str]], list[MatchRecord | None]]
    load_skills: Callable[[str, Sequence[str]], Mapping[str, Skill | None]]

    changed: dict[str, MatchRecord] = field(default_factory=dict)
    events: list[tuple[str, Match | dict[str, Any]]] = field(default_factory=list)
    # Match id, ticket ids, their new status, and a reason, a pause in ms or the match's kind.
    moves: list[tuple[str, Sequence[str], str, str]] = field(default_factory=list)
    skills: dict[tuple[str, str], Skill] = field(default_factory=dict)
    penalties: dict[str, int] = field(default_factory=dict)
    # As `include/offences.lua` takes them.
    offences: list[dict[str, Any]] = field(default_factory=list)
    # Matches to note among their players' recent ones.
    played: list[MatchRecord] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)
    # A placement's gates, as `gates_of` names them, how it went, and the ms of any Retry-After.
    outcomes: list[tuple[str, str, Outcome, int]] = field(default_factory=list)
    # By match, the pool that it no longer takes backfill from.
    former_pools: dict[str, str] = field(default_factory=dict)
    audit: AuditEntry | None = None
    # A private challenge, whose players must hold no ticket.
    seated: Match | None = None

    @property
    def delivery(self) -> DeliveryConfig:
        return self.config.delivery or _DEFAULT_DELIVERY

    def queue(self, record: MatchRecord) -> QueueConfig:
        return self.config.queues.get(record.match.queue, _DEFAULT_QUEUE)

    def odds(self, match: Match) -> Odds:
        queue = self.config.queues.get(match.queue, _DEFAULT_QUEUE)
        return Odds(queue, self.config.ratings.get(match.board or queue.rating or ""))

    def record(self, match_id: str) -> MatchRecord:
        (record,) = self.load_matches([match_id])
        if record is None:
            raise NotFound(
                f"there is no match {shorten(match_id)}; it never was, or retention has removed it"
            )
        return record

    def remember(self, record: MatchRecord) -> None:
        if self.queue(record).remembers_ms and not record.match.private:
            self.played.append(record)

    def touch(self, record: MatchRecord) -> None:
        self.changed[record.match.id] = record

    def placed(self, record: MatchRecord, outcome: Outcome, quiet_ms: int = 0) -> None:
        """Tell the match's gate. A backfill needs no new server, so it says nothing about the fleet."""
        if not record.match.backfill_of:
            self.outcomes.append((*gates_of(self.queue(record), record.match), outcome, quiet_ms))

    def note(self, record: MatchRecord, what: str, player_id: str | None = None, **detail: Any) -> None:
        """Add to the match's timeline."""
        self.touch(record)
        if len(record.match.timeline) < MAX_TIMELINE or record.match.final:
            entry = TimelineEntry(at=self.now_ms / 1000, type=what, player_id=player_id, detail=detail)
            record.match.timeline.append(entry)

    def tell(self, record: MatchRecord, what: str, player_id: str | None = None, **detail: Any) -> None:
        """Add to the timeline, and emit `match.<what>`."""
        self.note(record, what, player_id, **detail)
        self.emit(record, what, **({"player_id": player_id} if player_id else {}), **detail)

    def emit(self, record: MatchRecord, what: str, **data: Any) -> None:
        self.events.append((f"match.{what}", {"id": record.match.id, "queue": record.match.queue, **data}))

    def announce(self, record: MatchRecord) -> None:
        """Emit the whole match under its status."""
        self.note(record, record.match.status)
        self.events.append((f"match.{record.match.status}", record.match))

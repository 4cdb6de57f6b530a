"""Traffic from the history's ended tickets, and how closely its replay agrees with what happened to them."""

import math
import random
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from statistics import quantiles
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from matchmaker.config import Config
from matchmaker.errors import Invalid
from matchmaker.files.tickets import TicketRow
from matchmaker.history.archive import Archive
from matchmaker.history.entries import CONFIGS
from matchmaker.models.tickets import Ticket, TicketRecord
from matchmaker.models.versions import ConfigVersion
from matchmaker.simulation.playback import Fate, play
from matchmaker.simulation.replay import of_rows, searched
from matchmaker.simulation.traffic import MAX_DURATION, MAX_TICKETS, Demand, Traffic
from matchmaker.simulation.variants import Variant

if TYPE_CHECKING:
    from matchmaker.history.tickets import PastTicket

_VERSIONS = TypeAdapter(list[ConfigVersion])
# These say nothing of the players' own patience.
_ENDED_FOR_THEM = ("ticket_ttl", "queue_cleared", "loadout_removed", "restored")
# A replay agrees closely if it is within these of what happened: a share of the wait, or else seconds.
_CLOSE_SHARE, _CLOSE_SECONDS, _CLOSE_MATCHED = 0.15, 2, 0.03


@dataclass(frozen=True)
class Outcome:
    """`matched` is a share of all tickets. The waits are those of the matched ones, in seconds."""

    matched: float
    p50: float | None
    p90: float | None

    @classmethod
    def of(cls, waits: Sequence[float], tickets: int) -> "Outcome":
        if not waits:
            return cls(0, None, None)
        deciles = quantiles([*waits, *waits] if len(waits) == 1 else waits, n=10, method="inclusive")
        return cls(len(waits) / tickets, deciles[4], deciles[8])

    def __str__(self) -> str:
        if self.p50 is None:
            return "none was matched"
        waits = f"half of those within {self.p50:.1f} s and nine in ten within {self.p90:.1f} s"
        return f"{self.matched:.1%} were matched, {waits}"


@dataclass(frozen=True)
class Agreement:
    """Of the replay under configuration `version`, which was in force, with what happened."""

    version: int
    real: Outcome
    replayed: Outcome
    # The share of tickets that were matched in both, or in neither.
    same_ending: float
    close: bool

    def lines(self) -> list[str]:
        verdict = (
            "agrees closely with what happened"
            if self.close
            else "differs from what happened, so trust the differences below more than the figures"
        )
        return [
            f"The replay of the configuration then in force (version {self.version}) {verdict}.",
            f"  Really, {self.real}.",
            f"  In the replay, {self.replayed}.",
            f"  {self.same_ending:.1%} of the tickets were matched in both, or in neither.",
        ]


@dataclass
class Past:
    """`records` has what happened to each of the traffic's arrivals. `problem` is why `then` is unknown."""

    traffic: Traffic
    records: list[TicketRecord]
    then: Variant | None = None
    version: int = 0
    problem: str = ""
    agreement: Agreement | None = None

    def note(self, variant: Variant, fates: Sequence[Fate]) -> None:
        """Saves a run, if this variant is the configuration then in force."""
        if self.then and variant.playable == self.then.playable:
            self.agreement = self._compare(fates)

    def statement(self, tick: float | None) -> list[str]:
        """How far the replay can be trusted."""
        if self.then is None:
            return [f"The replay cannot be compared with what happened, since {self.problem}."]
        self.agreement = self.agreement or self._compare(play(self.then, self.traffic, tick))
        return self.agreement.lines()

    def _compare(self, fates: Sequence[Fate]) -> Agreement:
        pairs = [(one.state, fate) for one, fate in zip(self.records, fates)]
        real = Outcome.of([state.waited for state, _ in pairs if state.status == "matched"], len(pairs))
        replayed = Outcome.of([fate.waited for _, fate in pairs if fate.outcome == "matched"], len(pairs))
        same = sum((state.status == "matched") == (fate.outcome == "matched") for state, fate in pairs)
        close = abs(real.matched - replayed.matched) <= _CLOSE_MATCHED and all(
            math.isclose(one or 0, other or 0, rel_tol=_CLOSE_SHARE, abs_tol=_CLOSE_SECONDS)
            for one, other in ((real.p50, replayed.p50), (real.p90, replayed.p90))
        )
        return Agreement(self.version, real, replayed, same / len(pairs), close)


def recall(archive: Archive, since: float, until: float, demand: Demand, variants: Sequence[Variant]) -> Past:
    first, span = variants[0], f"from {_shown(since)} to {_shown(until)}"
    others: Counter[str] = Counter()

    def wanted(past: "PastTicket") -> bool:
        others[past.record.ticket.queue] += 1
        # The ticket that replaced it has its time of arrival.
        return bool(searched(past.record.ticket, first.queues)) and past.record.state.reason != "replaced"

    found = list(islice(filter(wanted, archive.tickets.between(since, until)), MAX_TICKETS + 1))
    if not found:
        there = f"; it has some for {', '.join(sorted(others))}, so choose with --queue" if others else ""
        raise Invalid(f"the history has no ticket for queue {first.queue_name!r} {span}{there}")
    found.sort(key=lambda past: (past.record.created_at, past.record.arrival))
    records = [past.record for past in found]
    start, end = records[0].created_at, max(one.created_at + one.state.waited for one in records)
    if len(found) > MAX_TICKETS or records[-1].created_at - start >= MAX_DURATION:
        raise Invalid(
            f"{span} is over a week, or {MAX_TICKETS:,} tickets; choose less with --since and --until"
        )

    patience = _patiences(records, demand.random("patience"))
    rows = [
        TicketRow(
            number,
            _as_rated(past),
            past.record.created_at,
            None if demand.patience and not _left(past.record) else patience(past.record),
        )
        for number, past in enumerate(found)
    ]
    # The last tickets get the time that they really had.
    duration = min(math.floor(end - start) + 1, MAX_DURATION)
    traffic = of_rows(rows, "the history", f"the history's, {span},", demand, variants, duration)
    if not demand.patience:
        traffic.notes[:] = [note for note in traffic.notes if not note.startswith("Patience")]
        traffic.notes.append(
            "Patience: who left leaves as soon; the rest are like others who waited as long."
        )
    past = Past(traffic, records[: len(traffic.arrivals)])
    _find_configuration(archive, past, first)
    return past


def _as_rated(past: "PastTicket") -> Ticket:
    """With the ratings that its players had then."""
    players = [
        player.model_copy(update={"rating": round(rating), "mu": mu, "sigma": None if mu is None else sigma})
        for player, (rating, mu, sigma) in zip(past.record.ticket.players, past.skills)
    ]
    return past.record.ticket.model_copy(update={"players": players})


def _left(record: TicketRecord) -> bool:
    return record.state.status != "matched" and record.state.reason not in _ENDED_FOR_THEM


def _patiences(records: Sequence[TicketRecord], rng: random.Random) -> Callable[[TicketRecord], float]:
    """A match hides how long its players would have stayed. Draw that from the Kaplan-Meier estimate."""
    waits = sorted(one.state.waited for one in records)
    leavers = Counter(one.state.waited for one in records if _left(one))
    times, gone = sorted(leavers), [0.0]
    for at in times:
        still_there = len(waits) - bisect_left(waits, at)
        gone.append(1 - (1 - gone[-1]) * (1 - leavers[at] / still_there))

    def patience(record: TicketRecord) -> float:
        if _left(record):
            return record.state.waited
        passed = bisect_right(times, record.state.waited)
        step = bisect_left(gone, rng.uniform(gone[passed], 1), lo=passed + 1)
        return times[step - 1] if step <= len(times) else math.inf

    return patience


def _find_configuration(archive: Archive, past: Past, like: Variant) -> None:
    """The one under which most of the tickets came."""
    index = archive.ledger.values(["history"]).get((CONFIGS, "history")) or "[]"
    versions = _VERSIONS.validate_json(index)[::-1]
    starts = [one.at or 0 for one in versions]
    under = Counter(bisect_right(starts, one.created_at) - 1 for one in past.records)
    ((place, count),) = under.most_common(1)
    if place < 0:
        past.problem = "the history does not have the configuration of that time"
        return
    past.version = versions[place].version
    name = f"history:{past.version}"
    try:
        config = Config.model_validate_json(archive.ledger.values([name]).get((CONFIGS, name), ""))
    except ValidationError as error:
        past.problem = (
            f"version {past.version} of the configuration cannot be played: {Invalid.from_validation(error)}"
        )
        return
    if lacking := sorted(like.queues.keys() - config.queues.keys()):
        past.problem = f"version {past.version} of the configuration had no queue {lacking[0]!r}"
        return
    past.then = Variant(f"version {past.version}", like.queue_name, config, like.beside)
    if count < len(past.records):
        share = 1 - count / len(past.records)
        past.traffic.notes.append(
            f"Configuration: {share:.0%} of the tickets came under other versions than {past.version}."
        )


def _shown(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%d %H:%M UTC")

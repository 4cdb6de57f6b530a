"""How times, counts, waits and teams read in a terminal."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import click

from matchmaker.cli.output import plain
from matchmaker.models.matches import Match, Seat
from matchmaker.models.realm import QueueStatus, Status
from matchmaker.models.servers import Shortage
from matchmaker.models.summaries import outcome_of, place_of
from matchmaker.models.tickets import TicketState
from matchmaker.store.monitoring.vitals import MEANINGS
from matchmaker.store.realm import BehindHistory

_MINUTE = 60
_HOUR = 3_600


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    if seconds < _MINUTE:
        return f"{round(seconds, 1):g} s"
    minutes, rest = divmod(int(seconds), _MINUTE)
    return f"{minutes} min {rest} s" if seconds < _HOUR else "{} h {} min".format(*divmod(minutes, _MINUTE))


def moment(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%d %H:%M:%SZ")


def estimate(seconds: float | None) -> str:
    if seconds is None:
        return "no estimate yet"
    return f"about {duration(seconds)} in all (an estimate from recent waits)"


def compact(value: object) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)


def seat_name(seat: Seat) -> str:
    return seat.id + (" [bot]" if seat.bot else " [guest]" if seat.guest else "")


def line_up(match: Match) -> str:
    teams = (", ".join(f"{seat_name(seat)} ({seat.rating})" for seat in team.players) for team in match.teams)
    return "  vs  ".join(teams)


def with_reason(status: str, reason: str | None) -> str:
    return f"{status} ({reason})" if reason else status


def outcome(ranks: Sequence[int], team: int) -> str:
    word = outcome_of(ranks, team)
    if len(ranks) == 2:
        return word
    place = f"place {place_of(ranks, team)} of {len(ranks)}"
    return "finished" if len(ranks) == 1 else f"{word}, {place}"


def live_matches(status: Status) -> str:
    aborts = f"; {status.aborting:,} ended, and their servers are yet to be told" if status.aborting else ""
    return f"{status.live_matches:,} live, {status.placing - status.aborting:,} waiting for a server{aborts}"


def held_back(shortage: Shortage, now: float) -> str:
    values = "".join(f", {name} {value}" for name, value in shortage.attributes.items())
    return (
        f"{shortage.queue or 'every queue'}{values}, for {duration(now - shortage.since)}, {shortage.message}"
    )


def show_facts(facts: Iterable[tuple[str, object]]) -> None:
    """A label and a value to a line, leaving out those that have none."""
    known = [(label, value) for label, value in facts if value not in (None, "")]
    width = max((len(label) for label, _ in known), default=0)
    for label, value in known:
        click.echo(f"{label:<{width}}  {plain(value)}")


def show_ticket(state: TicketState) -> None:
    show_facts(
        [
            ("Ticket", state.id),
            ("Queue", state.queue),
            ("Status", with_reason(state.status, state.reason)),
            ("Waited", duration(state.waited)),
            ("Expected", estimate(state.estimated_wait) if state.status == "waiting" else None),
            ("Match", state.match_id),
            ("Assignment", compact(state.assignment)),
        ]
    )


def realm_fault(status: Status) -> str | None:
    """What is wrong with the realm as a whole."""
    if status.behind_history and status.redis in ("ok", "empty", "realm_lost"):
        return f"{BehindHistory()}."
    if status.redis == "empty":
        return f"Redis is empty: realm {status.realm} is new, lost, or on another Redis."
    return (
        None if status.redis == "ok" else f"{MEANINGS[status.redis][0].upper()}{MEANINGS[status.redis][1:]}."
    )


def waiting(queue: QueueStatus) -> str:
    players = f" ({counted(queue.waiting_players, 'player')})" * (queue.waiting_players != queue.waiting)
    return f"{queue.waiting:,}{players}"

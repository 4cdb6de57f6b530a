"""What happens to a match when nobody acts in time."""

from matchmaker.config import Config
from matchmaker.config.durations import ms
from matchmaker.config.queues import QueueConfig
from matchmaker.lifecycle import placing, playing, starting
from matchmaker.lifecycle.closing import close
from matchmaker.lifecycle.record import MatchRecord
from matchmaker.lifecycle.unit_of_work import UnitOfWork
from matchmaker.models.matches import MatchStatus


def first_status(config: Config, queue: QueueConfig) -> tuple[MatchStatus, int]:
    """The status of a queue's new matches, and for how many ms they may keep it."""
    if queue.accept_within:
        return "proposed", ms(queue.accept_within)
    if config.delivery:
        return "placing", ms(config.delivery.place_within)
    return "ready", ms(queue.match_ttl)


def next_deadline(work: UnitOfWork, record: MatchRecord) -> tuple[int, str] | None:
    """When, and which."""
    match, books = record.match, record.books
    if match.status == "proposed":
        return ms(match.accept_by or match.created_at), "accept_timeout"
    if match.status == "placing":
        give_up_ms = placing.give_up_at(work, record)
        if books.attempt_until and books.attempt_until < give_up_ms:
            return books.attempt_until, "attempt_timeout"
        return give_up_ms, "place_within"
    if match.status == "ready":
        graces = [
            (ms(seat.reconnect_by), "reconnect_grace")
            for seat in match.seats
            if seat.reconnect_by is not None
        ]
        silent_since_ms = max(ms(match.created_at), books.heard_at)
        return min([(silent_since_ms + ms(work.queue(record).match_ttl), "match_ttl"), *graces])
    return None


def catch_up(work: UnitOfWork, record: MatchRecord) -> None:
    """Apply the last yes and the deadlines that have passed. Every step does so first, and needs no tick."""
    starting.go_on_if_all_accepted(work, record)
    while (deadline := next_deadline(work, record)) and deadline[0] <= work.now_ms:
        at_ms, which = deadline
        if which == "accept_timeout":
            starting.ready_check_lapsed(work, record, at_ms)
        elif which == "attempt_timeout":
            placing.attempt_timed_out(work, record)
        elif which == "place_within":
            placing.ran_out_of_time(work, record)
        elif which == "reconnect_grace":
            gone = [seat for seat in record.match.seats if seat.reconnect_by == at_ms / 1000]
            playing.grace_ran_out(work, record, gone, at_ms)
        elif record.match.backfill_of and _outlasted_by_parent(work, record.match.backfill_of):
            heard(work, record)
        else:
            close(work, record, "void", which, at_ms)


def _outlasted_by_parent(work: UnitOfWork, parent_id: str) -> bool:
    """The server's calls go to the parent, whose end also ends its backfills."""
    (parent,) = work.load_matches([parent_id])
    return parent is not None and not parent.match.final


def heard(work: UnitOfWork, record: MatchRecord) -> None:
    """The game server has called about the match, so the game goes on."""
    if record.match.status == "ready" and record.books.heard_at < work.now_ms:
        record.books.heard_at = work.now_ms
        work.touch(record)

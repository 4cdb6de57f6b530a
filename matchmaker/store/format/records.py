"""The stored form of tickets and ratings. `include/records.lua` has the same layout."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from pydantic_core import from_json

from matchmaker.models.tickets import Ticket, TicketState
from matchmaker.rating.skill import Skill

# Separates the items of a list within a field.
ITEM = "\x1f"
# Starts each filing at the end of a record. Only a ticket with `also` has any.
FILING = "\x1d"
# Starts each role at the end of a rating.
ROLE = "\x1e"

# The fields before `seq`, which change, and hold for all of a ticket's queues.
_HEAD_FIELDS = 9

# Keys are sorted, so that the same content is the same text.
canonical_json = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
).encode


class StoredTicket(NamedTuple):
    """Times are ms, and empty text means none. `CONTRIBUTING.md` describes each field."""

    status: str
    deadline: str
    ended: str
    match: str
    reason: str
    terms: str
    requeues: str
    not_before: str
    watched: str
    seq: str
    created: str
    rating: str
    pool: str
    size: str
    kind: str
    connection: str
    ttl: str
    beat: str
    penalty: str
    skills: str
    players: str
    facts: str
    seat: str
    body: str

    @classmethod
    def parse(cls, record: str) -> "StoredTicket":
        if FILING in record:
            record = record.partition(FILING)[0]
        return tuple.__new__(cls, record.split("\t"))

    @property
    def queue(self) -> str:
        return queue_of(self.pool)

    @property
    def player_ids(self) -> list[str]:
        return self.players.split(ITEM) if self.players else []

    def content(self) -> dict[str, Any]:
        """The caller's own fields, without the ids."""
        return from_json(self.body) if self.body else {"players": [{"rating": int(self.rating)}]}

    def submitted(self, ticket_id: str) -> Ticket:
        content = self.content()
        players = [{"id": name, **own} for name, own in zip(self.player_ids, content["players"])]
        return Ticket.model_validate({"queue": self.queue, **content, "id": ticket_id, "players": players})


def in_each_queue(record: str) -> list[str]:
    """The record as it would be if the ticket stood in each of its queues, its own first."""
    present, *filings = record.split(FILING)
    head, tail = present.split("\t")[:_HEAD_FIELDS], record[len(present) :]
    return ["\t".join([*head, filing]) + tail for filing in filings] or [record]


def in_queue(record: str, queue: str) -> str:
    """The record with the pool and ratings that it has in this queue; unchanged if it has none there."""
    if FILING not in record:
        return record
    return next((one for one in in_each_queue(record) if StoredTicket.parse(one).queue == queue), record)


def edit_filings(record: str, edit: Callable[[StoredTicket], StoredTicket]) -> str:
    """Edits the ticket as it stands, and as it is filed in each of its queues."""
    present = edit(StoredTicket.parse(record))
    filed = [edit(StoredTicket.parse(one)) for one in in_each_queue(record)] if FILING in record else []
    return FILING.join(["\t".join(present), *["\t".join(one[_HEAD_FIELDS:]) for one in filed]])


def queue_of(pool: str) -> str:
    return pool.partition(":")[0]


def id_in(member: str) -> str:
    """A pool's member is `seq size rating id`."""
    return member.split(" ", 3)[3]


def parse_state(ticket_id: str, line: str) -> TicketState:
    """A line of `include/states.lua`."""
    status, queue, match_id, reason, waited, estimate, assignment = line.split("\t")
    return TicketState(
        id=ticket_id,
        queue=queue,
        status=status,
        reason=reason or None,
        match_id=match_id or None,
        assignment=from_json(assignment) if assignment else None,
        waited=int(waited) / 1000,
        estimated_wait=int(estimate) / 1000 if estimate else None,
    )


def board_keys(board: str | None) -> tuple[str, ...]:
    return (f"board:{board}", f"ranks:{board}") if board else ()


def role_tag(role: str) -> str:
    """A role's name in a key or a record, where it must hold no separator."""
    return quote(role, safe="")


def encode_skill(skill: Skill) -> str:
    """The fields after the fifth are written only when one of them is set. Each role's record follows."""
    if skill.roles:
        roles = [
            f"{role_tag(role)}\t{encode_skill(own)}{_encode_seed(own)}" for role, own in skill.roles.items()
        ]
        return ROLE.join([encode_skill(skill._replace(roles=None)), *roles])
    rating, mu, sigma, games, xp, volatility, played_ms, entered_ms, decays, origin_ms, _, _ = skill
    record = f"{rating!r}\t{'' if mu is None else mu}\t{sigma or ''}\t{games}\t{xp}"
    if volatility is None and played_ms is None and entered_ms is None and origin_ms is None:
        return record
    played, entered = "" if played_ms is None else played_ms, "" if entered_ms is None else entered_ms
    return f"{record}\t{volatility or ''}\t{played}\t{entered}\t{decays or ''}\t{origin_ms or ''}"


def _encode_seed(role: Skill) -> str:
    if role.seed is None:
        return ""
    at_ms, shares = role.seed
    return ITEM + " ".join([str(at_ms), *[f"{role_tag(name)}={share!r}" for name, share in shares.items()]])


def _parse_role(record: str) -> Skill:
    own, _, seed = record.partition(ITEM)
    if not seed:
        return parse_skill(own)
    at_ms, *shares = seed.split(" ")
    by_role = {unquote(tag): float(share) for tag, share in (one.split("=") for one in shares)}
    return parse_skill(own)._replace(seed=(int(at_ms), by_role))


def parse_skill(record: str) -> Skill:
    if ROLE in record:
        overall, *roles = record.split(ROLE)
        parts = [role.partition("\t") for role in roles]
        return parse_skill(overall)._replace(roles={unquote(tag): _parse_role(own) for tag, _, own in parts})
    rating, mu, sigma, games, xp, *rest = record.split("\t")
    first = float(rating), float(mu) if mu else None, float(sigma) if sigma else None, int(games), int(xp)
    if not rest:
        return Skill(*first)
    # Format 2 had no origin.
    volatility, played, entered, decays, origin = rest if len(rest) > 4 else (*rest, "")
    return Skill(
        *first,
        float(volatility) if volatility else None,
        int(played) if played else None,
        int(entered) if entered else None,
        int(decays or 0),
        int(origin) if origin else None,
    )


def split_pool(queue: str, split_values: str) -> str:
    """`split_values` is `canonical_json` of the `split_by` attributes, or empty if the queue has none."""
    return f"{queue}:{_digest(split_values)}" if split_values else queue


def joiners_pool(queue: str, match_id: str) -> str:
    """Where the tickets wait that name this match in `join`. `join.lua` knows it by the plus."""
    return f"{queue}:+{_digest(match_id)}"


def is_joiners_pool(pool: str) -> bool:
    return ":+" in pool


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]

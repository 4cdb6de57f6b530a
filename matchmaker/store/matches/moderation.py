"""Finding matches."""

import heapq
from typing import Literal, get_args

from matchmaker.errors import Invalid, shorten
from matchmaker.models.matches import Match, MatchStatus
from matchmaker.store.matches.snapshots import parse_match
from matchmaker.store.paging import page
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

_MATCHES_PER_READ = 200
# Deadlines say little about age, so this many live matches are always read and sorted.
_LIVE_MATCHES_SORTED = 2_000


def list_matches(
    realm: Realm,
    *,
    queue: str | None = None,
    status: MatchStatus | None = None,
    kind: Literal["human", "bot"] | None = None,
    flagged: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> Op[list[Match]]:
    """The latest matches that pass the filters, newest first, live and ended alike."""
    _, last = page(limit, offset)
    if kind not in (None, "human", "bot"):
        raise Invalid(f"kind: must be human or bot, not {shorten(kind)}")
    if status not in (None, *get_args(MatchStatus)):
        raise Invalid(f"status: must be one of {', '.join(get_args(MatchStatus))}, not {shorten(status)}")

    def wanted(match: Match) -> bool:
        return (
            queue in (None, match.queue)
            and status in (None, match.status)
            and kind in (None, "bot" if match.bots else "human")
            and (not flagged or any(entry.type == "flagged" for entry in match.timeline))
        )

    found: dict[str, Match] = {}
    # Neither index is by creation, which would cost every match a third entry: one has the live matches by
    # their next deadline, and the other the ended ones by their end.
    for index, fewest in (("match_deadlines", _LIVE_MATCHES_SORTED), ("ended_matches", 0)):
        start, passed, step = 0, 0, min(max(last + 1, fewest), _MATCHES_PER_READ)
        while passed <= last or start < fewest:
            _, (ids,) = yield from realm.read(("ZREVRANGE", index, start, start + step - 1))
            if not ids:
                break
            _, (records,) = yield from realm.read(("HMGET", "matches", *ids))
            for match in filter(wanted, (parse_match(record).match for record in records if record)):
                found[match.id] = match
                passed += 1
            start, step = start + step, _MATCHES_PER_READ
    latest = heapq.nlargest(
        last + 1, found.values(), key=lambda match: (match.ended_at or match.created_at, match.id)
    )
    return latest[offset:]

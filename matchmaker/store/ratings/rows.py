"""A rating as `include/ratings.lua` stores it, and reading it back."""

from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.format.records import board_keys, encode_skill, parse_skill
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Op, text

ROWS_PER_SCRIPT = 500
ERASED = "\t\t\t"


class Stored(NamedTuple):
    record: str
    skill: Skill


def played_key(board: str) -> str:
    return f"board:{board}:played"


def rating_keys(board: str | None) -> tuple[str, ...]:
    """Those that a script needs in order to store a rating."""
    return (*board_keys(board), played_key(board), f"reviews:{board}") if board else ()


def encode_row(standings: Standings, skill: Skill, now_ms: int) -> str:
    """Whether it is ranked, its next review, its last game unless the record has that, and the record."""
    if standings.counts_absence:
        skill = standings.as_of(skill, now_ms)
        review = standings.next_review_ms(skill, now_ms)
        return f"{'1' * standings.ranked(skill, now_ms)}\t{review or ''}\t\t{encode_skill(skill)}"
    # The first release must be able to read such a board, and its records have no room for times.
    timeless = skill.played_ms is None and skill.entered_ms is None
    record = encode_skill(skill if timeless else Skill(*skill[:6]))
    return f"{'' if standings.provisional(skill) else '1'}\t\t{skill.played_ms or ''}\t{record}"


def read_ratings(realm: Realm, board: str, player_ids: Sequence[str]) -> Op[tuple[int, dict[str, Stored]]]:
    """The time, and the ratings of those who have one."""
    if not player_ids:
        return (yield from realm.read())[0], {}
    now_ms, (records, played) = yield from realm.read(
        ("HMGET", f"board:{board}", *player_ids), ("HMGET", played_key(board), *player_ids)
    )
    return now_ms, {
        name: Stored(record, parse_rating(record, at))
        for name, record, at in zip(player_ids, records, played)
        if record
    }


def scan_records(realm: Realm, board: str, cursor: str) -> Op[tuple[str, dict[str, str]]]:
    """Some of a board, and the cursor for more, which is `0` at the end. A player may come twice."""
    # Not through a script, which would cost Redis several times as much for a page this long.
    key = f"{realm.prefix}board:{board}"
    following, records = yield Call(lambda redis: redis.hscan(key, int(cursor), count=ROWS_PER_SCRIPT))
    return str(following), text(records)


def parse_rating(record: str, played: str | None) -> Skill:
    skill = parse_skill(record)
    return Skill(*skill[:6], int(played), *skill[7:]) if played and skill.played_ms is None else skill

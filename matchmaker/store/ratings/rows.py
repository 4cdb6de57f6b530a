"""A rating as `include/ratings.lua` stores it, and reading it back."""

from collections.abc import Sequence
from typing import NamedTuple

from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.format.migrations import played_key
from matchmaker.store.format.records import board_keys, encode_skill, parse_skill, role_tag
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Call, Op, text

ROWS_PER_SCRIPT = 500
ERASED = "\t\t"


class Stored(NamedTuple):
    record: str
    skill: Skill


def rating_keys(board: str | None) -> tuple[str, ...]:
    """Those that a script needs in order to store a rating."""
    return (*board_keys(board), f"reviews:{board}") if board else ()


def ranks_key(board: str, role: str | None) -> str:
    return f"ranks:{board}" if role is None else f"ranks:{board}:{role_tag(role)}"


def encode_row(standings: Standings, skill: Skill, now_ms: int, roles_owe: bool = False) -> str:
    """Whether it is ranked, and then each of its roles; its next review; and the record."""
    review = None
    if standings.counts_absence:
        skill = standings.as_of(skill, now_ms, roles_owe)
        review = standings.next_review_ms(skill, now_ms)
    elif skill.roles or skill.entered_ms is not None or skill.decays:
        skill = _never_absent(skill)
    ranked = "1" * standings.ranked(skill, now_ms)
    if skill.roles:
        ranked += "".join(["+" if standings.ranked(own, now_ms) else "-" for own in skill.roles.values()])
    return f"{ranked}\t{review or ''}\t{encode_skill(skill)}"


def _never_absent(skill: Skill) -> Skill:
    """If the board ever counts absence again, it starts afresh."""
    if skill.roles:
        skill = skill._replace(roles={role: _never_absent(own) for role, own in skill.roles.items()})
    return skill._replace(entered_ms=None, decays=0)


def read_ratings(realm: Realm, board: str, player_ids: Sequence[str]) -> Op[tuple[int, dict[str, Stored]]]:
    """The time, and the ratings of those who have one."""
    if not player_ids:
        return (yield from realm.read())[0], {}
    keys = [f"board:{board}"] if realm.settings.migrated else [f"board:{board}", played_key(board)]
    now_ms, (records, *unmerged) = yield from realm.read(*[("HMGET", key, *player_ids) for key in keys])
    found = {name: Stored(record, parse_skill(record)) for name, record in zip(player_ids, records) if record}
    for name, at in zip(player_ids, unmerged[0] if unmerged else ()):
        if at and name in found and (stored := found[name]).skill.played_ms is None:
            found[name] = Stored(stored.record, stored.skill._replace(played_ms=int(at)))
    return now_ms, found


def scan_records(realm: Realm, board: str, cursor: str) -> Op[tuple[str, dict[str, str]]]:
    """Some of a board, and the cursor for more, which is `0` at the end. A player may come twice."""
    # Not through a script, which would cost Redis several times as much for a page this long.
    key = f"{realm.prefix}board:{board}"
    following, records = yield Call(lambda redis: redis.hscan(key, int(cursor), count=ROWS_PER_SCRIPT))
    return str(following), text(records)

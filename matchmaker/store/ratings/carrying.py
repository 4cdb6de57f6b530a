"""Copies a board into the next season's while play goes on, with exactly the results before the switch.

While `meta`'s field `carrying:<old>` is `open`, every change to the old board is also listed in the hash
`uncarried:<old>`: the record that was last carried, and the latest. The switch sets the field to `closed`,
which freezes the list. Whoever comes next works it off: the caller, a worker or a reader of the board.
"""

from collections.abc import Mapping

from pydantic_core import to_json

from matchmaker.config.boards import BoardConfig
from matchmaker.errors import Conflict
from matchmaker.models.ratings import Season
from matchmaker.rating.skill import Skill
from matchmaker.rating.standings import Standings
from matchmaker.store.format.records import parse_skill
from matchmaker.store.ledger.rebasing import moved
from matchmaker.store.ratings.rows import ERASED, ROWS_PER_SCRIPT, encode_row, rating_keys, scan_records
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op, pairs

CLOSED = "closed"


class Interrupted(Conflict):
    def __init__(self) -> None:
        super().__init__("another call has taken over the start of this season, or it stalled; call again")


def carry_board(realm: Realm, season: Season, state: str) -> Op[None]:
    """All that comes before the switch. `state` is `open` and a token, by which one call keeps the work."""
    yield from _take_over(realm, season, state)
    cursor = ""
    while cursor != "0":
        cursor, records = yield from scan_records(realm, season.old, cursor or "0")
        yield from _carry_page(realm, season, state, {name: f"\n{one}" for name, one in records.items()})
    _, (owed,) = yield from realm.read(("HLEN", f"uncarried:{season.old}"))
    # Results keep coming, so this only makes the list short.
    for _ in range(0, owed, ROWS_PER_SCRIPT):
        yield from _work_off(realm, season, state)


def go_on(realm: Realm, old: str, stored: str, now_ms: int) -> Op[bool]:
    """A page of what a switch has left, or the end of a copy that was abandoned. False if neither is due."""
    state, _, lapses_ms = stored.partition("\t")
    if state == CLOSED:
        yield from _work_off(realm, realm.settings.seasons[old], state)
    elif int(lapses_ms) <= now_ms:
        yield from _run(realm, old, None, state, gives_up=True)
    else:
        return False
    return True


def finish_carrying(realm: Realm, old: str) -> Op[None]:
    while (yield from realm.read(("HGET", "meta", f"carrying:{old}")))[1][0] == CLOSED:
        yield from _work_off(realm, realm.settings.seasons[old], CLOSED)


@configured
def _take_over(realm: Realm, season: Season, state: str) -> Op[None]:
    # A call that was slower than another must not reopen a season that has started.
    settings = yield from realm.refresh()
    if season.old in settings.seasons:
        raise Interrupted
    yield from _run(realm, season.old, season.new, state, version=settings.version, takes_over=True)


def _work_off(realm: Realm, season: Season, state: str) -> Op[None]:
    _, (flat,) = yield from realm.read(
        ("HRANDFIELD", f"uncarried:{season.old}", ROWS_PER_SCRIPT, "WITHVALUES")
    )
    yield from _carry_page(realm, season, state, pairs(flat))


@configured
def _carry_page(realm: Realm, season: Season, state: str, debts: Mapping[str, str]) -> Op[None]:
    settings = realm.settings
    standings = Standings(settings.for_matches.ratings.get(season.new) or BoardConfig())
    now_ms, (news,) = yield from realm.read(("HMGET", f"board:{season.new}", *(debts or [""])))

    def carried(record: str) -> Skill | None:
        return standings.carried(parse_skill(record), season.mean, season.keep) if record else None

    lines = []
    for (name, debt), was in zip(debts.items(), news):
        base, _, source = debt.partition("\n")
        present = parse_skill(was) if was else None
        if state == CLOSED:
            after = _late(present, carried(base), carried(source), standings)
        else:
            # Whoever has played on the new board keeps what they earned there.
            after = present if present and present.games else carried(source)
        row = "" if after == present else encode_row(standings, after, now_ms) if after else ERASED
        lines.append(f"{name}\n{source}\n{was or ''}\n{row}\n")
    yield from _run(realm, season.old, season.new, state, "".join(lines), settings.version)


def _late(
    present: Skill | None, base: Skill | None, owed: Skill | None, standings: Standings
) -> Skill | None:
    """A player whose rating has moved since the switch gets only the difference."""
    if (present and present.shown()) == (base and base.shown()):
        return owed
    return moved(standings.model, present, base or standings.newcomer, owed) if present and owed else present


def _run(
    realm: Realm,
    old: str,
    new: str | None,
    state: str,
    lines: str = "",
    version: bytes | None = None,
    **how: bool,
) -> Op[None]:
    options = {"old": old, "state": state, **how} | ({"new": new} if new else {})
    keys = (f"board:{old}", f"uncarried:{old}", *rating_keys(new))
    _, answer = yield from realm.run("carry", to_json(options), lines, keys=keys, version=version)
    if answer == "stale" and new and state != CLOSED:
        raise Interrupted

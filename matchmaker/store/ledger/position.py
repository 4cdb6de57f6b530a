"""Where Redis stands against the ledger.

`meta` has the last entry that the ledger is known to have taken from this Redis. The journal's entries have
the numbers that follow. A Redis that has neither the ledger's last entry nor any after it has lost something.
"""

from typing import Literal, NamedTuple

from matchmaker.history.entries import BOARD, Head, Position, mark_of
from matchmaker.models.fields import new_id
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

SETTINGS_ONLY = "0\nsettings\n"


class Standing(NamedTuple):
    # `ahead`: Redis has what the ledger lacks, and the journal does not hold it.
    verdict: Literal["level", "behind", "ahead"]
    # Redis's position as it is stored; empty if it has none.
    stored: str


def standing(realm: Realm, head: Head, earlier: str) -> Op[Standing]:
    """`earlier` is Redis's position from before `head` was read. Workers may have gone on since."""
    last = head.position
    _, (stored, entry, lineage, detached_ms) = yield from realm.run("ledger_locate", str(last.number))
    if not stored:
        went_on_alone = detached_ms and lineage == head.lineage and int(detached_ms) >= head.at_ms
        return Standing("ahead" if went_on_alone or not last.number else "behind", stored)
    position = Position.parse(stored)
    if position.number > last.number:
        return Standing("ahead" if Position.parse(earlier).number > last.number else "level", stored)
    mark = mark_of(entry) if entry else position.mark if position.number == last.number else None
    return Standing("level" if mark == last.mark else "behind", stored)


def start_ledger(realm: Realm, head: Head, stored: str) -> Op[None]:
    """Begin a starting record, which the workers then make a page at a time."""
    yield from realm.refresh()
    places = everything(realm, head.position)
    yield from realm.run("ledger_open", stored, str(head.position), places, new_id())


def everything(realm: Realm, after: Position) -> str:
    """For `ledger_record.lua`. A board that is added later starts empty, and so needs no record."""
    boards = [BOARD + name for name in realm.settings.for_matches.ratings]
    return SETTINGS_ONLY + "".join(
        f"{place}\n" for place in (*boards, "notes", "audit", f"end {after.number}")
    )

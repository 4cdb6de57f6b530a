"""The ledger's last values, as `restore_page.lua` takes them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from matchmaker.config.boards import BoardConfig
from matchmaker.config.durations import ms
from matchmaker.errors import Unavailable
from matchmaker.history.entries import AUDIT, BOARD, NOTES, Value
from matchmaker.rating.standings import Standings
from matchmaker.store.format.records import parse_skill
from matchmaker.store.ratings.rows import ERASED, ROWS_PER_SCRIPT, encode_row, rating_keys
from matchmaker.store.realm import Realm
from matchmaker.store.redis.requests import Op

PER_QUERY = 10_000
AUDIT_PER_PAGE = 50


class Line(NamedTuple):
    place: str
    name: str
    text: str


def pages(realm: Realm, values: Sequence[Value]) -> Op[list[tuple[int, list[Line]]]]:
    """The lines for each script, and the number of the last entry that it completes."""
    now_ms, _ = yield from realm.read()
    settings, boards = realm.settings, {}
    for place in {value.place for value in values if value.place.startswith(BOARD)}:
        name = place.removeprefix(BOARD)
        # A season's final standings stay as they were.
        at_ms = ms(settings.seasons[name].started_at) if name in settings.seasons else now_ms
        boards[place] = Standings(settings.for_matches.ratings.get(name) or BoardConfig()), at_ms
    made: list[tuple[int, list[Line]]] = []
    lines: list[Line] = []
    for number, of_entry in groupby(values, attrgetter("number")):
        for _, place, name, value in of_entry:
            if place in boards:
                lines.append(Line(place, name, _row(value, *boards[place])))
            elif place.startswith(NOTES):
                lines.append(Line(place, name, value))
        if len(lines) >= ROWS_PER_SCRIPT or number == values[-1].number:
            made.append((number, lines))
            lines = []
    return made


def _row(record: str, standings: Standings, at_ms: int) -> str:
    if not record:
        return ERASED
    skill = parse_skill(record)
    # Decay that fell due meanwhile is still owed, so the row is as of just before it.
    if standings.board.decay and standings.decayed(skill, at_ms) != skill:
        at_ms = (standings.next_review_ms(skill, at_ms) or at_ms) - 1
    return encode_row(standings, skill, at_ms)


def of_audit(trail: Iterable[tuple[str, str]]) -> list[Line]:
    return [Line(AUDIT, entry_id, text) for entry_id, text in trail]


def write(realm: Realm, progress: str, following: str, lines: Sequence[Line]) -> Op[str]:
    """Returns `following`, which is then the stored progress."""
    places = {line.place for line in lines if line.place.startswith(BOARD)}
    keys = [key for place in sorted(places) for key in rating_keys(place.removeprefix(BOARD))]
    packed = "".join([f"{place}\n{name}\n{text}\n" for place, name, text in lines])
    if (yield from realm.run("restore_page", progress, following, packed, keys=keys))[1] == "stale":
        raise Unavailable("Redis has lost a part of the restore itself; try again, and it goes on from there")
    return following

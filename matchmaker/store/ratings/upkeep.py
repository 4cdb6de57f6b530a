"""What time and new settings do to a board: inactivity, decay, and building its sorted sets again."""

from collections.abc import Iterable, Sequence

from matchmaker.rating.results import audited
from matchmaker.rating.standings import Standings
from matchmaker.store.audit.trail import audit_entry
from matchmaker.store.ratings.carrying import go_on
from matchmaker.store.ratings.rows import ERASED, ROWS_PER_SCRIPT, encode_row, read_ratings, scan_records
from matchmaker.store.ratings.updates import Write, write_ratings
from matchmaker.store.realm import Realm, Settings, configured
from matchmaker.store.redis.requests import Op

_LOOK_EVERY_MS = 1_000
# A reader does this much itself, so that it need not wait for a worker. The ticks do the rest.
_PAGES_PER_READ = 20


def tend_boards(realm: Realm, now_ms: int) -> Op[bool]:
    """A tick's share of the upkeep. Says whether there was any."""
    if abs(now_ms - realm.settings.boards_idle_ms) < _LOOK_EVERY_MS:
        return False
    busy = yield from _tend(realm, realm.settings.config.ratings)
    if not busy:
        realm.settings.boards_idle_ms = now_ms
    return busy


def catch_up(realm: Realm, board: str) -> Op[None]:
    for _ in range(_PAGES_PER_READ):
        if not (yield from _tend(realm, [board])):
            return


@configured
def _tend(realm: Realm, boards: Iterable[str]) -> Op[bool]:
    """One page of work, on the first of these boards that has any."""
    settings = realm.settings
    names = [name for name in boards if name in settings.config.ratings]
    # A reader comes here too, and must not start a migration.
    if not settings.migrated or not names:
        return False
    olds = list({*names, *[season.old for season in settings.seasons.values() if season.new in names]})
    now_ms, (carries, cursors, *earliest) = yield from realm.read(
        ("HMGET", "meta", *[f"carrying:{name}" for name in olds]),
        ("HMGET", "meta", *[f"reindex:{name}" for name in names]),
        *[("ZRANGE", f"reviews:{name}", 0, 0) for name in names],
        version=settings.version,
    )
    for name, carry in zip(olds, carries):
        if carry and (yield from go_on(realm, name, carry, now_ms)):
            return True
    for name, cursor, first in zip(names, cursors, earliest):
        if cursor:
            following, records = yield from scan_records(realm, name, cursor)
            yield from _review(realm, settings, name, list(records), (cursor, following))
            return True
        # A season's final standings stay as they were.
        if first and name not in settings.seasons:
            due = ("ZRANGEBYSCORE", f"reviews:{name}", "-inf", now_ms, "LIMIT", 0, ROWS_PER_SCRIPT)
            _, (player_ids,) = yield from realm.read(due)
            if player_ids:
                yield from _review(realm, settings, name, player_ids, None)
                return True
    return False


def _review(
    realm: Realm, settings: Settings, board: str, player_ids: Sequence[str], cursor: tuple[str, str] | None
) -> Op[None]:
    """Store these players again, as of now. New settings take no points for the time before them."""
    standings = Standings(settings.config.ratings[board])
    now_ms, found = yield from read_ratings(realm, board, player_ids)
    writes, changes = [Write(name, "", ERASED) for name in player_ids if name not in found], []
    for name, (record, skill) in found.items():
        after = skill if cursor else standings.decayed(skill, now_ms)
        writes.append(Write(name, record, encode_row(standings, after, now_ms)))
        if after != skill:
            changes += audited(standings, name, skill, after)
    audit = changes and audit_entry("decay", board, "matchmaker", "absence", board=board, changes=changes)
    yield from write_ratings(realm, settings.version, board, writes, audit=audit, cursor=cursor)

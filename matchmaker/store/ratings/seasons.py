"""Starting a season: a board is carried over into another, and its queues follow."""

from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter

from matchmaker.config import Config
from matchmaker.config.ladders import LadderConfig
from matchmaker.config.queues import QueueConfig
from matchmaker.errors import Conflict, Invalid
from matchmaker.models.fields import NAME, TEXT, checked, new_id
from matchmaker.models.ratings import Season
from matchmaker.store.configuration.applying import switch_season
from matchmaker.store.format.migrations import migrate
from matchmaker.store.history.access import refuse_if_behind
from matchmaker.store.ratings.boards import open_board
from matchmaker.store.ratings.carrying import carry_board, finish_carrying
from matchmaker.store.ratings.editing import configured_board
from matchmaker.store.ratings.rows import scan_records
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Confirm, Op

_KEEP = TypeAdapter(Annotated[float, Field(strict=True, ge=0, le=1)])
_Rated = TypeVar("_Rated", QueueConfig, LadderConfig)


def start_season(
    realm: Realm, old: str, new: str, keep: float = 0.5, *, by: str = "", reason: str = ""
) -> Op[Season]:
    """Carry board `old` over into `new`, and point its queues and ladders there.

    Each player keeps the share `keep` of their distance from the mean. Play goes on meanwhile. If the call is
    cut short, make it again; once the season has started, a repeat changes nothing.
    """
    keep, by, reason = checked(_KEEP, keep, "keep"), checked(TEXT, by, "by"), checked(TEXT, reason, "reason")
    if checked(NAME, old, "old") == checked(NAME, new, "new"):
        raise Invalid("new: a season needs a board of its own; add one to the configuration")
    yield from refuse_if_behind(realm)
    standings = yield from open_board(realm, old)
    season = Season(old=old, new=new, keep=keep, mean=0, players=0, queues=[], ladders=[])
    # A dry run, so that whatever would stop the switch is found before anything is copied.
    if (yield from _switch(realm, season, by, reason, "")):
        yield from migrate(realm)
        for earlier in list(realm.settings.seasons):
            yield from finish_carrying(realm, earlier)
        season.players, total = yield from _sum(realm, old)
        season.mean = total / season.players if season.players else standings.newcomer.rating
        carrying = f"open {new_id()}"
        yield from carry_board(realm, season, carrying)
        yield from _switch(realm, season, by, reason, carrying)
    yield from finish_carrying(realm, old)
    yield Confirm()
    return realm.settings.seasons[old]


@configured
def _switch(realm: Realm, season: Season, by: str, reason: str, carrying: str) -> Op[bool]:
    """False if the season has started already. Without the state of a finished copy, it is a dry run."""
    settings, old, new = (yield from realm.refresh()), season.old, season.new
    if old in settings.seasons and settings.seasons[old].new == new:
        return False
    for name in (old, new):
        if name in settings.seasons:
            raise Conflict(
                f"the season on board {name!r} has ended; {settings.seasons[name].new!r} followed it"
            )
    configured_board(realm, new)
    queues, ladders = _repointed(settings.config.queues, season), _repointed(settings.config.ladders, season)
    season.queues, season.ladders = list(queues), list(ladders)
    config: Config = settings.config.model_copy(
        update={"queues": settings.config.queues | queues, "ladders": settings.config.ladders | ladders}
    )
    yield from switch_season(realm, settings, config, season, by, reason, carrying)
    return True


def _repointed(tables: dict[str, _Rated], season: Season) -> dict[str, _Rated]:
    return {
        name: table.model_copy(update={"rating": season.new})
        for name, table in tables.items()
        if table.rating == season.old
    }


def _sum(realm: Realm, board: str) -> Op[tuple[int, float]]:
    """How many players the board has, and their ratings' total."""
    cursor, total, seen = "", 0.0, set[int]()
    while cursor != "0":
        cursor, records = yield from scan_records(realm, board, cursor or "0")
        total += sum(
            [float(row.partition("\t")[0]) for name, row in records.items() if hash(name) not in seen]
        )
        seen.update(map(hash, records))
    return len(seen), total

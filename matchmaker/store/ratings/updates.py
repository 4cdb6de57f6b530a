"""The call to `rate.lua`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic_core import to_json

from matchmaker.models.fields import new_id
from matchmaker.store.ratings.rows import rating_keys
from matchmaker.store.realm import Realm, Stale
from matchmaker.store.redis.requests import Op


class Write(NamedTuple):
    player_id: str
    # The record that `row` was worked out from; empty if there was none.
    was: str
    row: str


def write_ratings(
    realm: Realm, version: bytes, board: str, writes: Iterable[Write], event: str | None = None, **more: Any
) -> Op[None]:
    """Raises `Stale` if the settings have changed, or if a rating has and this `adds` or has an `audit`."""
    lines = [f"{player_id}\n{was}\n{row}\n" for player_id, was, row in writes]
    options = {"board": board, "token": new_id(), **{name: value for name, value in more.items() if value}}
    if event:
        options["event"] = event, to_json({"board": board, "players": len(lines)}).decode()
    _, answer = yield from realm.run(
        "rate", to_json(options), "".join(lines), keys=rating_keys(board), version=version
    )
    if answer == "stale":
        raise Stale

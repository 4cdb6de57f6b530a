"""Several live matches, a queue's own penalties and a bot's seat, in a real browser."""

from tests.builders import match_of, settle, solo
from tests.dashboard.pages import CONFIG, MARKUP, go, shows


def test_a_match_shows_what_it_offers_and_a_player_every_match_and_lock_out(visit, client, redis_url):
    own = {"team_size": 2, "bots_after": 0, "backfill": True, "penalties": {"leave": [60]}}
    client.apply(CONFIG | {"queues": CONFIG["queues"] | {"own": own}})
    client.submit(solo("ann", queue="own", allow_bots=True))
    settle(client)
    match = client.set_backfill(
        match_of(client, "ann").id, True, attributes={"map": MARKUP}, replace_bots=True
    )
    client.submit_many([solo(name, queue="own") for name in ("bob", "cy")])
    settle(client)
    client.eliminate(match.id, "cy")
    client.leave(match.id, "bob")
    others = [client.create_match("q", [["bob"], [rival]]).id for rival in "xy"]
    page = visit(redis_url)
    go(page, f"match={match.id}")
    shows(page, "#details", MARKUP, "open, with the bots' seats", "in a bot's seat", "eliminated")
    go(page, "player=bob")
    shows(page, "#details", "Locked out of own until", *[f"In match {one[:8]}" for one in others])

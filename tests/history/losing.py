"""Ways for Redis to lose data, and what must be the same afterwards."""

import redis

from tests.builders import settle


def snapshot(url):
    with redis.Redis.from_url(url) as connection:
        return {key: connection.dump(key) for key in connection.scan_iter()}


def go_back(url, to=None):
    """To a snapshot, or to nothing."""
    with redis.Redis.from_url(url) as connection:
        pipeline = connection.pipeline().flushall()
        for key, dumped in (to or {}).items():
            pipeline.restore(key, 0, dumped)
        pipeline.execute()


def lasting(client, *players):
    """All that must outlive Redis, as a user can read it."""
    settle(client)
    config = client.get_config()
    return {
        "config": config,
        "versions": client.config_history(),
        "states": {queue.name: queue.state for queue in client.status().queues},
        "boards": {board: client.leaderboard(board, limit=1000) for board in config.ratings},
        "ratings": [client.get_rating(board, name) for board in config.ratings for name in players],
        "penalties": [
            client.get_player(name).model_dump(include={"offences", "locked_until", "penalties"})
            for name in players
        ],
        "audit": client.audit_trail(limit=1000),
    }

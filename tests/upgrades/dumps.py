"""A realm as JSON that any server can load, and what its client says of it."""

import json

from pydantic_core import to_jsonable_python

from tests.builders import events


def dump(connection):
    """`connection` decodes its replies."""
    readers = {
        "hash": lambda key: dict(sorted(connection.hgetall(key).items())),
        "list": lambda key: connection.lrange(key, 0, -1),
        "set": lambda key: sorted(connection.smembers(key)),
        "zset": lambda key: dict(connection.zrange(key, 0, -1, withscores=True)),
        "stream": connection.xrange,
    }
    kinds = {key: connection.type(key) for key in sorted(connection.scan_iter())}
    return {key: {kind: readers[kind](key)} for key, kind in kinds.items()}


def load(connection, keys):
    for key, stored in keys.items():
        match stored:
            case {"hash": fields}:
                connection.hset(key, mapping=fields)
            case {"list": items}:
                connection.rpush(key, *items)
            case {"set": members}:
                connection.sadd(key, *members)
            case {"zset": scores}:
                connection.zadd(key, scores)
            case {"stream": entries}:
                for entry_id, fields in entries:
                    connection.xadd(key, fields, id=entry_id)


def view(client):
    """Everything that a user can read."""
    config, cursor, tickets = client.get_config(), "0", {}
    while cursor:
        cursor, page = client.scan_tickets(cursor)
        tickets |= {record.ticket.id: record for record in page}
    matches = {match.id: match for match in client.list_matches(limit=1_000)}
    names = {player.id for record in tickets.values() for player in record.ticket.players} | {"l1", "friend1"}
    players = {name: client.get_player(name) for name in names}
    seen = {
        "config": config,
        "tickets": tickets,
        "matches": matches,
        "players": {
            name: [player.ticket and player.ticket.id, player.match and player.match.id, player.ladder]
            for name, player in players.items()
        },
        "boards": {name: client.leaderboard(name) for name in config.ratings},
        "ladders": {name: client.ladder(name).state() for name in config.ladders},
        "lobbies": client.list_lobbies(),
        "roles": {
            name: client.leaderboard(name, role="tank") for name, one in config.ratings.items() if one.by_role
        },
        "audit": client.audit_trail(),
        "events": [[event.id, event.type] for event in events(client)],
        "queues": client.status().queues,
    }
    return json.loads(json.dumps(to_jsonable_python(seen), sort_keys=True))


def differences(old, new, path="realm"):
    """Where `new` lacks or changes something of `old`. It may have more."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            line for key in old for line in differences(old[key], new.get(key, "absent"), f"{path}.{key}")
        ]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [line for n, pair in enumerate(zip(old, new)) for line in differences(*pair, f"{path}[{n}]")]
    return [] if old == new else [f"{path}: was {old!r}, is {new!r}"]


def losses(realm, client):
    """What the client does not show of a dump. A key that its configuration left out has today's default."""
    stored = json.loads(realm["keys"]["mm:{default}:meta"]["hash"]["config"])
    then = json.loads(json.dumps(realm["view"]), object_hook=_renamed)
    return differences(then | {"config": stored}, view(client))


def _renamed(fields):
    """A result's changes, under the names that they have had since 0.3.0."""
    old = ("mu", "sigma", "deviation", "volatility") if {"before", "after", "xp"} <= fields.keys() else ()
    return {f"{name}_change" if name in old else name: value for name, value in fields.items()}

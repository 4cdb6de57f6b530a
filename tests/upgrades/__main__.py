"""`python -m tests.upgrades` dumps a realm in the present format. Run it before a new format is released."""

import json
from pathlib import Path

import redis

from matchmaker.store.format.versions import FORMAT
from tests.servers import Server
from tests.upgrades.dumps import dump, view
from tests.upgrades.history import play
from tests.upgrades.second_format import play_on
from tests.upgrades.third_format import play_further

stored = Path(__file__).with_name(f"format-{FORMAT}.json")
with Server() as server, redis.Redis.from_url(server.url, decode_responses=True) as connection:
    client, clock, token = play(connection)
    play_on(client)
    play_further(client)
    realm = {"now": clock.now, "token": token, "keys": dump(connection), "view": view(client)}
parts = [f'"{name}": {json.dumps(realm[name])}' for name in ("now", "token")]
for name in ("keys", "view"):
    rows = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in realm[name].items())
    parts.append(f'"{name}": {{\n{rows}\n}}')
stored.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")

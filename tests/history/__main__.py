"""Writes the dumps of the present revision, if it has none: `python -m tests.history`."""

import json
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from matchmaker import Client
from matchmaker.history.database import REVISION
from matchmaker.history.tables import metadata
from tests.builders import Clock
from tests.history.playing import CONFIG, MODELS, outlive_retention, play, sql, start
from tests.history.postgres import Postgres, programs
from tests.servers import Server

DUMPS = Path(__file__).parent / "dumps"
# Those whose values both databases give alike.
_COMPARED = (str, int, float)


def live(redis_url, url):
    clock = Clock()
    with Client(redis_url, clock=clock, history=url) as client:
        client.apply(CONFIG)
        played = [play(client, clock, "Zoë", "bob", queue=board) for board in MODELS]
        client.invalidate(played[0].id, "mod", "win trading")
        clock.advance(1)
        teams = start(client, "Zoë", "a", "b", "c", queue="teams")
        client.leave(teams.id, "a")
        start(client, "d", queue="teams")
        client.flag(teams.id, "Zoë", "speed", {"limit": 1.5})
        client.report(teams.id, [1, 2])
        client.erase_player("b")
        outlive_retention(client, clock)
        parts = {"matches", "rating_history", "ratings", "tickets", "audit"}
        export = client.export_player("Zoë").model_dump(mode="json", include=parts)
    queries = {}
    for table in metadata.tables.values():
        names = ", ".join(c.name for c in table.c if c.type.python_type in _COMPARED and c.name != "document")
        query = f"SELECT {names} FROM {table.name} ORDER BY {', '.join(table.primary_key.columns.keys())}"
        queries[query] = sql(url, query)
    return {"export": export, "queries": queries, "standing_results": len(MODELS)}


def main():
    if (DUMPS / f"{REVISION}.json").exists():
        return
    with Server() as server, Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
        url = postgres.new_database()
        pinned = live(server.url, url)
        dump = subprocess.check_output([programs() / "pg_dump", "--inserts", "--no-owner", url], text=True)
        lines = [line for line in dump.splitlines() if line and not line.startswith(("--", "SET ", "\\"))]
        (DUMPS / f"{REVISION}.postgresql.sql").write_text("\n".join(lines) + "\n", "utf-8")

        # The same rows, under SQLite's own schema.
        copy = f"sqlite:///{folder}/history.db"
        source, target = (Client(server.url, history=one)._subject.history._database for one in (url, copy))
        with source.connection() as reading, target.writing() as writing:
            for table in metadata.tables.values():
                writing.execute(table.insert(), reading.execute(table.select()).mappings().all())
        statements = [*sqlite3.connect(f"{folder}/history.db").iterdump()][1:-1]
        (DUMPS / f"{REVISION}.sqlite.sql").write_text("\n".join(statements) + "\n", "utf-8")
    (DUMPS / f"{REVISION}.json").write_text(json.dumps(pinned, ensure_ascii=False) + "\n", "utf-8")


main()

"""A database that any release wrote opens whole. Never edit or remove a dump; add one for a new revision."""

import json
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from matchmaker import Unavailable
from matchmaker.history.database import REVISION, VERSION_TABLE
from matchmaker.history.tables import metadata
from tests.builders import settle
from tests.history.playing import play, sql, tables
from tests.upgrades.dumps import differences

DUMPS = Path(__file__).parent / "dumps"
REVISIONS = sorted(path.stem for path in DUMPS.glob("*.json"))


def load(history, revision):
    dump = (DUMPS / f"{revision}.{history.partition(':')[0]}.sql").read_text("utf-8")
    for statement in dump.split(";\n")[:-1]:
        sql(history, statement.replace(":", r"\:"))


def with_todays_names(fields):
    """A result's changes to these numbers once had the numbers' own names."""
    renamed = ("mu", "sigma", "deviation", "volatility") if "after" in fields and "xp" in fields else ()
    return {f"{name}_change" if name in renamed else name: value for name, value in fields.items()}


def departures(client):
    """How the database differs from tables.py."""
    with client._subject.history._database.writing() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        return compare_metadata(context, metadata)


def test_the_migrations_give_the_tables_that_the_code_uses(client):
    assert departures(client) == []
    assert REVISION in REVISIONS, "add dumps of the new revision"


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_stored_history_opens_whole_and_goes_on(client, clock, history, revision):
    load(history, revision)
    pinned = json.loads((DUMPS / f"{revision}.json").read_text("utf-8"), object_hook=with_todays_names)
    assert departures(client) == []
    # Analysts' queries name these columns.
    for query, rows in pinned["queries"].items():
        assert [list(row) for row in sql(history, query)] == rows
    # From revision 2, this brings the realm back into Redis.
    settle(client)
    export = client.export_player("Zoë").model_dump(mode="json")
    assert differences(pinned["export"], {part: export[part] for part in pinned["export"]}) == []

    clock.advance(10_000)
    match = play(client, clock, "Zoë", "bob")
    settle(client)
    assert client.match_history("Zoë")[0] == match
    assert len(client.invalidate_player("Zoë", "mod", "aimbot").match_ids) == pinned["standing_results"] + 1
    assert client.erase_player("Zoë").matches == len(export["matches"]) + 1


def test_a_newer_schema_is_refused_and_left_alone(client, history):
    sql(history, f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)")
    sql(history, f"INSERT INTO {VERSION_TABLE} VALUES ('999')")
    with pytest.raises(Unavailable, match="schema 999, newer than this release's"):
        client.match_history("ann")
    assert sql(history, f"SELECT * FROM {VERSION_TABLE}") == [("999",)]


def test_reading_leaves_an_empty_or_older_database_as_it_is(client, history):
    assert (client.match_history("Zoë"), tables(history)) == ([], {})
    load(history, "1")
    before = tables(history)
    assert client.match_history("Zoë")
    assert client.rating_history("elo", "Zoë")
    assert client.export_player("Zoë").matches
    assert client.check().violations == []
    assert tables(history) == before

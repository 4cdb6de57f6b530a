"""PostgreSQL as it is really deployed: behind a pooler, on several hosts, and with other defaults."""

import psycopg
import pytest
from sqlalchemy import literal, select

from matchmaker import Invalid, Unavailable
from matchmaker.history.database import Database
from matchmaker.history.postgres import with_hosts_in_query
from tests.servers import free_port


def asked(url, statement):
    database = Database(url)
    try:
        with database.writing() as connection:
            for _ in range(10):
                connection.execute(select(literal(1)))
            return connection.exec_driver_sql(statement).scalar()
    finally:
        database.close()


@pytest.mark.parametrize("query", ["", "?prepare_threshold=None", "?prepare_threshold=5"])
def test_no_statement_is_prepared_on_the_server(postgres, query):
    assert asked(postgres.new_database() + query, "SELECT count(*) FROM pg_prepared_statements") == 0


def test_a_parameter_that_libpq_lacks_is_refused_by_name():
    with pytest.raises(Invalid, match="no connection parameter 'autocommit'"):
        Database("postgresql://127.0.0.1/db?autocommit=true")


@pytest.mark.parametrize("query", ["", "?application_name=mm"])
def test_a_url_may_name_several_hosts(postgres, query):
    url = postgres.new_database().replace("@", f"@127.0.0.1:{free_port()},")
    assert asked(url + query, "SELECT inet_server_port()") == postgres.port


def test_hosts_may_be_ipv6_or_lack_a_port_and_a_password_may_have_a_comma():
    assert with_hosts_in_query("postgres://u:a,b@[::1]:1,b/db") == (
        "postgres://u:a,b@/db?host=%3A%3A1%2Cb&port=1%2C5432&"
    )
    assert with_hosts_in_query("postgres://u:a,b@host/db") == "postgres://u:a,b@host/db"


def test_transactions_are_read_committed_whatever_the_default(postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        name = connection.info.dbname
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'serializable'")
    assert asked(url, "SHOW transaction_isolation") == "read committed"


def test_a_database_that_cannot_hold_every_name_is_refused_at_the_start(postgres):
    with pytest.raises(Unavailable, match="encoding LATIN1"):
        asked(postgres.new_database("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"), "SELECT 1")
    plain = postgres.new_database("ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0")
    assert asked(plain, "SELECT '🎮'") == "🎮"

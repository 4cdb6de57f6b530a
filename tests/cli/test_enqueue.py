from pathlib import Path

import pytest

from matchmaker import Client, Config, Unavailable
from tests.builders import events, settle, solo

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))


def test_negative_ratings_are_arguments_and_one_queue_needs_no_name(client, run):
    run("enqueue ann -45")
    (state,) = run("enqueue --id -7 bob -40 --json").rows
    assert state["id"] == "-7"
    assert {seat.rating for seat in client.get_match(state["match_id"]).seats} == {-45, -40}


def test_also_searches_further_queues_and_is_listed_once(client, run):
    level = {"level": {"kind": "spread", "attribute": "level", "max": 2}}
    client.apply({"queues": {"q": {}, "b": {"rules": level}, "c": {"team_size": 2}}})
    run("enqueue ann 1 --id t --queue q --also b --also c --attribute level=3")
    assert [row["ticket"]["also"] for row in run("tickets --json").rows] == [["b", "c"]]
    assert "1 ticket waiting." in run("tickets").stdout
    assert "1 ticket waiting." in run("tickets --queue c").stdout
    assert "3 more players" in run("explain t").stdout
    run("enqueue bob 1 --queue b --attribute level=4")
    settle(client)
    assert [(row["status"], row["queue"]) for row in run("ticket t --json").rows] == [("matched", "b")]


def test_options_fill_in_the_ticket(client, run):
    client.apply({"queues": {"q": {"team_size": 2, "roles": {"tank": 1, "healer": 1}}}})
    run(
        "enqueue ann 10 --with bob=20 --role tank --rtt eu=30 --block eve --max-gap 0 --allow-bots"
        " --attribute map=a --attribute map=b --attribute version=1"
    )
    (record,) = client.list_tickets("q")
    assert record.ticket.model_dump(exclude_defaults=True, exclude={"id", "queue"}) == {
        "players": [
            {"id": "ann", "rating": 10, "rtt": {"eu": 30}, "roles": ["tank"], "blocked": ["eve"]},
            {"id": "bob", "rating": 20, "rtt": {"eu": 30}},
        ],
        "attributes": {"map": ["a", "b"], "version": "1"},
        "max_gap": 0,
        "allow_bots": True,
    }


@pytest.mark.parametrize(
    "arguments",
    [
        *[f"ann {rating}" for rating in ("NaN", "1.5", "true", "1000000001", "-inf", "9" * 5000)],
        "'' 1",
        f"{'x' * 5000} 1",
        "ann 1 --queue nope",
        "ann 1 --rtt eu",
        "ann 1 --rtt eu=nan",
        "--random 5 --max-gap -1",
        "--file missing.csv",
    ],
    ids=lambda arguments: arguments[:20],
)
def test_bad_input_gets_one_line_and_changes_nothing(client, run, arguments):
    (line,) = run(f"enqueue {arguments}", 1).output.splitlines()
    assert line.startswith("error: invalid: ")
    assert len(line) < 200
    assert len(events(client)) == 1


@pytest.mark.parametrize("arguments", ["", "--rnadom 5", "ann 1 --random 2", "--file f --guest"])
def test_wrong_usage_exits_with_2(run, arguments):
    assert run(f"enqueue {arguments}", 2).stderr.startswith("error: usage: ")


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_random_tickets_fit_any_queue(redis_url, run, path):
    client = Client(redis_url)
    client.apply(config := Config.load(path))
    for name in config.queues:
        assert run(f"enqueue --random 20 --yes --queue {name} --json").rows[0]["enqueued"] == 20


def test_random_tickets_match_under_roles_ping_and_attributes(client, run):
    rules = {"team_size": 2, "roles": {"a": 1, "b": 1}, "max_rtt": 5, "split_by": ["v"], "overlap": ["map"]}
    client.apply({"queues": {"q": rules}})
    run("enqueue --random 40 --seed 1 --yes")
    settle(client)
    players = [name for match in client.list_matches() for name in match.player_ids]
    assert len(players) >= 20
    assert all(name.startswith("test-") for name in players)


@pytest.mark.parametrize("last", ["bob,1.5,q", "bob,1,nope"])
def test_a_bad_file_enqueues_nothing(client, run, last):
    rows = "".join(f"p{n},{n},q\n" for n in range(300))
    error = run("enqueue --file -", 1, f"player,rating,queue\n{rows}{last}\n").stderr
    assert "line 302" in error
    assert "nothing was enqueued" in error
    assert len(events(client)) == 1


def test_a_refused_row_is_named_and_the_rest_go_on(client, run):
    client.submit(solo("bob", 900))
    result = run("enqueue --file -", 1, "player,rating\nann,1\nbob,2\ncat,3\n")
    assert result.stderr.startswith("error: already_queued: standard input, line 3: ")
    assert "Enqueued 2 of 3 tickets; 1 match made" in result.stdout


@pytest.mark.parametrize(
    ("failure", "code"), [(Unavailable("away"), "unavailable"), (KeyboardInterrupt, "interrupted")]
)
def test_a_run_that_is_cut_short_accounts_for_every_ticket(client, run, monkeypatch, failure, code):
    submit_many = Client.submit_many

    def only_once(self, tickets):
        if client.status().queues[0].waiting:
            raise failure
        return submit_many(self, tickets)

    monkeypatch.setattr(Client, "submit_many", only_once)
    result = run("enqueue --file -", 1, "player,rating\n" + "".join(f"p{n},{n * 20}\n" for n in range(250)))
    assert result.stdout.splitlines() == [
        "Enqueued 100 of 250 tickets; 0 matches made on arrival.",
        "Sent with no answer, so perhaps enqueued: lines 102 to 201.",
        "Not sent: the last 50 tickets.",
    ]
    assert result.stderr.startswith(f"error: {code}: ")

"""Making and changing a match from the command."""

from tests.builders import settle


def test_a_rated_private_match_with_a_knock_out(client, run):
    (made,) = run("match create ann,bob cy --rated --id final --attribute map=dust --json").rows
    assert (made["rated"], made["player_ids"], made["attributes"]) == (
        True,
        ["ann", "bob", "cy"],
        {"map": "dust"},
    )
    assert "eliminated" in run("match eliminate final bob").stdout
    assert "final in q" in run("player show ann").stdout


def test_a_friend_joins_in_a_bots_seat(client, run):
    client.apply({"queues": {"q": {"team_size": 2, "bots_after": 0, "rating_from": False}}})
    run("enqueue ann --allow-bots --no-fill")
    settle(client)
    match = client.get_player("ann").match
    assert match.bots == 2
    assert "bots give way" in run(f"match backfill {match.id} --replace-bots --attribute map=nuke").stdout
    run(f"enqueue bob --join {match.id} --team {next(t.name for t in match.teams if t.players[0].bot)}")
    settle(client)
    assert "for a bot" in run(f"match show {match.id}").stdout


def test_a_file_can_ask_for_no_strangers(client, run):
    client.apply({"queues": {"q": {"team_size": 2}}})
    run("enqueue --file -", stdin="player,rating,No Fill,coin\nann,1,yes,7\n")
    (record,) = client.list_tickets("q")
    assert (record.ticket.no_fill, record.ticket.attributes) == (True, {"coin": "7"})

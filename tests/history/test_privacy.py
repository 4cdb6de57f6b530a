"""Export and erasure of a player who has been everywhere."""

import pytest

from matchmaker import Client, Conflict
from tests.builders import settle, solo
from tests.history.playing import CONFIG, MODELS, keys, outlive_retention, play, start, tables, win

# Lua and Python spell this differently in JSON.
GONE = 'zoë/"Quux"'


@pytest.fixture
def lived(client, clock):
    """The player has a past in the history, and a present in Redis. Returns their live match."""
    for board in MODELS:
        old = play(client, clock, GONE, "ann", queue=board)
    client.invalidate(old.id, "mod", f"{GONE} cheated")
    for rival in ("x", "y"):
        client.report(client.create_match("elo", [[GONE], [rival]], match_id="cup").id, [1, 2])
        outlive_retention(client, clock)
    queues = {n: CONFIG["queues"][n] | {"while_playing": "allow"} for n in ("elo", "teams", "checked")}
    client.apply(CONFIG | {"ratings": {"elo": {}}, "queues": queues})

    ladder = client.ladder("aim")
    ladder.join(GONE), ladder.join("bob")
    ladder.report(ladder.advance().round, GONE)
    ladder.leave(GONE)
    client.decline(start(client, GONE, "cy", queue="checked").ticket_ids[0], GONE)
    client.pardon(GONE, "mod", "appeal")

    party = [
        {"id": GONE, "attributes": {"mail": "Quux@example.com"}},
        {"id": "di", "attributes": {"own": "di's"}},
    ]
    client.submit({"queue": "teams", "players": party})
    live = start(client, "ed", "flo", queue="teams")
    client.assign(live.id, {"tokens": {GONE: 1, "di": 2}})
    client.flag(live.id, GONE, "aimbot", {"note": "Quux's mouse"})
    client.disconnect(live.id, GONE)
    client.submit({"queue": "elo", "players": [{"id": "gus", "blocked": [GONE]}]})
    client.submit({"queue": "elo", "players": [{"id": GONE}], "connection_id": "Quux-phone"})
    return live


def test_an_export_has_all_of_theirs_and_nothing_private_of_others(client, lived):
    export = client.export_player(GONE)
    assert set(export.ratings) == set(MODELS)
    assert len(export.matches) == 8
    # Only the history still has the first three.
    assert len(export.tickets) == 6
    assert [entry.action for entry in export.audit] == ["invalidate", "pardon"]
    assert len(export.rating_history) == 5
    assert "joins teams" in export.notes
    assert export.state.match.id == lived.id
    assert "Quux@example.com" in export.model_dump_json()
    assert "di's" not in export.model_dump_json()
    nobody = client.export_player("zo")
    assert (nobody.ratings, nobody.matches, nobody.tickets, nobody.audit, nobody.notes) == (
        {},
        [],
        [],
        [],
        {},
    )


def test_an_erased_player_is_nowhere_and_others_records_are_whole(client, clock, lived, redis_url, history):
    anns, trail = client.match_history("ann"), client.audit_trail()
    theirs = client.get_rating("elo", GONE).rating
    erasure = client.erase_player(GONE)
    assert (sorted(erasure.boards), erasure.matches) == (sorted(MODELS), 7)

    def traces():
        unpacked = [client.get_match(match.id) for match in client.list_matches(limit=100)]
        stored = keys(redis_url) | tables(history) | {"unpacked": unpacked}
        return {name for name, content in stored.items() if "Quux" in str(content)}

    assert traces() == {"events"}
    for was, now in zip(anns, client.match_history("ann"), strict=True):
        assert now.player_ids == [erasure.placeholder, "ann"]
        assert [made.after for made in now.result.changes] == [made.after for made in was.result.changes]
    assert [entry.id for entry in client.audit_trail()[: len(trail)]] == [entry.id for entry in trail]
    assert client.audit_trail()[-1].action == "erase_player"
    assert client.get_player("di").match.assignment == {"tokens": {erasure.placeholder: 1, "di": 2}}
    assert client.get_player("gus").ticket.status == "waiting"

    # The live match is rated as if they were still there, and puts nobody back on the board.
    changes = {made.player_id: made for made in win(client, lived, "ed").result.changes}
    assert changes[erasure.placeholder].before == theirs
    client.invalidate(anns[-1].id, "mod", "late")
    assert not [one for one in client.leaderboard("elo") if one.player_id in (GONE, erasure.placeholder)]
    outlive_retention(client, clock)
    assert traces() == {"events"}
    assert client.erase_player(GONE).matches == 0


@pytest.mark.parametrize("name", ["Quux", GONE])
def test_operators_cancels_and_voids_are_exported_and_erased(client, clock, name):
    client.submit({"queue": "elo", "id": f"ticket-{name}", "players": [{"id": name}]})
    client.submit({"queue": "teams", "id": name, "players": [{"id": "namesake"}]})
    client.cancel(f"ticket-{name}", by="kim", reason=f"{name} asked")
    client.cancel(name, by="kim")
    client.submit({"queue": "teams", "id": "party", "players": [{"id": name}, {"id": "di"}]})
    client.cancel("party", by="kim")
    client.void(start(client, name, "ann").id, f"{name} crashed it", by="kim")
    outlive_retention(client, clock)

    assert [entry.action for entry in client.export_player(name).audit] == ["cancel", "cancel", "void"]
    placeholder = client.erase_player(name).placeholder
    own, namesakes, partys, void, _ = client.audit_trail()
    assert (own.subject, own.reason) == (placeholder, f"{placeholder} asked")
    assert namesakes.subject == name
    assert (partys.subject, partys.details["players"]) == ("party", [placeholder, "di"])
    assert void.reason == f"{placeholder} crashed it"


def test_a_long_audit_trail_keeps_its_ids_and_order(realm, clock):
    client = realm({"ratings": {"elo": {}}}, rating="elo")
    for number in range(60):
        client.invalidate(
            play(client, clock, "ann", "bo" if number % 20 else "b", queue="q").id, "mod", "why"
        )
    before = client.audit_trail()
    placeholder = client.erase_player("b").placeholder
    for entry in before:
        for made in entry.changes:
            made["player_id"] = placeholder if made["player_id"] == "b" else made["player_id"]
    assert client.audit_trail()[:60] == before


def test_a_player_whose_match_is_being_placed_is_left_as_they_are(redis_url, clock):
    client = Client(redis_url, clock=clock)
    client.apply(CONFIG | {"delivery": {}})
    match = start(client, "ann", "bob")
    with pytest.raises(Conflict, match="being placed"):
        client.erase_player("ann")
    client.assign(match.id, {})
    settle(client)
    assert client.erase_player("ann").matches == 1


def test_a_ticket_that_is_named_after_the_player_leaves_no_trace(redis_url, clock):
    client = Client(redis_url, clock=clock)
    client.apply({"queues": {"q": {"window": 0}}})
    client.submit_many([solo("Quux"), solo("ann")])
    for number in range(600):
        client.cancel(f"later-{number}")
    client.erase_player("Quux")
    assert [name for name, content in keys(redis_url).items() if "Quux" in content] == ["events"]
    clock.advance(10_000)
    settle(client)
    assert "tickets" not in keys(redis_url)


def test_a_live_match_with_an_erased_player_still_takes_backfill(realm):
    rules = {"levels": {"kind": "spread", "attribute": "level", "max": 5}}
    client = realm(team_size=2, backfill=True, max_rtt=80, rules=rules)

    def join(name):
        client.submit(
            {
                "queue": "q",
                "players": [{"id": name, "rating": 1, "rtt": {"eu": 9}, "attributes": {"level": 3}}],
            }
        )
        settle(client)

    for name in "abcd":
        join(name)
    match = client.get_player("a").match
    placeholder = client.erase_player("a").placeholder
    client.leave(match.id, "b")
    join("e")
    assert client.get_player("e").match.player_ids == [placeholder, "b", "c", "d", "e"]


def test_their_id_goes_from_the_reasons_for_what_was_done_to_others(client, clock, redis_url, history):
    boosted = play(client, clock, "ann", "bob")
    client.invalidate(boosted.id, "mod", f"boosted by {GONE}.")
    void = client.void(start(client, "ann", "bob").id, f"{GONE} took the server down", by="kim")
    client.adjust_rating("elo", "bob", 5, by="mod", reason=f"lost to a smurf ({GONE})")
    client.apply(CONFIG | {"retention": 900}, by="kim", reason=f"after {GONE}'s flood")
    outlive_retention(client, clock)

    name = client.erase_player(GONE).placeholder
    reasons = [entry.reason for entry in client.audit_trail()]
    assert reasons[:3] == [f"boosted by {name}.", f"{name} took the server down", f"lost to a smurf ({name})"]
    assert client.config_history()[0].reason == f"after {name}'s flood"
    assert client.get_match(void.id).reason == f"{name} took the server down"
    assert client.get_match(boosted.id).result.invalidated
    stored = keys(redis_url) | tables(history)
    assert {key for key, content in stored.items() if "Quux" in str(content)} == {"events"}


def test_an_id_that_only_contains_theirs_stays_in_a_reason(realm):
    client = realm({"ratings": {"elo": {}}}, rating="elo")
    others = "joanna, ann_2, ann-marie, mary.ann and Ann"
    client.import_ratings("elo", [{"player_id": "bob", "rating": 1500}])
    client.adjust_rating("elo", "bob", 5, by="mod", reason=f"{others}; ann/bob")
    client.adjust_rating("elo", "bob", 5, by="mod", reason=others)
    erasure = client.erase_player("ann")
    assert [entry.reason for entry in client.audit_trail()[1:3]] == [
        f"{others}; {erasure.placeholder}/bob",
        others,
    ]
    assert erasure.audit_entries == 1

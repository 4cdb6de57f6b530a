import random

from tests.lobbies.builders import gather


def ids(lobbies):
    return [lobby.id for lobby in lobbies]


def test_only_public_lobbies_with_room_are_listed(realm, clock):
    client = realm()
    client.create_lobby("private")
    lobby = client.create_lobby("ann", max_players=2, public=True)
    for change, listed in [
        (lambda: None, True),
        (lambda: client.join_lobby(lobby.code, "bob"), False),
        (lambda: client.update_lobby(lobby.id, max_players=3), True),
        (lambda: client.update_lobby(lobby.id, locked=True), False),
        (lambda: client.update_lobby(lobby.id, locked=False), True),
        (lambda: client.update_lobby(lobby.id, public=False), False),
        (lambda: client.update_lobby(lobby.id, public=True), True),
        (lambda: clock.advance(86_400), False),
    ]:
        change()
        assert ids(client.list_lobbies()) == [lobby.id] * listed


def test_any_filter_pages_through_the_lobbies_that_have_its_attributes(realm, clock):
    client, rng, made = realm(), random.Random(5), {}

    def some():
        values = {"mode": ["coop", "pvp"], "level": [1, 2], "map": ["a b", "a=b", "é"]}
        return {name: rng.choice(own) for name, own in values.items() if rng.random() < 0.7}

    for number in range(60):
        clock.advance(0.001)
        lobby = client.create_lobby(f"p{number}", public=True, attributes=some())
        if number % 3 == 0:
            lobby = client.update_lobby(lobby.id, attributes=some())
        made[lobby.id] = lobby.attributes
    for _ in range(20):
        wanted, found = some(), []
        while page := client.list_lobbies(wanted, limit=7, after=found[-1] if found else None):
            found += ids(page)
        assert found == [name for name, attributes in made.items() if wanted.items() <= attributes.items()]


def test_a_number_is_found_by_its_text_and_a_page_goes_on_after_a_closed_lobby(realm, clock):
    client = realm()
    first = client.create_lobby("ann", public=True, attributes={"level": 3.0})
    clock.advance(1)
    second = client.create_lobby("bob", public=True, attributes={"level": 3, "maps": ["a"]})
    assert ids(client.list_lobbies({"level": "3"})) == [first.id, second.id]
    client.close_lobby(first.id)
    assert ids(client.list_lobbies({"level": 3}, after=first.id)) == [second.id]


def test_a_listing_has_nothing_private(realm):
    client = realm(teams=1, team_size=1)
    lobby = gather(client, "ann", public=True)
    client.assign(client.queue_lobby(lobby.id, "q").match_id, {"password": "hunter2"})
    (listed,) = client.list_lobbies()
    assert (listed.status, listed.members[0].player) == ("playing", None)
    assert "hunter2" not in listed.model_dump_json()

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis

from matchmaker import AsyncClient, Client, Conflict, Invalid, NotFound, Player, RateLimited
from tests.builders import events, settle, solo
from tests.lobbies.builders import gather, names, player


@pytest.mark.parametrize(
    "typed",
    [
        str.lower,
        lambda code: f" {code[:4]}-{code[4:]}\n",
        " ".join,
        lambda code: "".join(chr(ord(letter) + 0xFEE0) for letter in code),
    ],
)
def test_a_code_is_read_as_people_type_it(realm, typed):
    client = realm()
    lobby = client.create_lobby("ann")
    assert names(client.join_lobby(typed(lobby.code), "bob")) == ["ann", "bob"]


def test_codes_have_no_vowel_and_nothing_that_is_misread(realm):
    client = realm()
    codes = {client.create_lobby(f"p{n}").code for n in range(40)}
    assert len(codes) == 40
    assert set("".join(codes)).isdisjoint("AEIOUY01L")


def test_after_five_wrong_codes_even_the_right_one_waits_a_minute(realm, clock):
    client = realm()
    lobby = client.create_lobby("ann")
    for code in ("BBBBBBBB", "BBBBBBBB", "", "é", lobby.id):
        with pytest.raises(NotFound):
            client.join_lobby(code, "eve")
        clock.advance(1)
    with pytest.raises(RateLimited) as refusal:
        client.join_lobby(lobby.code, "eve")
    assert refusal.value.retry_after == 55
    client.join_lobby(lobby.code, "bob")
    clock.advance(55)
    assert names(client.join_lobby(lobby.code, "eve")) == ["ann", "bob", "eve"]


def test_the_longest_member_leads_and_the_last_closes_the_lobby(realm):
    client = realm()
    lobby = gather(client, "cy", "zed", "ann")
    assert client.leave_lobby(lobby.id, "cy").leader == "zed"
    assert client.update_lobby(lobby.id, leader="ann", caller="zed").leader == "ann"
    assert client.leave_lobby(lobby.id, "ann").leader == "zed"
    for _ in range(2):
        closed = client.leave_lobby(lobby.id, "zed")
        assert (closed.status, closed.leader, closed.members) == ("closed", None, [])
    with pytest.raises(NotFound):
        client.get_lobby(lobby.id)
    with pytest.raises(NotFound):
        client.join_lobby(lobby.code, "bob")


def test_each_change_has_one_event_and_its_repeat_none(realm):
    client = realm()
    lobby = client.create_lobby("ann", key="k")
    for _ in range(2):
        assert client.create_lobby("ann", key="k").id == lobby.id
    for call in (
        lambda: client.join_lobby(lobby.code, "bob"),
        lambda: client.set_ready(lobby.id, "bob"),
        lambda: client.update_member(lobby.id, "bob", roles=["tank"], team="blue"),
        lambda: client.update_lobby(lobby.id, locked=True),
        lambda: client.update_lobby(lobby.id, leader="bob", caller="ann"),
        lambda: client.remove_member(lobby.id, "ann", ban=True, caller="bob"),
        lambda: client.close_lobby(lobby.id, by="olga"),
    ):
        assert call() == call()
    told = [event for event in events(client) if event.type.startswith("lobby.")]
    kinds = "created joined member_changed member_changed changed changed left closed"
    assert [event.type.removeprefix("lobby.") for event in told] == kinds.split()
    assert lobby.code not in str(told)


def test_a_key_is_for_one_content(realm):
    client = realm()
    client.create_lobby("ann", key="k")
    with pytest.raises(Conflict, match="other content"):
        client.create_lobby("bob", key="k")


def test_a_player_is_in_one_lobby_at_a_time(realm):
    client = realm()
    first, second = client.create_lobby("ann"), client.create_lobby("bob")
    for call in (lambda: client.create_lobby("ann"), lambda: client.join_lobby(second.code, "ann")):
        with pytest.raises(Conflict, match=first.id):
            call()
    assert client.get_player("ann").lobby_id == first.id
    client.leave_lobby(first.id, "ann")
    assert client.get_player("ann").lobby_id is None
    assert names(client.join_lobby(second.code, "ann")) == ["bob", "ann"]


def test_a_lock_a_ban_and_a_block_keep_players_out_in_the_same_words(realm):
    client = realm()
    lobby = gather(client, player("ann", blocked=["eve"]), "bob", "cy")
    client.remove_member(lobby.id, "bob", ban=True)
    client.remove_member(lobby.id, "cy")
    for name in ("eve", "bob"):
        with pytest.raises(Conflict, match="locked"):
            client.join_lobby(lobby.code, name)
    client.join_lobby(lobby.code, "cy")
    client.update_lobby(lobby.id, locked=True)
    with pytest.raises(Conflict, match="locked"):
        client.join_lobby(lobby.code, "dee")
    assert names(client.join_lobby(lobby.code, "cy")) == ["ann", "cy"]
    client.update_lobby(lobby.id, locked=False)
    assert names(client.join_lobby(lobby.code, "dee")) == ["ann", "cy", "dee"]


def test_only_the_leader_leads(realm):
    client = realm(team_size=2)
    lobby = gather(client, "ann", "bob")
    for call in (
        lambda: client.remove_member(lobby.id, "ann", caller="bob"),
        lambda: client.update_lobby(lobby.id, leader="bob", caller="bob"),
        lambda: client.queue_lobby(lobby.id, "q", caller="bob"),
        lambda: client.start_lobby(lobby.id, "q", caller="bob"),
    ):
        with pytest.raises(Conflict, match="does not lead"):
            call()
    assert client.get_lobby(lobby.id) == lobby


def test_joining_again_renews_only_what_it_gives(realm):
    client = realm()
    lobby = client.create_lobby(player("ann", roles=["tank"], rtt={"eu": 90}))
    (ann,) = client.join_lobby(lobby.code, Player(id="ann", rtt={"eu": 20})).members
    assert (ann.roles, ann.player.rating, ann.player.rtt) == (["tank"], 1500, {"eu": 20})


@pytest.mark.parametrize(
    "call",
    [
        lambda client, lobby: client.create_lobby("a\nb"),
        lambda client, lobby: client.create_lobby(Player(id="x").model_copy(update={"id": "a\tb"})),
        lambda client, lobby: client.create_lobby("x", max_players=0),
        lambda client, lobby: client.create_lobby("x", public="yes"),
        lambda client, lobby: client.create_lobby("x", attributes={"a": None}),
        lambda client, lobby: client.create_lobby("x", attributes={"a": []}),
        lambda client, lobby: client.create_lobby("x", public=True, attributes=dict.fromkeys("abcdefghi", 1)),
        lambda client, lobby: client.join_lobby(12345678, "x"),
        lambda client, lobby: client.join_lobby(lobby.code, {"id": "x", "attributes": {"a": "x" * 70_000}}),
        lambda client, lobby: client.set_ready(lobby.id, "bob", None),
        lambda client, lobby: client.update_member(lobby.id, "bob", roles="tank"),
        lambda client, lobby: client.update_lobby(lobby.id, max_players=1),
        lambda client, lobby: client.queue_lobby(lobby.id, "nowhere"),
        lambda client, lobby: client.queue_lobby(lobby.id, "q"),
        lambda client, lobby: client.queue_lobby(lobby.id, "q", regoin="eu"),
        lambda client, lobby: client.queue_lobby(lobby.id, "q", players=[]),
        lambda client, lobby: client.start_lobby(lobby.id, "nowhere"),
        lambda client, lobby: client.start_lobby(lobby.id, "q", backfill=True),
        lambda client, lobby: client.list_lobbies({"map": ["a"]}),
        lambda client, lobby: client.list_lobbies(limit=0),
        lambda client, lobby: client.get_lobby(None),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(realm, call):
    client = realm()
    lobby, before = gather(client, "ann", "bob"), events(client)
    with pytest.raises(Invalid):
        call(client, lobby)
    assert (client.get_lobby(lobby.id), events(client)) == (lobby, before)


def test_silent_members_expire_tick_or_no_tick(realm, clock):
    client = realm({"lobbies": {"member_ttl": 30}})
    lobby = gather(client, "ann", "bob")
    clock.advance(29)
    client.heartbeat_lobby(lobby.id, "bob")
    clock.advance(1)
    assert (names(now := client.get_lobby(lobby.id)), now.leader) == (["bob"], "bob")
    with pytest.raises(NotFound):
        client.heartbeat_lobby(lobby.id, "ann")
    client.create_lobby("ann")
    assert [event.data["reason"] for event in events(client, "lobby.left")] == ["idle"]


def test_a_lobby_in_which_nothing_changes_closes_despite_heartbeats(realm, clock):
    client = realm({"lobbies": {"member_ttl": 30, "idle_ttl": 50}})
    lobby = client.create_lobby("ann")
    for _ in range(2):
        clock.advance(20)
        client.heartbeat_lobby(lobby.id, "ann")
        settle(client)
    clock.advance(10)
    settle(client)
    assert [event.data for event in events(client, "lobby.closed")] == [{"id": lobby.id, "reason": "idle"}]


def test_lobbies_leave_nothing_behind(realm, redis, clock):
    client = realm(team_size=2)
    client.queue_lobby(gather(client, "ann", "bob", public=True, attributes={"a": 1}, key="k").id, "q")
    client.leave_lobby(client.create_lobby("cy").id, "cy")
    with pytest.raises(NotFound):
        client.join_lobby("WRONG", "eve")
    clock.advance(86_400)
    settle(client)
    assert redis.keys("*lobb*") + redis.keys("*note*") == []


def test_of_all_who_take_the_last_place_at_once_one_gets_it(redis_url):
    clients = [Client(redis_url) for _ in range(8)]
    clients[0].apply({"queues": {"q": {}}})
    gun = threading.Barrier(len(clients))

    def join(client, code, name):
        gun.wait()
        try:
            return names(client.join_lobby(code, name))[-1] == name
        except Conflict as refusal:
            return "full" in str(refusal) and "full"

    with ThreadPoolExecutor(len(clients)) as pool:
        for game in range(10):
            code = clients[0].create_lobby(f"host-{game}", max_players=2).code
            answers = list(pool.map(join, clients, [code] * 8, [f"p{game}-{n}" for n in range(8)]))
            assert (answers.count(True), answers.count("full")) == (1, 7)
    assert clients[0].check().violations == []


def test_simultaneous_calls_share_scripts_and_each_gets_its_own_answer(redis_url):
    async def rush():
        async with AsyncClient(redis_url) as client:
            await client.create_lobby("elsewhere")
            lobby = await client.create_lobby("host", max_players=41)
            comers = [*(f"p{n}" for n in range(20)), "elsewhere", *(f"p{n}" for n in range(20, 45))]
            joins = await asyncio.gather(
                *[client.join_lobby(lobby.code, p) for p in comers], return_exceptions=True
            )
            refused = {name: str(one) for name, one in zip(comers, joins) if isinstance(one, Conflict)}
            del refused["elsewhere"]
            assert ["full" in why for why in refused.values()] == [True] * 5

            before = server.info("commandstats")["cmdstat_evalsha"]["calls"]
            members = names(await client.get_lobby(lobby.id))
            await asyncio.gather(*[client.set_ready(lobby.id, name) for name in members])
            assert server.info("commandstats")["cmdstat_evalsha"]["calls"] - before < 20
            assert [one.ready for one in (await client.get_lobby(lobby.id)).members] == [True] * 41
            assert (await client.check()).violations == []

    with Redis.from_url(redis_url) as server:
        asyncio.run(rush())


def test_export_has_their_lobby_and_erasure_takes_them_out_of_every_one(realm, redis):
    client = realm(team_size=2)
    own = gather(client, player("annabel", attributes={"clan": "x"}), player("bob", blocked=["zed"]))
    other = gather(client, player("cy", blocked=["annabel"]), attributes={"host": "annabel"})
    client.remove_member(other.id, "annabel", ban=True)
    ticket = client.queue_lobby(own.id, "q")
    client.submit(solo("dee"))
    with pytest.raises(NotFound):
        client.join_lobby("WRONG", "annabel")

    export = client.export_player("annabel")
    assert [one.player and one.player.attributes for one in export.lobby.members] == [{"clan": "x"}, None]
    assert "codes" in export.notes
    client.erase_player("annabel")
    assert (names(client.get_lobby(own.id)), client.get_ticket(ticket.id).status) == (["bob"], "cancelled")
    stored = [redis.hgetall(f"mm:{{default}}:{key}") for key in ("lobbies", "lobby_names", "notes")]
    assert "annabel" not in str(stored)


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        (lambda redis, key: redis.hdel(key + "lobby_names", "player\tann"), "lacks the name 'player ann'"),
        (lambda redis, key: redis.delete(key + "lobbies"), "still has the name"),
        (lambda redis, key: redis.zpopmin(key + "lobby_listing"), "wrongly listed"),
        (lambda redis, key: redis.zadd(key + "lobby_listing", {"x gone": 0}), "wrongly listed"),
        (lambda redis, key: redis.delete(key + "lobby_deadlines"), "no deadline"),
    ],
)
def test_check_finds_a_damaged_lobby(redis, damage, found):
    client = Client(redis)
    client.apply({"queues": {"q": {}}})
    client.create_lobby("ann", public=True)
    damage(redis, "mm:{default}:")
    assert found in " ".join(client.check().violations)

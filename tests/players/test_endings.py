"""How a match can end, as docs/results.md has it: who is rated, and who has offended."""

import random

import pytest

from matchmaker import Conflict, Invalid, LockedOut
from tests.builders import events, match_of, settle, solo

GRACE = 30
TOP = {"ratings": {"r": {}}, "penalties": {"leave": [300]}}
SHAPES = [(2, 1), (2, 2), (2, 5), (3, 2), (4, 1)]
on_real_redis = pytest.mark.parametrize("redis", ["real"], indirect=True)


class Game:
    """One match of new players, who are named by team and seat: `a1` is on the first team."""

    def __init__(self, client, clock, tag=""):
        self.client, self.clock = client, clock
        ids = [f"{tag}p{n}" for n in range(client.get_config().queues["q"].match_size)]
        client.submit_many([solo(name, None) for name in ids])
        settle(client)
        self.id = match_of(client, ids[0]).id
        teams = zip("abcdef", self.match.teams)
        self.ids = {f"{team}{n}": seat.id for team, one in teams for n, seat in enumerate(one.players, 1)}
        self.tokens = {}

    @property
    def match(self):
        return self.client.get_match(self.id)

    def play(self, script):
        for step in script.split(","):
            verb, *words = step.split()
            if verb == "begin":
                self.client.begin_play(self.id)
            elif verb == "wait":
                self.clock.advance(float(words[0]))
            elif verb == "report":
                self.client.report(self.id, [int(rank) for rank in words])
            else:
                for name in words:
                    self._act(verb, name)
                    self.clock.advance(0.002)
        return self

    def _act(self, verb, name):
        if verb == "drop":
            self.tokens[name] = self.client.disconnect(self.id, self.ids[name])
        elif verb == "back":
            self.client.reconnect(self.tokens.pop(name))
        else:
            getattr(self.client, verb)(self.id, self.ids[name])

    def moved(self, sign):
        self.client.get_match(self.id)
        ratings = {name: self.client.get_rating("r", one).rating for name, one in self.ids.items()}
        return {name for name, rating in ratings.items() if (rating - 1500) * sign > 0}

    def offenders(self):
        return {name for name, one in self.ids.items() if self.client.get_player(one).offences}


# Players a team, what happens, how it ends, who gains, who loses, and who has offended.
TABLE = [
    (1, "begin, leave a1", "finished forfeit", "b1", "a1", "a1"),
    (1, "begin, drop a1, wait 30", "finished forfeit", "b1", "a1", "a1"),
    (1, "begin, drop a1, wait 29, back a1, report 1 2", "finished", "a1", "b1", ""),
    (2, "begin, drop a1 a2 b1 b2, wait 31", "void abandoned", "", "", ""),
    (2, "drop a1 a2 b1 b2, wait 31", "cancelled abandoned", "", "", ""),
    (2, "begin, leave a1, drop a2 b1 b2, wait 31", "void abandoned", "", "", "a1"),
    (1, "begin, drop a1, wait 20, drop b1, wait 15, back b1", "finished forfeit", "b1", "a1", ""),
    (1, "begin, drop a1, leave b1, wait 31", "void abandoned", "", "", "a1 b1"),
    (1, "begin, drop a1, leave b1, back a1", "finished forfeit", "a1", "b1", "b1"),
    (1, "drop a1, wait 30, leave b1", "cancelled abandoned", "", "", "a1"),
    (1, "drop a1, wait 30, begin", "finished forfeit", "b1", "a1", "a1"),
    (2, "leave a1 a2 b1 b2", "cancelled abandoned", "", "", "a1"),
    (2, "drop a1 b1, wait 30, leave a2 b2", "cancelled abandoned", "", "", "a1 b1"),
    (2, "leave a1, begin, report 2 1", "finished", "b1 b2", "a1", "a1"),
    (2, "leave a1, begin, report 1 2", "finished", "a2", "", "a1"),
    (2, "drop a1, begin, wait 30, report 2 1", "finished", "b1 b2", "a1", "a1"),
    (2, "drop a1, begin, wait 10, report 2 1", "finished", "b1 b2", "a1", ""),
    (2, "drop a1, begin, wait 10, back a1, report 2 1", "finished", "b1 b2", "a1 a2", ""),
    (2, "leave a1, begin, leave a2", "finished forfeit", "b1 b2", "a1", "a1"),
    (2, "begin, leave a1, report 2 1", "finished", "b1 b2", "a1 a2", "a1"),
    (2, "begin, leave a1, report 1 2", "finished", "a2", "b1 b2", "a1"),
    (2, "begin, eliminate a1, report 1 2", "finished", "a1 a2", "b1 b2", ""),
    (2, "begin, eliminate a1, leave a2", "finished forfeit", "b1 b2", "a1 a2", "a2"),
    (1, "eliminate a1, leave b1 a1, wait 60, report 2 1", "finished", "b1", "a1", ""),
    (1, "begin, wait 7200", "void match_ttl", "", "", ""),
]


@on_real_redis
@pytest.mark.parametrize(("size", "script", "ending", "gain", "lose", "offend"), TABLE, ids=str)
def test_each_way_to_end(realm, clock, size, script, ending, gain, lose, offend):
    game = Game(realm(TOP, rating="r", team_size=size), clock).play(script)
    assert [game.match.status, game.match.reason] == [*ending.split(), None][:2]
    assert (game.moved(+1), game.moved(-1)) == (set(gain.split()), set(lose.split()))
    assert game.offenders() == set(offend.split())


def games(realm, clock, shape, count=12):
    client = realm(TOP, rating="r", teams=shape[0], team_size=shape[1])
    for seed in range(count):
        yield random.Random(f"{shape} {seed}"), Game(client, clock, f"{seed}-")


def blips(rng, game, names):
    for name in rng.sample(names, rng.randint(0, min(len(names), 3))):
        game.play(f"drop {name}, wait {rng.uniform(0, GRACE - 1)}, back {name}")


def any_result(rng, game):
    teams = len(game.match.teams)
    return "report " + " ".join(str(rank) for rank in rng.sample(range(1, teams + 1), teams))


@on_real_redis
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_nobody_is_punished_for_a_servers_failure(realm, clock, shape):
    for rng, game in games(realm, clock, shape):
        names = rng.sample([*game.ids], len(game.ids))
        begun = rng.random() < 0.7
        game.play("begin" if begun else "wait 1")
        blips(rng, game, names)
        for name in names:
            game.play(f"drop {name}, wait {rng.choice([0, rng.uniform(0, GRACE / len(names))])}")
        for _ in range(GRACE):
            clock.advance(1.1)
            if rng.random() < 0.2:
                settle(game.client)
        assert game.match.status == ("void" if begun else "cancelled")
        assert game.moved(+1) == game.moved(-1) == game.offenders() == set()


@on_real_redis
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_nobody_is_punished_for_another_players_absence(realm, clock, shape):
    for rng, game in games(realm, clock, shape):
        absent = rng.choice([*game.ids])
        let_down = [name for name in game.ids if name != absent and (shape[0] == 2 or name[0] == absent[0])]
        how = ["leave {}, begin", "drop {}, wait 30, begin", "drop {}, begin, wait 30"]
        game.play(rng.choice(how).format(absent))
        for name in rng.sample(let_down, rng.randint(0, len(let_down))):
            if not game.match.final:
                game.play(rng.choice(["leave {}", "drop {}, wait 30"]).format(name))
        if not game.match.final:
            game.play(any_result(rng, game))
        assert game.offenders() == {absent}
        assert game.moved(-1).isdisjoint(let_down)
        assert absent not in game.moved(+1)


@on_real_redis
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_nobody_escapes_a_loss_by_leaving(realm, clock, shape):
    for rng, game in games(realm, clock, shape):
        names, gone = rng.sample([*game.ids], len(game.ids)), set()
        game.play("begin")
        blips(rng, game, names)
        for name in names[: rng.randint(1, len(names))]:
            if not game.match.final:
                game.play(rng.choice(["leave {}", "drop {}, wait 30"]).format(name))
                gone.add(name)
        if not game.match.final:
            game.play(any_result(rng, game))
        ranks = dict(zip("abcdef", game.match.result.ranks))
        assert {name for name in game.ids if ranks[name[0]] == max(ranks.values())} <= game.moved(-1)
        assert game.offenders() == gone
        assert gone.isdisjoint(game.moved(+1))
        if game.match.reason == "forfeit":
            assert any(ranks[name[0]] == 1 for name in game.ids.keys() - gone)


def test_teammates_lose_as_usual_once_the_absentees_seat_is_filled(realm, clock):
    game = Game(realm(TOP, rating="r", team_size=2, backfill=True), clock).play("leave a1")
    game.client.submit(solo("late", None))
    settle(game.client)
    game.play("begin, report 2 1")
    assert (game.moved(-1), game.client.get_rating("r", "late").rating) == ({"a1", "a2"}, 1484)


def test_a_match_that_its_server_calls_about_stays_live_with_its_backfills(realm, clock):
    client = realm(TOP, rating="r", team_size=2, backfill=True, match_ttl=100)
    game = Game(client, clock).play("leave a1")
    client.submit(solo("late", None))
    for script in ("begin", "drop a2, back a2", "begin", "eliminate b1"):
        settle(client)
        game.play(f"wait 89, {script}")
    assert client.get_player("late").match.id == game.id
    assert game.play("wait 11, report 1 2").match.status == "finished"
    assert events(client, "match.void") == []


def test_rated_queues_hold_a_player_to_one_live_match_unless_they_allow_more(realm):
    queues = {"other": {"rating": "r"}, "daily": {"rating": "r", "while_playing": "allow"}, "fun": {}}
    client = realm(TOP | {"queues": queues}, rating="r")

    def play(queue, tag):
        return client.submit_many([solo(name, queue=queue, id=name + tag) for name in "xy"])[1].match_id

    earlier = [play("daily", "0"), play("fun", "1")]
    ranked = play("q", "2")
    later = [play("daily", f"d{n}") for n in range(8)]
    for queue in ("q", "other"):
        with pytest.raises(Conflict, match=ranked):
            client.submit(solo("x", queue=queue))
    with pytest.raises(Conflict, match=ranked):
        client.create_match("q", [["x"], ["z"]], rated=True)
    assert [match.id for match in client.get_player("x").matches] == [*earlier, ranked, *later][::-1]
    client.eliminate(ranked, "x")
    assert client.submit(solo("x")).status == "waiting"
    assert ranked not in [match.id for match in client.get_player("x").matches]


def test_a_player_with_many_live_matches_leaves_nothing_behind(realm, clock, redis):
    client = realm({"retention": 5}, match_ttl=50)
    for n in range(4):
        client.submit_many([solo(name, id=f"{name}{n}") for name in "xy"])
        client.create_match("q", [["x"], ["z"]])
        clock.advance(6)
        settle(client)
    assert len(client.get_player("x").matches) == 8
    for _ in range(2):
        clock.advance(50)
        settle(client)
    assert not redis.exists("mm:{default}:players")


def test_a_private_match_can_be_rated(realm):
    client = realm(TOP | {"queues": {"fun": {}}}, rating="r")
    match = client.create_match("q", [["x"], ["y"]], match_id="final", rated=True)
    with pytest.raises(Conflict):
        client.create_match("q", [["x"], ["y"]], match_id="final")
    client.begin_play(match.id)
    client.leave(match.id, "y")
    assert [(row.player_id, row.rating) for row in client.leaderboard("r")] == [("x", 1516), ("y", 1484)]
    guest = {"id": "g", "guest": True}
    for queue, teams in (("fun", [["x"], ["y"]]), ("q", [["x", "y"]]), ("q", [["x"], [guest]])):
        with pytest.raises(Invalid, match="rated"):
            client.create_match(queue, teams, rated=True)


def test_a_queues_own_penalties_are_counted_and_served_there_alone(realm, clock):
    client = realm(TOP | {"queues": {"main": {}, "fun": {"penalties": {}}}}, penalties={"leave": [60]})

    def quit_in(queue, name):
        states = client.submit_many([solo(one, queue=queue, id=one + queue) for one in (name, name + "'")])
        client.leave(states[1].match_id, name)

    def open_to(name):
        states = {}
        for queue in ("q", "main", "fun"):
            (states[queue],) = client.submit_many([{"queue": queue, "players": [{"id": name, "rating": 9}]}])
            if not isinstance(states[queue], LockedOut):
                client.cancel(states[queue].id)
        return [queue for queue, state in states.items() if not isinstance(state, LockedOut)]

    for queue, name in (("q", "ann"), ("main", "bob"), ("fun", "cy")):
        quit_in(queue, name)
    assert [open_to(name) for name in ("ann", "bob", "cy")] == [
        ["main", "fun"],
        ["q", "fun"],
        ["q", "main", "fun"],
    ]
    ann = client.get_player("ann")
    assert (ann.offences, ann.penalties["q"].locked_until) == ({}, clock.now + 60)
    assert "locked out of q for" in client.explain_player("ann").summary
    assert client.pardon("ann", "moderator", "appeal")
    assert open_to("ann") == ["q", "main", "fun"]


def test_the_end_of_one_players_grace_frees_only_them_even_before_a_tick(realm, clock):
    game = Game(realm({"ratings": {"r": {}}}, rating="r", team_size=2), clock).play("begin, drop a1, wait 30")
    with pytest.raises(Conflict, match="live match"):
        game.client.submit(solo(game.ids["b1"], id="too soon"))
    assert game.client.submit(solo(game.ids["a1"], id="next")).status == "waiting"

"""Boards with `by_role`."""

import random
from itertools import combinations, product

import pytest

from matchmaker import Invalid, NotFound, Player, Ticket
from matchmaker.config.boards import BoardConfig
from matchmaker.rating.backtest import Game, backtest
from matchmaker.rating.models import MODELS
from tests.builders import match_of, settle, solo
from tests.rating.playing import DAY, board, leaders, places

ROLES = {"tank": 1, "healer": 1}
WHY = {"by": "mod", "reason": "test"}


@pytest.fixture
def role_queue(realm):
    def make(queue=None, **keys):
        return realm(board(by_role=True, **keys), rating="r", team_size=2, roles=ROLES, **queue or {})

    return make


def give(client, name, games=None, **by_role):
    rows = [{"player_id": name, "role": role, "rating": r, "games": games} for role, r in by_role.items()]
    client.import_ratings("r", rows)


def queue(client, **wishes):
    states = client.submit_many(
        [solo(n, None, id=f"{n}{random.random()}", roles=w.split()) for n, w in wishes.items()]
    )
    settle(client)
    return states[0].id


def game(client, winners="ab", losers="cd"):
    """The first of each team is its tank."""
    teams = [[Player(id=name, roles=[role]) for name, role in zip(team, ROLES)] for team in (winners, losers)]
    return client.report(client.create_match("q", teams, rated=True).id, [1, 2])


def of(client, name, on="r"):
    return [client.get_rating(on, name, role=role).rating for role in (*ROLES, None)]


def test_each_role_has_its_rating_placements_tier_and_rank(role_queue):
    client = role_queue(placement_games=1, tiers={"low": 0, "high": 1700})
    give(client, "a", tank=1900, healer=1100)
    made = game(client).result.changes[0]
    assert (made.role, made.before, made.tier_after) == ("tank", 1900, "high")
    tank, healer = (client.get_rating("r", "a", role=role) for role in ROLES)
    assert (tank.role, tank.rating, tank.games, tank.rank, tank.tier) == ("tank", made.after, 1, 1, "high")
    assert (healer.rating, healer.games, healer.rank, healer.provisional) == (1100, 0, None, True)
    assert [leaders(client, role=role) for role in (*ROLES, None)] == ["ac", "bd", "abdc"]
    assert leaders(client, role="healer", players=["a", "d"]) == leaders(
        client, role="healer", limit=1, around="d"
    )
    whole = client.get_rating("r", "a")
    assert (whole.rating, whole.games, whole.xp) == (pytest.approx((2 * made.after + 1100) / 3), 1, 100)


@pytest.mark.parametrize("model", MODELS)
def test_a_new_role_starts_from_the_others_less_sure(role_queue, model):
    client = role_queue(model=model)
    for _ in range(12):
        game(client, "ab", "cd")
    tank, healer = (client.get_rating("r", "a", role=role) for role in ROLES)
    assert (healer.rating, healer.games, healer.rank) == (pytest.approx(tank.rating), 0, None)
    assert model == "elo" or (healer.sigma or healer.deviation) > (tank.sigma or tank.deviation)
    match = match_of(client, queue(client, a="healer", b="tank", c="healer", d="tank"))
    (seat,) = [seat for seat in match.seats if seat.id == "a"]
    assert (seat.rating, seat.sigma, seat.deviation) == (round(healer.rating), healer.sigma, healer.deviation)


def test_a_flexible_player_is_matched_and_rated_by_the_role_that_they_get(role_queue):
    client = role_queue({"window": 100})
    give(client, "a", tank=2400, healer=1450)
    ticket_id = queue(client, a="tank healer", b="healer", c="healer", d="tank")
    assert client.get_ticket(ticket_id).status == "waiting"
    assert "2400 as tank and 1450 as healer" in client.explain(ticket_id).summary
    queue(client, e="tank")
    match = match_of(client, ticket_id)
    (seat,) = [seat for seat in match.seats if seat.id == "a"]
    assert (seat.role, seat.rating, seat.off_role, match.quality.spread) == ("healer", 1450, True, 50)
    client.report(match.id, places(match, a=1))
    assert of(client, "a")[:2] == [2400, pytest.approx(1450 + 32 / (1 + 10 ** (-25 / 400)))]


def test_nobody_is_put_off_role_for_a_few_points(role_queue):
    client = role_queue({"window": 300})
    for name in "ab":
        give(client, name, tank=1510, healer=1500)
    for name in "cd":
        give(client, name, tank=1500, healer=1490)
    match = match_of(
        client, queue(client, a="tank healer", b="tank healer", c="healer tank", d="healer tank")
    )
    assert match.quality.off_role == 0


def test_a_party_gets_the_roles_in_which_it_fits_the_window(role_queue):
    client = role_queue({"window": 100, "party_bonus": {"2": 10}})
    give(client, "a", tank=2400, healer=1480)
    give(client, "b", tank=1520, healer=2400)
    state = client.submit(
        Ticket(queue="q", players=[Player(id="a", roles=["tank", "healer"]), Player(id="b")])
    )
    queue(client, c="tank", d="healer")
    seats = [(s.id, s.role, s.rating, s.bonus) for s in match_of(client, state.id).seats if s.id in "ab"]
    assert sorted(seats) == [("a", "healer", 1480, 10), ("b", "tank", 1520, 10)]


def test_a_team_without_roles_goes_by_the_overall_rating(realm):
    teams = [{"name": "monster", "size": 1}, {"name": "hunters", "size": 2, "roles": ROLES}]
    client = realm(board(by_role=True), rating="r", teams=teams, window=50)
    give(client, "a", tank=2000, healer=1000)
    match = match_of(client, queue(client, a="", b="tank", c="healer"))
    assert [(seat.id, seat.rating) for seat in match.teams[0].players] == [("a", 1500)]
    client.report(match.id, [1, 2])
    assert of(client, "a") == [2016, 1016, 1516]


@pytest.mark.parametrize("model", MODELS)
def test_a_result_is_corrected_and_taken_back_in_its_role(role_queue, clock, model):
    client = role_queue(model=model)
    give(client, "a", tank=1800, healer=1200)
    clock.advance(1)
    match = game(client)
    clock.advance(1)
    give(client, "a", healer=1300)
    client.correct(match.id, [2, 1], **WHY)
    assert of(client, "a")[0] < 1800
    refunds = client.invalidate_player("a", **WHY).refunds
    assert (of(client, "a"), of(client, "b")) == (
        pytest.approx([1800, 1300, 1550]),
        pytest.approx([1500] * 3),
    )
    assert {one.player_id: one.role for one in refunds} == dict(zip("abcd", [*ROLES] * 2))
    assert client.get_rating("r", "a").games == 0


def test_a_season_carries_each_role_and_so_does_a_late_take_back(realm, clock):
    boards = {"ratings": {name: {"by_role": True} for name in ("r", "next")}}
    client = realm(boards, rating="r", team_size=2, roles=ROLES)
    give(client, "a", tank=1500, healer=1100)
    match = game(client)
    clock.advance(1)
    mean = client.start_season("r", "next").mean
    assert of(client, "a", "next")[:2] == pytest.approx([(1516 + mean) / 2, (1100 + mean) / 2])
    client.invalidate(match.id, **WHY)
    assert of(client, "a", "next")[:2] == pytest.approx([(1500 + mean) / 2, (1100 + mean) / 2])
    assert (leaders(client, role="tank"), leaders(client, "next", role="healer")[-1]) == ("ca", "a")


def test_an_adjustment_moves_one_role_or_all_and_erasure_leaves_none(role_queue):
    client = role_queue()
    give(client, "a", tank=1800, healer=1200)
    assert client.adjust_rating("r", "a", 100, role="tank", **WHY).rating == 1900
    client.adjust_rating("r", "a", -10, **WHY)
    assert of(client, "a") == [1890, 1190, 1540]
    assert [one["role"] for one in client.audit_trail()[-1].changes] == [*ROLES]
    assert client.export_player("a").ratings.keys() == {"r", "r/tank", "r/healer"}
    client.erase_player("a")
    assert [client.internal.board_page("r", 9, 0, role).ranked for role in (*ROLES, None)] == [0, 0, 0]


def test_a_role_that_is_not_played_decays_and_loses_its_rank(role_queue, clock):
    client = role_queue(inactive_after=3 * DAY, decay={"after": 2 * DAY, "points": 50})
    give(client, "a", tank=1800, healer=1800)
    for _ in range(3):
        clock.advance(DAY)
        game(client)
    tank, healer = (client.get_rating("r", "a", role=role) for role in ROLES)
    assert (tank.rating > 1800, tank.rank, healer.rating, healer.inactive) == (True, 1, 1750, True)


def test_ratings_from_before_by_role_are_where_each_role_starts(realm, clock):
    client = realm(board(), rating="r", team_size=2, roles=ROLES)
    match = game(client)
    with pytest.raises(Invalid, match="by_role"):
        client.get_rating("r", "a", role="tank")
    client = realm(board(by_role=True), rating="r", team_size=2, roles=ROLES)
    clock.advance(1)
    after = game(client).result.changes[0].after
    client.invalidate(match.id, **WHY)
    assert (of(client, "a"), client.get_rating("r", "a").games) == (pytest.approx([after - 16] * 3), 1)


def test_a_misspelt_role_is_refused(role_queue):
    client = role_queue()
    with pytest.raises(NotFound, match="tank"):
        client.leaderboard("r", role="Tank")
    with pytest.raises(Invalid, match="tank"):
        give(client, "a", Tank=1500)


def test_a_roles_name_may_hold_any_separator(realm):
    role = "a,b;c|d:é %41/"
    client = realm(board(by_role=True), rating="r", roles={role: 1})
    give(client, "a", **{role: 1700})
    client.submit_many([solo(name, None) for name in "ab"])
    settle(client)
    assert client.report(match_of(client, "a").id, [1, 2]).result.changes[0].before == 1700
    assert leaders(client, role=role) == "ab"


@pytest.mark.parametrize("model", MODELS)
def test_where_skill_differs_by_role_the_results_are_foretold_better(model):
    rng = random.Random(1)
    true, games = {(f"p{n}", role): rng.gauss(0, 300) for n in range(20) for role in ROLES}, []
    for _ in range(1_000):
        roles = dict(zip([f"p{n}" for n in rng.sample(range(20), 4)], [*ROLES] * 2))
        teams = [[*roles][:2], [*roles][2:]]
        ranks = [round(rng.gauss(-sum(true[name, roles[name]] for name in team), 300)) for team in teams]
        games.append(Game(0, teams, ranks, roles=roles))
    one, each = (backtest(games, BoardConfig(model=model, by_role=on), 0).log_loss for on in (False, True))
    assert each < one - 0.05


@pytest.mark.parametrize("seed", range(3))
def test_in_a_crowd_every_seat_has_its_roles_rating_and_no_pair_would_rather_swap(role_queue, seed):
    client, rng = role_queue({"window": 150}), random.Random(seed)
    stored = {(f"p{n}", role): rng.randrange(1400, 1700) for n in range(120) for role in ROLES}
    client.import_ratings(
        "r", [{"player_id": p, "role": role, "rating": r} for (p, role), r in stored.items()]
    )
    wishes = {f"p{n}": rng.sample([*ROLES], rng.choice([1, 2, 2])) for n in range(120)}
    queue(client, **{name: " ".join(own) for name, own in wishes.items()})
    matches = client.list_matches(limit=100)
    assert len(matches) >= 25
    for match in matches:
        assert match.quality.spread <= 150
        for seat in match.seats:
            assert (seat.rating, seat.off_role) == (
                stored[seat.id, seat.role],
                wishes[seat.id].index(seat.role) > 0,
            )
        for one, other in combinations([seat for seat in match.seats if seat.off_role], 2):
            swapped = [stored[s.id, wishes[s.id][0]] if s in (one, other) else s.rating for s in match.seats]
            assert one.role == other.role or max(swapped) - min(swapped) > 150


def test_a_backfill_goes_by_the_roles_that_are_played_and_open(role_queue):
    client = role_queue({"window": 100, "backfill": True})
    give(client, "a", tank=2400, healer=1500)
    give(client, "e", tank=1550, healer=900)
    match = match_of(client, queue(client, a="tank healer", b="healer", c="tank", d="tank"))
    client.leave(match.id, "d")
    queue(client, e="healer tank")
    assert [(s.role, s.rating) for s in client.get_match(match.id).seats if s.id == "e"] == [("tank", 1550)]


def test_a_ladder_on_the_board_moves_every_role(realm, clock):
    arenas = [{"name": "pit", "ct": [[0, 0, 0]], "t": [[0, 900, 0]]}]
    client = realm(board(by_role=True) | {"ladders": {"aim": {"rating": "r", "arenas": arenas}}})
    give(client, "a", tank=1800, healer=1200)
    ladder = client.ladder("aim")
    for name in "ab":
        ladder.join(name)
    ladder.advance(0)
    ladder.report(1, "a")
    assert (of(client, "a"), leaders(client, role="tank")) == ([1816, 1216, 1516], "a")


@pytest.mark.parametrize("model", MODELS)
def test_points_that_a_new_role_inherited_are_taken_back_with_their_result(realm, clock, model):
    boards = {"ratings": {name: {"by_role": True, "model": model} for name in ("r", "next")}}
    roles = {"tank": 1, "healer": 1, "damage": 1}
    client = realm(boards, rating="r", team_size=3, roles=roles)
    for order in ("abcdef", "abcdef", "bcaefd", "abcdef", "cabfde"):
        clock.advance(1)
        teams = [
            [Player(id=p, roles=[role]) for p, role in zip(team, roles)] for team in (order[:3], order[3:])
        ]
        client.report(client.create_match("q", teams, rated=True).id, [1, 2])
    clock.advance(1)
    client.start_season("r", "next")
    client.invalidate_player("a", **WHY)
    for on, name, role in product(("r", "next"), "ad", [*roles, None]):
        assert client.get_rating(on, name, role=role).rating == pytest.approx(1500)

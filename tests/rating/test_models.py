import random

import pytest
from openskill.models import PlackettLuce

from matchmaker import Conflict, Invalid, Player, Ticket
from matchmaker.config.boards import BoardConfig
from matchmaker.rating.models import MODELS, model_of
from matchmaker.rating.skill import Skill
from tests.builders import match_of, settle
from tests.rating.playing import DAY, beat, board, meet, places


def test_glicko2_reproduces_glickmans_example(realm):
    client = realm(board(model="glicko2"), rating="r", teams=4)
    players = {"p": (1500, 200), "a": (1400, 30), "b": (1550, 100), "c": (1700, 300)}
    client.import_ratings(
        "r", [{"player_id": n, "rating": r, "deviation": d} for n, (r, d) in players.items()]
    )
    match = meet(client, *players)
    client.report(match.id, places(match, c=1, b=2, p=3))
    after = client.get_rating("r", "p")
    # The paper rounds at each step.
    assert (after.rating, after.deviation) == pytest.approx((1464.06, 151.52), abs=0.011)
    assert (after.volatility, after.mu, after.sigma) == (pytest.approx(0.05999, abs=1e-5), None, None)
    client.invalidate(match.id, by="mod", reason="test")
    back = client.get_rating("r", "p")
    assert (back.rating, back.deviation, back.volatility) == pytest.approx((1500, 200, 0.06))


def test_a_deviation_grows_with_absence_up_to_a_newcomers(realm, clock):
    client = realm(board(model="glicko2"), rating="r")
    client.import_ratings("r", [{"player_id": name, "rating": 1500, "deviation": 50} for name in "abcd"])
    at_once = beat(client, "a", "b").result.changes[0]
    clock.advance(100 * DAY)
    assert client.get_rating("r", "c").deviation == pytest.approx(
        (50**2 + 100 * (0.06 * 173.7178) ** 2) ** 0.5
    )
    assert beat(client, "c", "d").result.changes[0].after - 1500 > 3 * (at_once.after - 1500) > 0
    clock.advance(5_000 * DAY)
    assert client.get_rating("r", "a").deviation == 350


@pytest.mark.parametrize("keys", [{"model": "glicko2"}, {"model": "openskill", "beta": 1}, {}])
@pytest.mark.parametrize("planned", [{}, {"max_team_gap": 5_000}])
def test_a_duel_has_the_models_odds_on_arrival_and_when_planned(realm, keys, planned):
    client = realm(board(**keys), rating="r", **planned)
    deviation = 80 if keys.get("model") == "glicko2" else None
    client.import_ratings("r", [{"player_id": "a", "rating": 1800, "deviation": deviation}])
    model = model_of(BoardConfig(**keys))
    stored = client.get_rating("r", "a")
    teams = [[Skill(stored.rating, stored.mu, stored.sigma or stored.deviation)], [model.initial()]]
    first = meet(client, "a", "b").teams[0]
    assert first.win_probability == pytest.approx(model.chances(teams, [0, 0])[0], abs=6e-5)
    assert first.players[0].deviation == stored.deviation


def test_glicko2_stays_finite_through_the_wildest_upsets():
    model = model_of(BoardConfig(model="glicko2"))
    weak, strong = model.initial(), model.moved(model.initial(), 10**6)
    for _ in range(200):
        (weak,), (strong,) = sorted(model.rate([[weak], [strong]], [1, 2], [0, 0]))
    assert max(abs(weak.rating), abs(strong.rating)) < 10**7


@pytest.mark.parametrize("name", MODELS)
def test_among_equals_a_better_place_never_pays_less(name):
    model, rng = model_of(BoardConfig(model=name)), random.Random(1)
    drawn = [sorted(rng.choices(range(size), k=size)) for size in range(2, 12) for _ in range(10)]
    for ranks in [[1, 1, 2, 3, 4], *drawn]:
        after = [
            team[0].rating for team in model.rate([[model.initial()]] * len(ranks), ranks, [0] * len(ranks))
        ]
        for n in range(1, len(ranks)):
            assert (
                after[n] == pytest.approx(after[n - 1])
                if ranks[n] == ranks[n - 1]
                else after[n] < after[n - 1]
            )


def test_an_openskill_tie_pays_the_mean_of_the_places_that_it_covers():
    model, library = model_of(BoardConfig(model="openskill")), PlackettLuce()
    first, second, *rest = [team[0].mu for team in library.rate([[library.rating()] for _ in range(5)])]
    tied = model.rate([[model.initial()]] * 5, [1, 1, 2, 3, 4], [0] * 5)
    assert [team[0].mu for team in tied] == pytest.approx([(first + second) / 2] * 2 + rest)


def test_the_update_for_uneven_teams_meets_the_librarys_as_they_become_even():
    model, rng = model_of(BoardConfig(model="openskill")), random.Random(1)
    teams = [[Skill(0, rng.uniform(15, 35), rng.uniform(1, 8)) for _ in range(2)] for _ in range(4)]
    even, nearly = (model.rate(teams, [2, 1, 3, 3], [edge, 0, 0, 0]) for edge in (0, 1e-9))
    for one, other in zip(even, nearly):
        assert [(*s[:3],) for s in other] == [pytest.approx(s[:3]) for s in one]


def test_beta_and_tau_scale_with_the_board_and_can_be_set():
    def winner(**keys):
        model = model_of(BoardConfig(model="openskill", **keys))
        return model.rate([[model.initial()]] * 2, [1, 2], [0, 0])[0][0][1:3]

    assert winner(mu=1500, sigma=500) == pytest.approx([60 * number for number in winner()])
    library = PlackettLuce(beta=2, tau=0)
    expected = library.rate([[library.rating()], [library.rating()]])[0][0]
    assert winner(beta=2, tau=0) == (expected.mu, expected.sigma)


def test_a_ticket_and_a_challenge_seat_an_openskill_player_alike(realm):
    client = realm(board(model="openskill"), rating="r")
    players = [Player(id="a", rating=1000, mu=40, sigma=2), Player(id="b", rating=1200)]
    state, _ = client.submit_many([Ticket(queue="q", players=[player]) for player in players])
    settle(client)
    for match in (match_of(client, state.id), client.create_match("q", [[player] for player in players])):
        assert [(seat.rating, seat.mu, seat.sigma) for seat in match.seats] == [
            (2400, 40, 2),
            (1200, 20, 25 / 3),
        ]


def test_a_board_with_ratings_keeps_its_model(realm):
    client = realm(board(), rating="r")
    beat(client, "a", "b")
    with pytest.raises(Conflict, match="another model"):
        client.apply(board(model="glicko2"))


@pytest.mark.parametrize(
    "keys",
    [
        {"beta": 2},
        {"model": "glicko2", "k": 10},
        {"model": "glicko2", "tau": 0},
        {"tiers": {"a": 1, "b": 1}},
        {"tiers": {"a": float("nan")}},
        {"leaver_relief": 2},
        {"decay": {"after": 5}},
    ],
)
def test_a_board_that_makes_no_sense_is_refused(realm, keys):
    with pytest.raises(Invalid):
        realm(board(**keys))

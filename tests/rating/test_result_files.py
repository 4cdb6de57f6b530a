"""The shapes in which people keep results."""

import json

import pytest

from matchmaker.errors import Invalid
from matchmaker.files.ratings import RatingFile
from matchmaker.files.results import read_results
from matchmaker.files.source import MAX_LINE_LENGTH
from matchmaker.files.tickets import TicketFile


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file").write_text(text)
        return tmp_path / "file"

    return save


def places(games):
    return [{name: rank for team, rank in zip(game.teams, game.ranks) for name in team} for game in games]


@pytest.mark.parametrize(
    "text",
    [
        "date,winner,loser,draw\n2024-01-01,ann,bo,no\n2024-01-02,cy,ann,no\n2024-01-03,bo,cy,yes",
        "Winner;Loser;Winner score;Loser score\nann;bo;2;1\ncy;ann;3;0\nbo;cy;1;1",
        "winner_id,winner_name,winner_age,loser_id,loser_name,loser_rank,score,result\n"
        "1,ann,20,2,bo,7,6-4 6-3,\n3,cy,21,1,ann,8,W/O,\n2,bo,22,3,cy,9,6-6,draw",
        "white,black,result\nann,bo,1-0\nann,cy,0-1\nbo,cy,1/2-1/2",
        "White,Black,WhiteElo,BlackElo,Result\nann,bo,1,2,1 \u2013 0\nann,cy,1,2,0:1\nbo,cy,1,2,½-½",
        "white,black,result\nann,bo,1\nann,cy,0\nbo,cy,0.5",
        "id,white_id,white_rating,black_id,black_rating,winner\n1,ann,1,bo,1,white\n2,ann,1,cy,1,black\n"
        "3,bo,1,cy,1,draw",
        "player1,player2,winner\nann,bo,Ann\nann,cy,cy\nbo,cy,tie",
        "Player 1,Player 2,Winner\nann,bo,1\nann,cy,2\nbo,cy,X",
        "player_a,player_b,winner\nann,bo,A\nann,cy,B\nbo,cy,draw",
        "team1,team2,score1,score2\nann,bo,13,7\nann,cy,2,13\nbo,cy,12,12",
        "home,away,score\nann,bo,10-9\nann,cy,0:3\nbo,cy,1 - 1",
        "Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,FTR\n"
        "13/08/2021,20:00,ann,bo,2,0,H\n14/08/2021,12:30,ann,cy,0,1,A\n15/08/2021,15:00,bo,cy,1,1,D",
        "home,away,result\nann,bo,H\nann,cy,A\nbo,cy,D",
        "game,player,opponent,result\n1,ann,bo,W\n1,bo,ann,L\n2,ann,cy,L\n2,cy,ann,W\n3,bo,cy,D",
        "match,player,won\n1,ann,TRUE\n1,bo,FALSE\n2,ann,0\n2,cy,1\n3,bo,draw\n3,cy,draw",
        "game,player,team,winner\n1,ann,red,Red\n1,bo,blue,Red\n2,ann,red,blue\n2,cy,blue,blue\n"
        "3,bo,red,draw\n3,cy,blue,draw",
        "game,player,placement\n1,ann,1\n1,bo,2\n2,ann,5\n2,cy,2\n3,bo,1\n3,cy,1",
        json.dumps(
            [
                {"teams": [["ann"], ["bo"]], "ranks": [1, 2]},
                {"teams": [["ann"], ["cy"]], "ranks": [1, 0]},
                {"teams": [["bo"], ["cy"]], "ranks": [1, 1]},
            ],
            indent=2,
        ),
    ],
)
def test_every_shape_gives_the_same_games(saved, text):
    first, second, third = places(read_results(saved(text)))
    assert (first["ann"] < first["bo"], second["cy"] < second["ann"], third["bo"] == third["cy"]) == (
        True,
    ) * 3


@pytest.mark.parametrize(
    "text",
    [
        'winners,losers\n"a, b",c|d',
        '{"winner": ["a", "b"], "loser": ["c", "d"]}',
        "team1,team2,result\nc|d,a|b,0-1",
        "game,player,result\n1,a,win\n1,c,loss\n1,b,win\n1,d,loss",
    ],
)
def test_a_side_may_have_several_players(saved, text):
    (game,) = read_results(saved(text))
    assert sorted(zip(game.ranks, game.teams)) == [(1, ["a", "b"]), (2, ["c", "d"])]


def test_players_called_by_number_are_not_taken_for_sides(saved):
    by_name = places(read_results(saved("p1,p2,winner\n2,1,1\n3,2,2")))
    by_side = places(read_results(saved("p1,p2,winner\n2,1,1\n3,4,2")))
    assert (by_name, by_side) == ([{"2": 2, "1": 1}, {"3": 2, "2": 1}], [{"2": 1, "1": 2}, {"3": 2, "4": 1}])


def test_only_a_home_side_on_its_own_ground_is_at_home(saved):
    games = read_results(saved("home,away,result,neutral\na,b,1-0,FALSE\na,b,1-0,TRUE"))
    games += read_results(saved("winner,loser\na,b"))
    assert [game.at_home for game in games] == [True, False, False]


def test_an_unfinished_game_is_left_out(saved):
    assert places(read_results(saved("white,black,result\na,b,*\na,b,0-1"))) == [{}, {"a": 2, "b": 1}]


def test_scores_and_roles_go_with_the_ranks(saved):
    (game,) = read_results(saved('game,player,rank,score,role\n1,a,2,"1,200",Tank\n1,b,1,,'))
    assert (game.ranks, game.scores, game.roles) == ([2, 1], {"a": 1200}, {"a": "tank"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("white,black,result\na,b,Jan-00", "line 2: the result 'Jan-00' is unknown"),
        ("p1,p2,result\na,b,2\na,b,0", "line 3: the result '0' is ambiguous"),
        ("p1,p2,winner\na,b,0", "line 2: the winner '0' is ambiguous"),
        ("p1,p2,winner\na,b,c", "line 2: the winner 'c' is unknown"),
        ("winner,loser\na,", "line 2: 'loser' is missing"),
        ("winner,loser\na,a", "both sides"),
        ("game,player,team,winner\n1,a,x,z\n1,b,y,z", "is no team"),
        ("game,player,team,result\n1,a,x,win\n1,b,x,loss", "two results"),
        ('{"teams": [["a"], ["b"]], "ranks": [1]}', "2 teams and 1 ranks"),
    ],
)
def test_a_doubtful_result_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(Invalid, match=cause):
        read_results(saved(text))


@pytest.mark.parametrize("text", ["player;rating\na;1,200\nb;950", "player;rating\na;1.200\nb;950"])
def test_thousands_are_read_among_whole_numbers(saved, text):
    assert [row.rating for _, row in RatingFile(saved(text))] == [1200, 950]


def test_an_array_may_be_one_line_of_any_length(saved):
    tickets = [{"players": [{"id": f"p{n}", "attributes": {"x": "y" * 9_000}}]} for n in range(400)]
    assert len(text := json.dumps(tickets)) > 3 * MAX_LINE_LENGTH
    assert [row.ticket.players[0].id for row in TicketFile(saved(text), "q")] == [f"p{n}" for n in range(400)]

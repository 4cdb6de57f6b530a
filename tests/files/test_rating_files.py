import csv
import io

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from matchmaker.errors import Invalid
from matchmaker.files.ratings import RatingFile, write_ratings
from matchmaker.models.ratings import Rating, RatingRow

ANY_LETTER = st.characters(min_codepoint=32, exclude_characters="\x7f", codec="utf-8")
IDS = st.text(ANY_LETTER, min_size=1) | st.text("' \",;=a1#\ufeff\u2028", min_size=1, max_size=5)
FLOATS = st.floats(0.001, 1e7) | st.integers(1, 999_999).map(lambda number: number / 1000)
RATINGS = st.builds(Rating, player_id=IDS, rating=FLOATS, mu=FLOATS, sigma=FLOATS, xp=st.integers(0, 10**15))


def exported(rows, format="csv"):
    stream = io.StringIO()
    assert write_ratings(iter(rows), stream, format) == len(rows)
    return stream.getvalue()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(RATINGS, min_size=1, max_size=5))
@example(rows=[Rating(player_id=name, rating=-1.125, rank=1) for name in ["player", "'", "'tis", "Total"]])
def test_an_export_imports_as_the_same_board(saved, format, rows):
    back = [row.model_dump() for _, row in RatingFile(saved(exported(rows, format)))]
    assert back == [row.model_dump(exclude={"rank", "percentile"}) for row in rows]


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "007", "1e5", "2024-01-02", "1/2", "MAR1", "TRUE", "$5"]
)
def test_an_id_that_a_spreadsheet_would_change_is_marked_as_text(name):
    assert list(csv.reader(io.StringIO(exported([Rating(player_id=name, rating=1)]))))[1][0] == f"'{name}"


def test_ordinary_ids_are_written_plainly_and_a_semicolon_is_quoted():
    lines = exported([Rating(player_id=name, rating=1) for name in ["Zoë", "a;=1"]]).splitlines()
    assert lines[1:] == ["Zoë,1.0,,,0,0,,", '"a;=1",1.0,,,0,0,,']


def test_an_apostrophe_that_protects_nothing_is_part_of_the_id(saved):
    assert [row.player_id for _, row in RatingFile(saved("player,rating\n'tis,1\n"))] == ["'tis"]


def test_other_numbers_in_the_file_settle_the_decimal_mark(saved):
    [(_, row)] = RatingFile(saved("player;mu;sigma\nann;25,5;8,333\n"))
    assert row == RatingRow(player_id="ann", mu=25.5, sigma=8.333)
    rows = RatingFile(saved("player,rating\nann,987.125\nbob,1504.250\n"))
    assert [row.rating for _, row in rows] == [987.125, 1504.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player;mu;sigma\nann;25,000;8,333\n", "ambiguous"),
        ("player;mu;sigma\nann;25.5;8,333\nbob;1,5;1\n", "ambiguous"),
        ("player,rating\nann,\n", "give a rating, or mu and sigma"),
        ("player,rating,rd,sigma\nann,1,50,0.06\n", "as volatility"),
        ("player,mu\nann,25\n", "mu and sigma go together"),
        ("player,rating,last_played\nann,1,2024\n", "last_played '2024' is not a whole date"),
        ("player,rating,last_played\nann,1,01/03/2024\n", "ambiguous"),
        ("player,rating,games\nann,1,-1\n", "games"),
    ],
)
def test_a_bad_rating_is_refused_by_line_and_cause(saved, text, message):
    with pytest.raises(Invalid, match=f"line 2: .*{message}"):
        list(RatingFile(saved(text)))


def test_an_unknown_format_is_refused():
    with pytest.raises(Invalid, match="csv or jsonl"):
        exported([], "xlsx")


@pytest.mark.parametrize(
    "spelled",
    ["1709251200", "1709251200,0", "2024-03-01", "2024-03-01 01:00+01:00", "01/03/2024", "1 Mar 2024"],
)
def test_the_last_game_is_a_date_in_any_spelling(saved, spelled):
    rows = RatingFile(saved(f"player;rating;last_played\na;1;{spelled}\nb;1;13/03/2024\nc;1;0\nd;1;\n"))
    assert [row.last_played for _, row in rows] == [1709251200, 1710288000, None, None]


def test_a_bad_row_below_a_date_is_the_one_named(saved):
    with pytest.raises(Invalid, match=r"^[^,]*, line 3: rating 'x'"):
        list(RatingFile(saved("player,rating,last_played\nann,1,2024-03-01\nbob,x,\n")))

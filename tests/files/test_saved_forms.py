import io
import os
import sys
import threading
import tracemalloc

import pytest

from matchmaker.config.realm import Config
from matchmaker.errors import Invalid
from matchmaker.files.ratings import RatingFile
from matchmaker.files.tickets import TicketFile

PLAIN = "player,rating\n007,1500\nZoë,-20\n"
PLAYERS = [("007", 1500), ("Zoë", -20)]
MANY = "player,rating\n" + "".join(f"Zoë{n},1\n" for n in range(2000))
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.fixture(params=["tickets", "ratings"])
def read(request):
    if request.param == "ratings":
        return lambda path: [(row.player_id, row.rating) for _, row in RatingFile(path)]
    return lambda path: [(p.id, p.rating) for row in TicketFile(path, "duel") for p in row.ticket.players]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_separator_and_line_end_reads_alike(read, saved, encoding):
    for separator in ",;\t":
        for end in ["\n", "\r\n", "\r"]:
            assert read(saved(PLAIN.replace(",", separator).replace("\n", end), encoding)) == PLAYERS


@pytest.mark.parametrize(
    "text",
    [
        " Player ID , RATING \n007 , 1500.0\n Zoë, -20",
        'Players, "spring\nSeason,2024\n\n' + PLAIN,
        "BMX cup\n" + PLAIN,
        "ID,17\n\n" + PLAIN,
        "sep=|\n" + PLAIN.replace(",", "|"),
        "\n\nplayer;rating;\n;;\n007;1 500,0;\n  \nZoë;\N{MINUS SIGN}20;\n\n",
        'rating,id\n"1,500.00","007"\n-2E+01,Zoë\n',
        'player,rating\n007,"1,500"\nZoë,-20\n',
        '[{"player":"007","rating":1500},{"player":"Zoë","rating":-20}]',
        '\n[\n {\n  "player": "007",\n  "rating": 1500\n },\n {"player":"Zoë","rating":-20}\n]\n',
        ",player,rating\n0,007,1500\n1,Zoë,-20\n",
        "player,rating,notes\n007,1500,new\nZoë,-20\n",
        '{"player":"007","rating":1500.0}\n\n\ufeff{"Player ID":"Zo\\u00eb","Rating":"-20"}\n',
    ],
)
def test_untidy_files_read_alike(read, saved, text):
    assert read(saved(text)) == PLAYERS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "ann,1.500\n", r"line 4: rating '1\.500' is ambiguous; write 1500"),
        (PLAIN + "bob,1510.0\nann,1.000\n", "line 5: .*ambiguous"),
        ("Title\n\nplayer;rating\nann;1,000\n", "line 4: .*ambiguous"),
        (PLAIN + "ann,1,500\n", "line 4: 'ann,1,500' has a cell with no heading"),
        ("player,rating,#note\nann,1,500,\n", "line 2: .*no heading"),
        ("player,rating,,#note\nann,1,500,x\n", "line 2: .*no heading"),
        (PLAIN + "ann;1500\n", "line 4: .*too few cells"),
        (PLAIN + "ann,NaN\n", "line 4: rating 'NaN' is not a number"),
        (PLAIN + "ann,1_500\n", "line 4: .*not a number"),
        (PLAIN + "ann,15²\n", "line 4: .*not a number"),
        (PLAIN + "ann,1e999\n", "line 4: rating"),
        (PLAIN + "ann,2000000000\n", "line 4: rating"),
        (PLAIN + ",1500\n", "line 4: the player is empty"),
        (PLAIN + '"ann,1500\nbob,1\n', "line 4: .*quotes"),
        (PLAIN + "a\x1b[2Jb,1\n", "line 4: .*control characters"),
        (PLAIN + "Total,1480\n", "line 4: .*looks like a total"),
        ('player,rating,#note\nann,1,"two\nlines"\nbob,x,\n', "line 4: rating 'x'"),
        ("player,ratnig\nann,1500\n", "line 1: the column 'ratnig' is unknown; name it 'rating'"),
        ("player,elo\nann,1500\n", "line 1: the column 'elo' is unknown"),
        ("player,rating,Rating\nann,1,2\n", "line 1: .*mean the same"),
        ("ann,1500\nbob,1400\n", "line 1: .*no header"),
        ("ann,1500\n" + PLAIN, "line 1: .*above the header"),
        (" \n", "is empty"),
        ('[{"player":"ann","rating":1},\n\n7]', "line 3: .*not an object"),
        ('[{"player":"ann","rating":1}\n', "line 2: .*lacks a ',' or its ']'"),
        ('[{"player":"ann","rating":1},\n{"player"', "line 2: .*not JSON"),
        ('[{"player":"ann","rating":1}]\n[]', "line 2: .*after the JSON array"),
        ('player,rating\nann,"1,200"\nbob,"1,5"\n', "line 2: .*ambiguous"),
        ('{"player":"ann","rating":1}\n{"player":', "line 2: .*not JSON"),
        ('{"player":"ann","rating":1}\n7', "line 2: .*not an object"),
        ('{"player":"ann","rating":true}', "line 1: rating"),
        ('{"player":"ann","rating":NaN}', "line 1: rating"),
        pytest.param('{"player":' + "[" * 5000, "line 1: .*not JSON", id="deep"),
        pytest.param(PLAIN + "x" * 2**21, "line 4: is over", id="long"),
        (b"player,rating\n\x81,1\n", "line 2: the byte 0x81 is not CP1252"),
        (PLAIN.encode("utf-16") + b"a", "line 4: .*not UTF-16"),
        (b"PK\x03\x04\x14\0\0\0", "workbook"),
    ],
)
def test_a_bad_file_is_refused_by_line_and_cause(read, saved, content, message):
    with pytest.raises(Invalid, match=rf"input\.txt.*{message}") as refusal:
        read(saved(content))
    assert str(refusal.value).isprintable()


def test_a_missing_file_or_a_folder_is_refused(read, tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(Invalid, match="cannot be read"):
            read(path)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_long_file_reads_alike_in_every_encoding(read, saved, encoding):
    assert read(saved(MANY, encoding)) == [(f"Zoë{n}", 1) for n in range(2000)]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_empty_first_line_hides_no_encoding(read, saved, encoding):
    assert read(saved("\n" + PLAIN, encoding)) == PLAYERS


def test_one_windows_letter_far_down_decides_the_encoding(read, saved):
    assert read(saved("player,rating\n" + "\n" * 70_000 + "Zoë,1\n", "cp1252")) == [("Zoë", 1)]


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PLAIN.encode("utf-16"))))
    file = RatingFile("-")
    assert [(a.player_id, b.rating) for (_, a), (_, b) in zip(file, file)] == PLAYERS


def test_a_named_pipe_can_be_read_twice(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[PLAIN.encode()], daemon=True).start()
    file = RatingFile(pipe)
    assert [(row.player_id, row.rating) for _, row in [*file, *file]] == PLAYERS * 2


def test_a_file_that_changes_between_passes_is_refused(saved):
    file = RatingFile(saved(PLAIN))
    list(file)
    saved(PLAIN + "ann,1\n")
    with pytest.raises(Invalid, match="changed"):
        list(file)


def test_memory_does_not_grow_with_the_rows(saved):
    def peak(rows):
        path = saved("player,rating,party\n" + "".join(f"{n:0100},{n},{n}\n" for n in range(rows)))
        tracemalloc.start()
        try:
            assert sum(1 for _ in TicketFile(path, "duel")) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6_000) < 1.5 * peak(1_500)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_configuration_saved_on_windows_loads_alike(saved, encoding):
    config = Config.load(saved('# Café\r\n[queues.duel]\r\nloadouts = ["épée"]\r\n', encoding))
    assert list(config.queues["duel"].loadouts) == ["épée"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("[queues.duel]\nwindow =\n", "line 2"),
        ("[queues.duel]\nwindow =\N{NO-BREAK SPACE}5\n", "line 2.*no-break"),
        (b"\n# \x81", "line 2"),
        pytest.param("a = " + "[" * 5000, "nested", id="deep"),
    ],
)
def test_a_broken_configuration_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(Invalid, match=message):
        Config.load(saved(content))

import pytest

from matchmaker.errors import Invalid
from matchmaker.files.tickets import TicketFile, ticket_line
from matchmaker.models.tickets import Player, Ticket


@pytest.fixture
def read(saved):
    return lambda text: list(TicketFile(saved(text), "duel"))


def test_every_column_reaches_its_field(read):
    [row] = read(
        "Ticket ID,queue,player,mu,sigma,roles,region,RTT.EU,rtt.US-East,loadout,guest,blocked,teams,"
        "Max Gap,allow_bots,Game Version,attr.Map,at,patience,#note\n"
        't1,arena,ann,25.000,8.333,tank | healer,eu,20,95.5,light,No,"007,bob",red,'
        "100,TRUE,1.10,pit|dust,12.345,60,x\n"
    )
    ann = Player(
        id="ann",
        mu=25,
        sigma=8.333,
        roles=["tank", "healer"],
        rtt={"eu": 20, "US-East": 95.5},
        loadout="light",
        blocked=["007", "bob"],
    )
    ticket = Ticket(
        id="t1",
        queue="arena",
        players=[ann],
        region="eu",
        teams=["red"],
        max_gap=100,
        allow_bots=True,
        attributes={"game_version": "1.10", "Map": ["pit", "dust"]},
    )
    assert row == (2, ticket, 12.345, 60)


def test_consecutive_rows_of_a_party_are_one_ticket(read):
    rows = read("player,rating,party,region\na,1,x,\nb,2,x,eu\nc,3,,\nd,4,,\ne,5,y,\nf,6,x,\n")
    assert [(row.line, "".join(p.id for p in row.ticket.players)) for row in rows] == [
        (2, "ab"),
        (4, "c"),
        (5, "d"),
        (6, "e"),
        (7, "f"),
    ]
    assert rows[0].ticket.region == "eu"


def test_generated_ids_last_between_passes_but_not_between_readings(saved):
    path = saved("player,rating\na,1\nb,2\n")
    file = TicketFile(path, "duel")
    assert list(file) == list(file)
    assert len({row.ticket.id for row in [*file, *TicketFile(path, "duel")]}) == 4


def test_a_row_needs_a_queue_from_somewhere(saved):
    path = saved("player,queue\na,arena\nb,\n")
    assert [row.ticket.queue for row in TicketFile(path, "duel")] == ["arena", "duel"]
    with pytest.raises(Invalid, match="line 3: names no queue"):
        list(TicketFile(path))


def test_an_empty_rating_means_the_stored_one(read):
    assert read("player,rating\nann,\n")[0].ticket.players == [Player(id="ann")]


def test_a_written_line_reads_back(read):
    players = [
        Player(id=" '007\u2028", rating=0, roles=["a|b"], attributes={"x": [1, None, {"y": ""}]}),
        Player(id="Zoë", mu=1.125, sigma=8.333, rtt={"eu": 1.5}, guest=True),
    ]
    ticket = Ticket(queue="arena", players=players, attributes={"map": ["a"], "v": "a|b", "w": ""}, max_gap=0)
    rows = read(ticket_line(ticket, 1_790_000_000.123, 5) + "\n" + ticket.model_dump_json())
    assert rows == [(1, ticket, 1_790_000_000.123, 5), (2, ticket, None, None)]


def test_flat_and_whole_json_rows_mean_the_same(read):
    flat, whole = read(
        '{"id":"t","player":7,"rating":1500.0,"rtt":{"eu":1},"rtt.us":2,"roles":["tank"],"mode":"ctf"}\n'
        '{"id":"t","players":[{"id":7,"rating":1500.0,"rtt":{"eu":1,"us":2},"roles":["tank"]}],'
        '"attributes":{"mode":"ctf"}}\n'
    )
    assert flat.ticket == whole.ticket
    assert flat.ticket.players[0].id == "7"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player,rating\nann,1.5\n", "line 2: rating '1.5' is not a whole number"),
        ("player,rating,regoin\nann,1,eu\n", "line 1: .*name it 'region'"),
        ("player,guest\nann,maybe\n", "line 2: guest 'maybe'"),
        ("player,at\nann,-1\n", "line 2: at -1"),
        ("player,at\nann,1790000000000\n", "line 2: at .*seconds"),
        ("player,party,region\na,x,eu\nb,x,us\n", "line 3: 'region' is 'us', but 'eu'"),
        ("player,party,attr.v\na,x,1\nb,x,2\n", "line 3: 'v' is '2', but '1'"),
        ("player,party,sigma\na,x,1\nb,x,0\n", "line 3: sigma"),
        pytest.param("player,party\n" + "a,x\n" * 300, "line 202: the party has over", id="crowd"),
        ('{"players":[{"id":"a","ratng":1}]}', "line 1: players.0.ratng: unknown key"),
        ('{"players":[{"id":"a","ratng":null}]}', "line 1: players.0.ratng: unknown key"),
        ('{"players":[{"id":"a"}],"id":""}', "line 1: id"),
        ('{"players":7}', "line 1: players"),
        ('{"player":"a","rtt":7,"rtt.eu":1}', "line 1: rtt"),
    ],
)
def test_a_bad_ticket_is_refused_by_line_and_cause(read, text, message):
    with pytest.raises(Invalid, match=message):
        read(text)

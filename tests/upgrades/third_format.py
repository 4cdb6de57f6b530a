"""Goes on from `second_format.play_on`, to a realm that holds every kind of record that format 3 added."""

from matchmaker import Player, Ticket
from tests.builders import match_of, settle, solo

QUEUES = {
    "cast": {
        "team_size": 2,
        "roles": {"tank": 1, "healer": 1},
        "rating": "by-role",
        "regions": ["eu"],
        "overlap": ["map"],
        "choose": {"map": "vote"},
        "reveal": ["ratings"],
    },
    "strict": {"accept_within": 500, "penalties": {"decline": [300]}},
    "open": {"team_size": 2, "backfill": True},
    "patient": {"team_size": 2, "target_wait": {"p90": 45}},
}
RATINGS = {"by-role": {"model": "openskill", "by_role": True, "use_scores": True}}
SIGNED = {"by": "moderator-1", "reason": "an appeal"}


def play_further(client):
    config = client.get_config().model_dump(mode="json", exclude_defaults=True)
    client.apply(config | {"queues": config["queues"] | QUEUES, "ratings": config["ratings"] | RATINGS})
    _results(client)
    _lobbies(client)
    _friends(client)
    client.submit_many([solo(name, queue="strict") for name in ("s1", "s2")])
    client.decline("s1", "s1")
    client.submit(solo("alone", queue="patient"))
    client.submit(solo("leaving", 9_000))
    client.erase_player("leaving", **SIGNED)
    settle(client)


def _results(client):
    for name, role in zip(("r1", "r2", "r3", "r4"), ("tank", "healer") * 2):
        player = Player(id=name, roles=[role])
        client.submit(Ticket(id=name, queue="cast", players=[player], attributes={"map": ["pit", "yard"]}))
    settle(client)
    played = client.assign(match_of(client, "r1").id, {"host": "one", "per_player": {"r1": {"token": "t"}}})
    client.eliminate(played.id, "r4")
    scores = {name: place for place, name in enumerate(played.player_ids)}
    client.report(played.id, [1, 2], key="k3", scores=scores, stats={"r1": {"kills": 3}})
    client.correct(played.id, [2, 1], **SIGNED)
    client.adjust_rating("elo", "007", 5, key="case-1", **SIGNED)
    client.create_match("q", [["c1"], ["c2"]], key="final", rated=True)


def _lobbies(client):
    waiting = client.create_lobby({"id": "host"}, public=True, attributes={"mode": "fun"}, key="k")
    client.join_lobby(waiting.code, {"id": "guest"})
    queued = client.create_lobby({"id": "leader", "rating": 1500})
    client.queue_lobby(queued.id, "patient")


def _friends(client):
    client.submit_many([solo(name, queue="open") for name in ("o1", "o2", "o3", "o4")])
    settle(client)
    live = client.assign(match_of(client, "o1").id, {})
    client.submit(solo("friend", queue="open", join=live.id))
